import pytest

from tests.ui.driving import new_visitor


@pytest.fixture
def app():
    app = new_visitor()
    yield app
    assert not app.exception
