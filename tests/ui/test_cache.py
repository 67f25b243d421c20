import numpy as np
import pytest

from fitting.analysis import Selection
from fitting_ui.cache import Cache


def test_the_least_recently_used_value_makes_room():
    cache, computed = Cache(10_000, len), []
    for key in "abacab":
        assert cache.get(key, lambda key=key: computed.append(key) or key * 4000) == key * 4000
    assert computed == list("abcb")


def test_a_value_over_the_limit_is_kept_only_until_the_next():
    cache = Cache(1000, len)
    cache.get("large", lambda: "x" * 9999)
    assert cache.get("large", str) == "x" * 9999
    cache.get("small", lambda: "y")
    assert cache.get("large", str) == ""


@pytest.mark.parametrize(
    ("key", "value"),
    [("arrays", [{"x": np.zeros(200_000)}]), (Selection().with_rows("y", range(100_000)), "small")],
    ids=["value", "key"],
)
def test_bytes_are_counted_wherever_they_lie(key, value):
    cache = Cache(1_000_000)
    cache.get(key, lambda: value)
    cache.get("next", str)
    assert cache.get(key, lambda: "dropped") == "dropped"


def test_small_entries_are_bounded_in_number():
    cache = Cache(1_000_000, most_entries=2)
    for key in "abc":
        cache.get(key, lambda: "kept")
    assert [cache.get(key, str) for key in "cba"] == ["kept", "kept", ""]
