import pytest

from fitting_ui.sharing import store


@pytest.fixture(autouse=True)
def database(tmp_path_factory, monkeypatch, request):
    """No test stores a link in the real user's data folder."""
    path = tmp_path_factory.getbasetemp() / f"links-{abs(hash(request.node.nodeid))}.sqlite"
    monkeypatch.setenv(store.URL_VARIABLE, f"sqlite:///{path}")
    monkeypatch.delenv(store.ROOM_VARIABLE, raising=False)
    return path
