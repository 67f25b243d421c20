import pytest
from streamlit.runtime.pages_manager import PagesManager
from streamlit.testing.v1.element_tree import WidgetList

from fitting_ui.widgets import TWIN
from tests.ui.driving import new_visitor


@pytest.fixture(autouse=True)
def through_the_entry_point(monkeypatch):
    """As under st.App. Left alone, AppTest would run a file in pages/ without dashboard.py."""
    monkeypatch.setattr(PagesManager, "is_pages_directory_enabled", False)


@pytest.fixture(autouse=True)
def twins_answer_to_the_same_key(monkeypatch):
    find = WidgetList.__call__
    monkeypatch.setattr(
        WidgetList, "__call__", lambda them, key: find(them, key + TWIN * any(it.key == key + TWIN for it in them))
    )


@pytest.fixture
def app():
    app = new_visitor()
    yield app
    assert not app.exception
