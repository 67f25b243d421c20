"""The largest input that is accepted. Anything past a limit is refused before work starts."""

FORMULA_CHARACTERS = 5_000
FORMULA_NESTING = 50
PARAMETERS = 200
POLYNOMIAL_DEGREE = 50
MODEL_FILE_BYTES = 20_000_000
