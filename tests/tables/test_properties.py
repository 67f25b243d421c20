"""Random tables in random forms read back exactly, and damaged files give a table or a FittingError."""

import contextlib
import datetime as dt
import io
import random

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from fitting import FittingError, read_table
from fitting.tables import text_file
from fitting.tables.reader import raw_lines

PREAMBLES = [[], ["Run 7"], ["Gain{s}3", "Points{s}12", ""], ["# made 2020-01-31", "# 1 2 3"], ["12", "Lamp: on", ""]]
FOOTERS = [[], [""], ["", "End of data"], ["Mean{s}4"], ["# 5 errors", "Serial{s}1234"]]
DATE_FORMATS = ["%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%SZ", "%d.%m.%Y %H:%M:%S", "%m/%d/%y %I:%M:%S %p", "%d-%b-%Y %X"]
PLAIN_ROWS = ["7,5;8;", "7,5;;", "7,5;NA;"]
MISSING = ["NA", "#N/A", "#DIV/0!", "Bad", "NaN"]


def number_column(rng, rows, decimal, spaced):
    """Cells, and the values that `float` gives for their plain spelling."""
    form = rng.choice([".2f", ".5f", ".4e", ".17g", ",.2f", ".0f"])
    scale = 10 ** rng.randint(0, 6)
    texts = [format(rng.uniform(-scale, scale), form) for _ in range(rows)]
    values = [float(text.replace(",", "")) for text in texts]
    marks = {",": rng.choice(["'", "\u202f", "." if decimal == "," else ","]), ".": decimal}
    marks |= {"-": rng.choice("--−"), "e": rng.choice("eED")}
    dress = rng.choice(["{}", "{}", "{}", "{}%", "${}", "{}" if spaced else " {} "])
    return [dress.format(text.translate(str.maketrans(marks))) for text in texts], values


def date_column(rng, rows):
    # The 25th and the 26th of a month in 1999 can be read in only one order.
    moments = [dt.datetime(1999, 3, 25) + dt.timedelta(seconds=4321 * row) for row in range(rows)]
    form = rng.choice(DATE_FORMATS)
    return [moment.strftime(form) for moment in moments], moments


def duration_column(rng, rows):
    seconds = sorted(rng.randrange(200_000) for _ in range(rows))
    return [f"{s // 3600}:{s // 60 % 60:02}:{s % 60:02}" for s in seconds], [float(s) for s in seconds]


def random_file(rng, rows):
    separator, decimal = rng.choice([",", ";", "\t", "|", "   "]), rng.choice(".,")
    spaced = separator.isspace() and separator != "\t"
    columns = [number_column(rng, rows, decimal, spaced) for _ in range(rng.randint(2, 5))]
    for cells, values in columns[1:]:
        if rng.random() < 0.3:
            row = rng.randrange(rows)
            cells[row], values[row] = rng.choice(MISSING if spaced else [*MISSING, ""]), np.nan
    labels = [rng.choice(["red", "green", "blue"]) for _ in range(rows)]
    for extra in ((labels, labels), date_column(rng, rows), duration_column(rng, rows)):
        if rng.random() < 0.2:
            columns.insert(rng.choice([0, len(columns)]), extra)

    names = [f"name{letter}" for letter in "ABCDEFGH"[: len(columns)]]
    heading = rng.choice([[names], [names, ["(mV)"] * len(names)], [["# " + names[0], *names[1:]]], []])
    quote_all, trailing = rng.random() < 0.1, rng.choice(["", "", separator])
    lines = [line.format(s=separator) for line in rng.choice(PREAMBLES)] if heading else []
    lines += [separator.join(row) for row in heading]
    for row in zip(*(cells for cells, _ in columns)):
        lines.append(separator.join(f'"{c}"' if quote_all or separator in c else c for c in row) + trailing)
    lines += [line.format(s=separator) for line in rng.choice(FOOTERS)]
    text = rng.choice(["\n", "\r\n", "\r"]).join(lines)
    # With no byte-order mark, charset-normalizer can take UTF-8 that is all numbers and symbols for cp1252.
    data = text.encode(rng.choice(["utf-8" if text.isascii() else "utf-8-sig", "utf-8-sig", "utf-16"]))
    names = names if heading else [f"Column {place + 1}" for place in range(len(columns))]
    return data, pd.DataFrame(dict(zip(names, (values for _, values in columns))))


