"""Curves: functions of x and parameters. Formulas, polynomials and splines share one interface."""
