"""One column of moments from a logger's two, a date and a time of day."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_DAY = 86_400  # Seconds.


def with_timestamps(table: pd.DataFrame) -> pd.DataFrame:
    """The table with a column such as "Date + Time" in front of each date that has a time of day beside it."""
    import pandas as pd

    result = table.copy()
    for date, time in pairwise(table.columns):
        name = f"{date} + {time}"
        if table[date].dtype.kind != "M" or table.attrs.get("units", {}).get(time) != "s" or name in table:
            continue
        days, seconds = table[date].dropna(), table[time].dropna()
        if seconds.dtype.kind == "f" and seconds.between(0, _DAY).all() and (days == days.dt.normalize()).all():
            moments = table[date] + pd.to_timedelta((table[time] * 1e6).round(), unit="us")
            result.insert(result.columns.get_loc(date), name, moments.astype(table[date].dtype))
    return result