@pytest.mark.parametrize("seed", range(150))
def test_a_random_table_in_a_random_form_reads_back_exactly(seed):
    rng = random.Random(seed)
    data, expected = random_file(rng, rng.randint(4, 15))

    table = read_table(data)

    pd.testing.assert_frame_equal(table, expected, check_exact=True)
    pd.testing.assert_frame_equal(read_table(data, **table.attrs["guesses"]), expected, check_exact=True)


def workbook():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet().write_column(0, 0, ["x", 1, 2, 3])
    return file.getvalue()


def damaged(rng, data):
    data = bytearray(data)
    for _ in range(rng.randint(1, 12)):
        start = rng.randrange(len(data) + 1)
        junk = rng.choice([rng.randbytes(2), b"", b"9" * 30, *(c.encode() for c in "\"\n\r,;\t .-:/e#[{'")])
        data[start : start + rng.choice([0, 0, 1, 5, 50, 5000])] = junk
    return bytes(data)


@pytest.mark.parametrize("seed", range(200))
def test_a_damaged_file_gives_a_table_or_a_fitting_error(seed):
    rng = random.Random(seed)
    data, table = random_file(rng, rng.randint(1, 6))
    data = damaged(rng, rng.choice([data] * 6 + [workbook(), table.to_json(date_format="iso").encode()]))
    choices = {"first_row": range(1, 9), "last_row": range(1, 20), "names_row": range(5), "separator": ",; \t"}
    choices |= {"decimal": ".,", "date_order": ["dmy", "mdy", "ymd"], "encoding": ["latin_1", "utf_16"]}
    options = {name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.1}

    with contextlib.suppress(FittingError):
        raw_lines(data)
        table = read_table(data, **options)
        assert len(table) > 0
        assert table.columns.is_unique
        assert {str(dtype) for dtype in table.dtypes} <= {"float64", "datetime64[us]", "str"}


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("middle", [*PLAIN_ROWS, "7,5;oops;", "", "# paused", "1.234,5;8;", ";;", "7;8;9", "7\r8;9;"])
def test_a_long_file_reads_the_same_with_the_shortcut_and_without(middle, ending, monkeypatch):
    body = [f"{row},25;{row / 7:.15e};".replace(".", ",") for row in range(3000)]
    data = ending.join(["Run 7", "x;y;", *body[:2000], middle, *body[2000:], "End"]).encode()
    plain = read_table(data)

    monkeypatch.setattr(text_file, "LONG_TEXT", 0)
    if middle in PLAIN_ROWS:  # These must take the shortcut.
        monkeypatch.setattr(text_file, "_check_cells", lambda lines, _: len(lines) < 3000 or pytest.fail("no shortcut"))
    quick = read_table(data)

    pd.testing.assert_frame_equal(quick, plain, check_exact=True)
    assert quick.attrs == plain.attrs


@pytest.mark.parametrize(
    ("middle", "is_plain"),
    [
        ("2026-03-25 00:33:19.5,Bad", True),
        ("2026-03-25T00:33:19,---", True),
        ("2026-03-25 00:33:19+01:00,1", False),
        ("2026-02-30 00:33:19,1", False),
        ("Bad,1", False),
    ],
)
def test_a_long_log_reads_the_same_with_the_shortcut_and_without(middle, is_plain, monkeypatch):
    body = [f"{dt.datetime(2026, 3, 25) + dt.timedelta(seconds=row)},{row / 7}" for row in range(3000)]
    data = "\n".join(["time,y", *body[:2000], middle, *body[2000:]]).encode()
    plain = read_table(data)

    monkeypatch.setattr(text_file, "LONG_TEXT", 0)
    if is_plain:
        monkeypatch.setattr(text_file, "_check_cells", lambda lines, _: len(lines) < 3000 or pytest.fail("no shortcut"))
    quick = read_table(data)

    pd.testing.assert_frame_equal(quick, plain, check_exact=True)
    assert quick.attrs == plain.attrs
