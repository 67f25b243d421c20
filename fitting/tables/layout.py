"""How well each row agrees with a typical row of the table."""

from __future__ import annotations

import numpy as np

from fitting.tables.grid import Grid, Kind, is_word


def merit(patterns: np.ndarray) -> np.ndarray:
    """How strongly one row of each pattern suggests a table. A word and a number is more often a setting."""
    values = (patterns >= Kind.NUMBER).sum(axis=1)
    lead = _leading_kind(patterns)
    by_lead = np.select([lead == Kind.REMARK, is_word(lead) | (lead == Kind.QUANTITY)], [0.01, 0.25], 1.0)
    return by_lead * np.where(values >= 2, values / 2, 0.3 * values)


def _leading_kind(patterns: np.ndarray) -> np.ndarray:
    return patterns[np.arange(len(patterns)), (patterns > Kind.EMPTY).argmax(axis=1)]


def _reach(present: np.ndarray) -> np.ndarray:
    """The number of columns up to the last that is present."""
    return present.shape[-1] - present[..., ::-1].argmax(axis=-1)


class Layout:
    """The verdicts on every row of a grid, given the kinds of a `typical` row."""

    def __init__(self, grid: Grid, typical: np.ndarray) -> None:
        patterns, pattern_of = grid.patterns
        self.grid, self.typical = grid, typical
        self.width = int(_reach(typical > Kind.EMPTY))
        self.key = int((typical > Kind.EMPTY).argmax())  # The first column: usually x, or a label.
        wanted = typical >= Kind.NUMBER

        words, values = is_word(patterns), patterns >= Kind.NUMBER
        alike = (patterns == typical) | ((patterns == Kind.NUMBER) & (typical == Kind.QUANTITY))
        clashes = wanted & (words | values) & ~alike
        agreeing = (wanted & alike).sum(axis=1)
        has_value = (agreeing > 0) | (values & (typical < Kind.TEXT) & (typical > Kind.ABSENT)).any(axis=1)
        clean = ~clashes.any(axis=1)
        reach, cells = _reach(patterns > Kind.EMPTY), (patterns > Kind.ABSENT).sum(axis=1)
        as_wide = (reach == self.width) | (cells == (typical > Kind.ABSENT).sum())
        lead = _leading_kind(patterns)
        # In a column of labels, "#3" is a label like any other.
        in_margin = is_word(patterns[:, : self.key]).any(axis=1) & as_wide & (agreeing == wanted.sum()) & (agreeing > 1)
        labelled = is_word(typical[self.key]) | (in_margin & (in_margin & (lead == Kind.TEXT)).any())
        remark = (lead == Kind.REMARK) & ~(labelled & as_wide & clean & has_value)
        all_missing = clean & as_wide & (wanted & (patterns == Kind.MISSING)).any(axis=1)
        keyed = wanted[self.key] & alike[:, self.key]
        lone = (cells == 1) & ~as_wide

        plausible = clean | as_wide | (keyed & (agreeing > max(2, wanted.sum() / 2)))
        member = ~remark & ~lone & ~clashes[:, self.key] & (has_value | all_missing) & plausible
        regular = member & clean & as_wide & (patterns[:, self.key] > Kind.EMPTY) & (2 * agreeing >= wanted.sum())
        label_only = clean & words.any(axis=1)
        data = member | (~remark & (keyed | (as_wide & (has_value | label_only | (self.width == 1)))))
        naming = (words | (patterns == Kind.QUANTITY)) & (typical > Kind.EMPTY)
        heading = ~has_value & (naming.sum(axis=1) >= 0.6 * (typical > Kind.EMPTY).sum() - (lead != patterns[:, 0]))

        self.member: np.ndarray = member[pattern_of]  # Can begin or end the table.
        self.regular: np.ndarray = regular[pattern_of]  # A member with nothing odd about it.
        self.data: np.ndarray = data[pattern_of] & grid.filled  # Is kept if it lies inside the table.
        self.as_wide: np.ndarray = as_wide[pattern_of]
        self.remark: np.ndarray = (remark | (patterns <= Kind.DASHES).all(axis=1))[pattern_of]
        self.heading: np.ndarray = (heading & naming.any(axis=1))[pattern_of]  # Could name the columns.

    @classmethod
    def of_rows(cls, grid: Grid, start: int, stop: int) -> Layout | None:
        """The layout that these rows share, or None if they hold no values."""
        patterns, pattern_of = grid.patterns
        counts = np.bincount(pattern_of[start:stop], minlength=len(patterns))
        scores = counts * merit(patterns)
        if not scores.any():
            return None
        typical = patterns[scores.argmax()].copy()
        # A column where words are common holds labels, even if some of them are numbers.
        peers = counts * ((patterns >= Kind.NUMBER).any(axis=1) & (_leading_kind(patterns) != Kind.REMARK))
        wordy = peers @ is_word(patterns) >= max(2, peers.sum() / 4)
        if ((typical >= Kind.NUMBER) & ~wordy).any():
            typical[wordy & (typical >= Kind.NUMBER)] = Kind.TEXT
        return cls(grid, typical)
