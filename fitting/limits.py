"""The largest input that is accepted. Anything past a limit is refused before work starts."""

FORMULA_CHARACTERS = 5_000
FORMULA_NESTING = 50
PARAMETERS = 200
POLYNOMIAL_DEGREE = 50
MODEL_FILE_BYTES = 20_000_000
ADDRESS_CHARACTERS = 2_000
"""A link that holds its analysis is shorter than this, which mail programs and proxies let through."""
SAVED_BYTES = 100_000_000
"""An analysis with its table, as a file or as an unpacked link."""
SAVED_CHOICES_BYTES = 2_000_000
"""The part of that which is not the table or its exclusions."""
STORED_LINK_BYTES = 25_000_000
"""Packed."""
WORK_SECONDS = 60
"""For one piece of work in the app. The library has no such limit."""
