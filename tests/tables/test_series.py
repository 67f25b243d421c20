import pytest

from fitting import FittingError, read_table
from fitting.tables.series import stack_files


def stack(**files):
    return stack_files({name: read_table(text.encode()) for name, text in files.items()})


def test_columns_are_matched_by_name_and_units_and_notes_are_carried():
    table = stack(a="t (s),y\n1,2\n", b="Title\ny,t (s)\n4,3\n")

    assert table.to_dict("list") == {"t (s)": [1, 3], "y": [2, 4], "file": ["a", "b"]}
    assert table.attrs["units"] == {"t (s)": "s"}
    assert [note.text[:2] for note in table.attrs["notes"]] == ["b:"]


def test_other_names_are_matched_by_position_with_a_note():
    table = stack(a="t,run1\n1,2\n", b="t,run2\n3,4\n")

    assert table["run1"].tolist() == [2, 4]
    assert '"run2" as "run1"' in table.attrs["notes"][0].text


def test_a_column_called_file_is_kept():
    assert stack(a="file,y\n1,2\n").to_dict("list") == {"file": [1], "y": [2], "source file": ["a"]}


@pytest.mark.parametrize(
    ("other", "cause"),
    [("t (ms),y\n1,2\n", "one unit"), ("p,q,r\n1,2,3\n", "same columns"), ("t (s),y\nab,2\ncd,3\n", "same columns")],
)
def test_files_that_do_not_match_are_refused(other, cause):
    with pytest.raises(FittingError, match=cause):
        stack(a="t (s),y\n1,2\n", b=other)
