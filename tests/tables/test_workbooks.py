"""Workbooks, written here by XlsxWriter or as bare OpenDocument XML."""

import datetime as dt
import io
import zipfile

import numpy as np
import pytest
import xlsxwriter

from fitting import FittingError, read_table
from fitting.tables import limits
from fitting.tables.reader import raw_lines, sheet_names


def xlsx(corner=(0, 0), **sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        formats = {dt.datetime: "yyyy-mm-dd hh:mm", dt.timedelta: "[h]:mm:ss", dt.time: "hh:mm:ss"}
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for row, cells in enumerate(rows, corner[0]):
                for column, cell in enumerate(cells, corner[1]):
                    style = book.add_format({"num_format": formats[type(cell)]}) if type(cell) in formats else None
                    sheet.write(row, column, cell, style)
    return file.getvalue()


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def ods(rows, columns):
    cell = f'<table:table-cell table:number-columns-repeated="{columns}" office:value-type="float" office:value="1.5"/>'
    row = f'<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row>'
    content = f'<office:document-content><table:table table:name="S">{row}</table:table></office:document-content>'
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def test_cells_keep_their_types():
    when = dt.datetime(2026, 3, 4, 5, 6)
    rows = [["when", "took", "clock", "y", "typed"]] + [
        [when, dt.timedelta(hours=30), dt.time(0, 1, 2), 1.234, "2,5"]
    ] * 2

    assert read_table(xlsx(Data=rows)).iloc[0].tolist() == [when, 30 * 3600, 62, 1.234, 2.5]


def test_stored_numbers_arrive_exactly():
    rng = np.random.default_rng(0)
    numbers = [[float(f"{value:.14e}") for value in row] for row in rng.normal(size=(30, 3)) * [1e-20, 1, 1e20]]

    assert read_table(xlsx(Data=numbers)).to_numpy().tolist() == numbers


def test_the_sheet_with_the_data_is_chosen_and_the_others_can_be():
    data = xlsx(Cover=[["Gain", 3]], Empty=[], Run=[["x", "y"], [1, 2], [2, 4], [3, 5]], Later=[["a", "b"], [7, 8]])
    table = read_table(data)

    assert table.attrs["guesses"]["sheet"] == "Run"
    assert table.attrs["sheets"] == sheet_names(data) == ("Cover", "Empty", "Run", "Later")
    assert list(read_table(data, sheet="Later")) == ["a", "b"]
    with pytest.raises(FittingError, match="no sheet 'Gone'"):
        read_table(data, sheet="Gone")


def test_rows_are_numbered_as_the_spreadsheet_shows_them():
    data = xlsx(corner=(3, 1), Data=[["x", "y"], [1, 2.5]])

    assert read_table(data).attrs["guesses"]["first_row"] == 5
    assert raw_lines(data, first=4) == [(4, "\tx\ty"), (5, "\t1\t2.5")]


def test_an_ods_sheet_is_measured_with_its_repeats():
    assert read_table(ods(3, 2)).to_numpy().tolist() == [[1.5, 1.5]] * 3
    with pytest.raises(FittingError, match="25,000,000 cells"):
        read_table(ods(1_000_000, 1000))


@pytest.mark.parametrize("declared", [b"ALL1000000", b"A1"])
def test_a_far_cell_is_refused_whatever_size_the_sheet_declares(declared):
    with zipfile.ZipFile(io.BytesIO(xlsx(corner=(999_999, 999), Data=[[1]]))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts = {name: part.replace(b'ref="ALL1000000"', b'ref="%s"' % declared) for name, part in parts.items()}

    with pytest.raises(FittingError, match="25,000,000 cells"):
        read_table(zipped(parts))


def test_a_small_sheet_that_declares_a_vast_size_is_read():
    with zipfile.ZipFile(io.BytesIO(xlsx(Data=[[1, 2]]))) as archive:
        parts = {name: archive.read(name).replace(b"A1:B1", b"A1:XFD1048576") for name in archive.namelist()}

    assert read_table(zipped(parts)).shape == (1, 2)


def test_a_workbook_is_limited_by_its_unpacked_size(monkeypatch):
    data = xlsx(Data=[[1, 2]])
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", len(data))

    with pytest.raises(FittingError, match="Unpacked"):
        read_table(data)
