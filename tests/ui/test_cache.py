from fitting_ui.cache import Cache


def test_the_least_recently_used_value_makes_room():
    cache, computed = Cache(10, len), []
    for key in "abacab":
        assert cache.get(key, lambda key=key: computed.append(key) or key * 4) == key * 4
    assert computed == list("abcb")


def test_a_value_over_the_limit_is_kept_only_until_the_next():
    cache = Cache(10, len)
    cache.get("large", lambda: "x" * 99)
    assert cache.get("large", str) == "x" * 99
    cache.get("small", lambda: "y")
    assert cache.get("large", str) == ""
