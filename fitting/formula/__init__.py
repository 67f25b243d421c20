"""Formulas: text becomes a checked tree, which gives values, exact derivatives and printed forms."""
