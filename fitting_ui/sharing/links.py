"""The three kinds of address: one that holds an analysis, one that names a stored one, and one that deletes that."""

from __future__ import annotations

import ipaddress
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

from fitting.analysis.saved import document, packing
from fitting.analysis.saved.document import Saved
from fitting.errors import FittingError
from fitting.limits import ADDRESS_CHARACTERS

INSIDE, STORED, DELETE = "a", "link", "delete"
"""The names in the query string. Links that are out in the world depend on them."""
MOST_CELLS_INSIDE = 5_000
"""A larger table is not packed just to learn that it does not fit."""


@dataclass(frozen=True)
class Link:
    address: str
    delete_address: str = ""
    """Empty for a link that is not stored."""


def inside_address(saved: Saved, root: str) -> str | None:
    """None if the analysis is too large for one."""
    if saved.cells > MOST_CELLS_INSIDE:
        return None
    address = f"{root}?{INSIDE}={packing.to_text(packing.pack(document.dump(saved)))}"
    return address if len(address) < ADDRESS_CHARACTERS else None


def create(saved: Saved, root: str) -> Link:
    content = document.dump_proven(saved)
    if address := inside_address(saved, root):
        return Link(address)
    from fitting_ui.sharing import store  # SQLAlchemy would slow every start, and few visits need it.

    keys = store.put(packing.pack(content))
    return Link(f"{root}?{STORED}={keys.to_open}", f"{root}?{DELETE}={keys.to_delete}")


def follow(query: Mapping[str, str]) -> Saved | None:
    """What a query string leads to. None if it is no link."""
    if INSIDE in query:
        if len(query[INSIDE]) >= ADDRESS_CHARACTERS:
            raise FittingError(f"This link is over the limit of {ADDRESS_CHARACTERS:,} characters. Ask for it again.")
        packed = packing.from_text(query[INSIDE])
    elif STORED in query:
        from fitting_ui.sharing import store

        packed = store.get(query[STORED])
    else:
        return None
    return document.load(packing.unpack(packed))


def is_local(address: str) -> bool:
    """Whether it leads to whichever computer it is opened on."""
    host = urlsplit(address).hostname or "localhost"
    try:
        number = ipaddress.ip_address(host)
    except ValueError:
        return f".{host}".endswith(".localhost")
    return number.is_loopback or number.is_unspecified
