"""What a user chose, as plain values, and the fits and tables that follow from it."""

from fitting.analysis.choices import BatchChoice, IntervalChoice, Questions, Selection, Source, View
from fitting.analysis.error_choice import ErrorChoice
from fitting.analysis.whole import KEYWORDS, ROW_NUMBER, Analysis

__all__ = [
    "KEYWORDS",
    "ROW_NUMBER",
    "Analysis",
    "BatchChoice",
    "ErrorChoice",
    "IntervalChoice",
    "Questions",
    "Selection",
    "Source",
    "View",
]
