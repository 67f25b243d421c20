import pytest
from streamlit.runtime.pages_manager import PagesManager

from tests.ui.driving import new_visitor


@pytest.fixture(autouse=True)
def through_the_entry_point(monkeypatch):
    """As under st.App. Left alone, AppTest would run a file in pages/ without dashboard.py."""
    monkeypatch.setattr(PagesManager, "is_pages_directory_enabled", False)


@pytest.fixture
def app():
    app = new_visitor()
    yield app
    assert not app.exception
