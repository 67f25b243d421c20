"""What the reader says about a file, what it asks, and what it refuses."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from fitting import AmbiguousTable, FittingError, read_table
from fitting.tables import limits
from fitting.tables.reader import raw_lines
from fitting.tables.timestamps import with_timestamps


def read(text, **options):
    return read_table(text.encode(), **options)


def column(*cells, **options):
    return read("x\ty\n" + "".join(f"{row}\t{cell}\n" for row, cell in enumerate(cells)), **options)["y"].tolist()


def notes(table):
    return {note.code: note.text for note in table.attrs["notes"]}


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("1.5D+03", 1500),
        ("−2,5", -2.5),
        ("+.5", 0.5),
        ("1 234 567", 1234567),
        ("1'234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("12,34,567", 1234567),
        ("0,123", 0.123),
        ("1.234", 1.234),
        ("1,234E2", 123.4),
        ("($1,234.50)", -1234.5),
        ("12 %", 12),
        ("-inf", -np.inf),
        ("9007199254740993", float("9007199254740993")),
        ("2.2250738585072011e-308", float("2.2250738585072011e-308")),
        ("26:03:04.25", 93784.25),
        ("02:03.5", 123.5),
        ("1 days 00:00:05", 86405),
        ("12:30 AM", 1800),
    ],
)
def test_a_spelling_gives_its_number(cell, value):
    assert column(cell, cell, encoding="utf_8") == [value, value]


@pytest.mark.parametrize(
    "cell",
    [
        "2026-03-25T14:05:00+01:00",
        "2026/3/25 14:05",
        "25.03.26 14:05:00",
        "3/25/2026, 2:05 pm",
        "25-MAR-2026 14:05:00.000",
        "March 25th, 2026 14:05",
        "Wed Mar 25 14:05:00 CET 2026",
        "20260325T140500",
    ],
)
def test_a_spelling_gives_its_date(cell):
    assert column(cell, cell) == [pd.Timestamp(2026, 3, 25, 14, 5)] * 2


def test_a_change_of_time_zone_keeps_the_time_between_readings():
    first, second = column("2026-03-29T01:30+01:00", "2026-03-29T03:30+02:00")
    assert second - first == pd.Timedelta(hours=1)


@pytest.mark.parametrize(
    ("text", "firsts"),
    [
        ("x\ty\n1\t1,234\n2\t5,678\n", [1234, 1.234]),
        ("x;y\n1;1.200\n2;950\n", [1200, 1.2]),
        ("x,y\n1,03/04/2026\n2,03/05/2026\n", [pd.Timestamp(2026, 4, 3), pd.Timestamp(2026, 3, 4)]),
        ("Data\n1,10\n2,20\n3,35\n", [10, 1.1]),
        ("12,5\n11,3\n14,25\n", [5, 12.5]),
    ],
)
def test_a_file_with_two_readings_offers_both(text, firsts):
    with pytest.raises(AmbiguousTable) as raised:
        read(text)
    assert [read(text, **reading.options).iloc[0, -1] for reading in raised.value.readings] == firsts


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("x\ty\n1\t1,234\n2\t5,6\n", 1.234),
        ("x\ty\n1\t1,234\n2\t1,234,567\n", 1234),
        ("x\ty\n0,5\t1,234\n", 1.234),
        ("x\ty\n0.5\t1,234\n", 1234),
        ("x,y\n1,03/04/2026\n2,03/14/2026\n", pd.Timestamp(2026, 3, 4)),
        ("x,y (dd/mm/yyyy)\n1,03/04/2026\n", pd.Timestamp(2026, 4, 3)),
        ("x,y\n1,03/04/26 0:00\n2,03/04/26 8:00\n3,03/04/26 16:00\n4,03/05/26 0:00\n", pd.Timestamp(2026, 3, 4)),
    ],
)
def test_the_rest_of_the_file_decides_between_two_readings(text, first):
    assert read(text).iloc[0, -1] == first


def test_every_row_left_out_and_every_missing_value_is_noted():
    said = notes(read("Title\n\nx,y\n1,2\n2,OVER\n# paused\n3,NA\n4,5\n5,6\n\na,b\n7,8\n"))

    assert "rows 1 and 11" in said["rows-outside"]
    assert "row 6" in said["rows-skipped"]
    assert "row 12" in said["other-numbers"]
    assert '"OVER" in row 5' in said["words-in-numbers"]
    assert '2 in "y"' in said["missing-values"]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("x,y,z\n1,2,3\n2,3,4\n3,4", "cut-off"),
        ("x,y\n1,950\n2,1,200\n3,800\n", "uneven-rows"),
        ("x,y\n1,5 mV\n2,1 V\n", "mixed-units"),
        ("x,y\n1,2.5 ± 0.1\n2,3.5 ± 0.1\n", "text-column"),
        ("x;y\n1;1.5\n2;2,5\n", "mixed-decimals"),
        ("t,y\n23:59:00,1\n00:01:00,2\n", "midnight"),
        ("t,y\n2026-02-28,1\n2026-02-30,2\n", "words-in-numbers"),
        ("1,5\n2,7\n3,9\n", "comma-separated"),
    ],
)
def test_a_doubtful_reading_is_flagged(text, code):
    assert code in notes(read(text))


def test_a_clean_file_has_no_notes_and_plain_guesses(tmp_path):
    (tmp_path / "a.xlsx").write_text("x,y\n1,2\n3,4\n")
    attrs = read_table(tmp_path / "a.xlsx").attrs

    assert attrs["notes"] == ()
    assert json.loads(json.dumps(attrs["guesses"])) == attrs["guesses"]


@pytest.mark.parametrize(
    ("text", "units"),
    [
        ("t (s),U [mV],I(q),n/s\n1,2,3,4\n", {"t (s)": "s", "U [mV]": "mV"}),
        ("time/s,Mass / kg\n1,2\n", {"time/s": "s", "Mass / kg": "kg"}),
        ("t,U\nms,(V)\n1,2\n", {"t": "ms", "U": "V"}),
        ("t,share,cost\n0:00:05,12%,$3\n", {"t": "s", "share": "%", "cost": "$"}),
    ],
)
def test_units_come_from_names_from_a_row_or_from_cells(text, units):
    assert read(text).attrs["units"] == units


TWO_TABLES = "a,b\n1,2\n2,3\n\nc;d\n1;5\n2;6\n3;7\n4;8\n"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, {"c": [1, 2, 3, 4], "d": [5, 6, 7, 8]}),
        ({"first_row": 2}, {"a": [1, 2], "b": [2, 3]}),
        ({"last_row": 3}, {"a": [1, 2], "b": [2, 3]}),
        ({"first_row": 7, "last_row": 8, "names_row": 5}, {"c": [2, 3], "d": [6, 7]}),
        ({"first_row": 8, "names_row": 0}, {"Column 1": [3, 4], "Column 2": [7, 8]}),
    ],
)
def test_keywords_reach_other_tables_and_parts_of_one(options, expected):
    assert read(TWO_TABLES, **options).to_dict("list") == expected


def test_a_later_first_row_keeps_the_names():
    assert list(read("x,y\n" + "".join(f"{i},{i * i}\n" for i in range(40)), first_row=30)) == ["x", "y"]


def test_a_named_encoding_gives_the_names():
    assert list(read_table("時間,y\n1,2\n".encode("shift_jis"), encoding="shift_jis")) == ["時間", "y"]


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (b" \n", {}, "empty"),
        (b"%PDF-1.7 1 0 obj", {}, "a PDF"),
        (b"\x89PNG\r\n", {}, "an image"),
        (bytes(range(256)) * 9, {}, "binary"),
        (b"PK\x03\x04 12", {}, "cut off"),
        (b'[{"x": 1}, {"x"', {}, "cut off"),
        (b"x,y\n", {}, "No table"),
        ("no such file.csv", {}, "cannot be opened"),
        (b"1,2.5\n", {"first_row": 9}, "ends before row 9"),
        (b"1,2.5\n", {"first_row": 2, "last_row": 1}, "below the last"),
        (b"1,2.5\n", {"decimal": ";"}, "decimal mark"),
        (b"1,2.5\n", {"encoding": "klingon"}, "no encoding"),
    ],
)
def test_a_refusal_names_its_cause(data, options, cause):
    with pytest.raises(FittingError, match=cause):
        read_table(data, **options)


@pytest.mark.parametrize(
    ("limit", "size", "message"),
    [
        ("MAX_FILE_BYTES", 30, "MB"),
        ("MAX_ROWS", 4, "3 rows"),
        ("MAX_COLUMNS", 3, "2 col"),
        ("MAX_CELLS", 12, "11 cells"),
    ],
)
def test_a_table_at_a_limit_is_read_and_one_past_it_is_refused(limit, size, message, monkeypatch):
    text = "a,b,c\n" + "1,2,3\n" * 4
    monkeypatch.setattr(limits, limit, size)
    assert read(text).shape == (4, 3)

    monkeypatch.setattr(limits, limit, size - 1)
    with pytest.raises(FittingError, match=f"limit of .*{message}"):
        read(text)


def test_spaces_in_names_do_not_count_as_columns(monkeypatch):
    monkeypatch.setattr(limits, "MAX_COLUMNS", 3)
    assert read("time of day,mass of the pan\n1,2.5\n").shape == (1, 2)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_raw_lines_are_numbered_as_the_guesses_are(ending):
    data = ending.join(["Title", "", "x,y", *(f"{row},0.5" for row in range(4, 30_001))]).encode()

    assert raw_lines(data, count=3) == [(1, "Title"), (2, ""), (3, "x,y")]
    assert raw_lines(data, first=read_table(data).attrs["guesses"]["last_row"]) == [(30_000, "30000,0.5")]


def test_a_date_and_a_time_of_day_join_into_one_moment():
    table = with_timestamps(read("Date;Time;T\n31.01.2026;23:59:30;1\n01.02.2026;00:00:30;2\n"))
    assert table["Date + Time"].tolist() == [pd.Timestamp("2026-01-31 23:59:30"), pd.Timestamp("2026-02-01 00:00:30")]


def test_importing_the_reader_loads_no_heavy_library():
    code = "import sys, fitting.tables.reader; sys.exit('pandas' in sys.modules or 'pyarrow' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    "cell", ["2026-03-25-14-05-09", "20260325 14:05:09", "2026年3月25日 14:05:09", "2026/03/25 14:05:09." + "0" * 19]
)
def test_rarer_spellings_of_a_date(cell):
    assert column(cell, cell) == [pd.Timestamp(2026, 3, 25, 14, 5, 9)] * 2


def test_dates_that_cannot_be_read_get_a_note():
    assert "text-column" in notes(read("when,y\n2026-03-25 at noon,1\n2026-03-26 at dusk,2\n"))


def test_neither_a_counter_nor_half_a_ratio_is_a_unit():
    assert read("X,CH1\nSequence,Volt\n0,1.5\n1,2.5\n").attrs["units"] == {"CH1": "Volt"}
    assert read("t/s,mg/L\n0,1.5\n1,2.5\n").attrs["units"] == {"t/s": "s"}


def test_a_note_lists_the_rows_left_out_up_to_a_bound():
    short = read("x,y\n1,2\n2,3\n# paused\n3,4\n4,5\n")
    long = read("# remark\n" * 5000 + "x,y\n1,2\n2,3\n")

    assert [note.rows for note in short.attrs["notes"]] == [(4,)]
    assert [note.rows for note in long.attrs["notes"]] == [tuple(range(1, 1001))]


def test_the_first_row_reported_is_the_first_row_read():
    text = "a,b\n1,2\n0:01:00,0:02:00\n0:03:00,0:04:00\n"

    assert len(read(text, first_row=2, last_row=4)) == 3
    assert read("x,y\n# warm\n1,2\n3,4\n", first_row=2).attrs["guesses"]["first_row"] == 3


def test_twice_as_many_whole_numbers_as_names_get_a_note():
    assert "comma-separated" in notes(read("x,y\n1,5,2,25\n2,5,3,75\n3,5,4,5\n"))
    assert "comma-separated" not in notes(read("1,5,2,25\n2,5,3,75\n3,5,4,5\n"))
