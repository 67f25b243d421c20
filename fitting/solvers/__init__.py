"""Numerical solvers. They take curves and arrays, and give arrays; they write no messages for users."""
