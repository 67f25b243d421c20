"""Where the links are kept that are too large for an address. A link leaves only when its maker deletes it."""

from __future__ import annotations

import hashlib
import logging
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import NamedTuple

import platformdirs
import sqlalchemy as sql
from sqlalchemy.exc import IntegrityError, ProgrammingError, SQLAlchemyError

from fitting.errors import FittingError
from fitting.limits import STORED_LINK_BYTES
from fitting.tables.limits import MEGABYTE

URL_VARIABLE, ROOM_VARIABLE = "FITBOARD_DATABASE_URL", "FITBOARD_STORE_MB"
ROOM_MEGABYTES = 2000
PATIENCE_SECONDS = 10
SECRET_BYTES = 16
GONE = "There is no such link here. It was deleted, is cut short, or was made on another server. Ask for it again."

LINKS = sql.Table(
    "fitboard_links",
    sql.MetaData(),
    sql.Column("id", sql.String(32), primary_key=True),
    sql.Column("delete_hash", sql.String(64), nullable=False, unique=True),
    sql.Column("created", sql.DateTime(timezone=True), nullable=False),
    sql.Column("size", sql.BigInteger, nullable=False),
    sql.Column("packed", sql.LargeBinary, nullable=False),
)


class Keys(NamedTuple):
    to_open: str
    to_delete: str


def put(packed: bytes) -> Keys:
    """Returns only once the link is committed."""
    if len(packed) > STORED_LINK_BYTES:
        raise FittingError(f"This analysis is over the limit of {STORED_LINK_BYTES // MEGABYTE} MB for a link.")
    keys = Keys(secrets.token_hex(SECRET_BYTES), secrets.token_hex(SECRET_BYTES))
    with _transaction() as database:
        if database.dialect.name == "postgresql":  # Writers take turns, as in SQLite, so that the sum holds.
            database.execute(sql.text(f"LOCK TABLE {LINKS.name} IN EXCLUSIVE MODE"))
        row = {"id": keys.to_open, "delete_hash": _hashed(keys.to_delete), "created": datetime.now(UTC)}
        database.execute(LINKS.insert().values(**row, size=len(packed), packed=packed))
        room = float(os.environ.get(ROOM_VARIABLE) or ROOM_MEGABYTES) * MEGABYTE
        if database.execute(sql.select(sql.func.sum(LINKS.c.size))).scalar_one() > room:
            raise FittingError("The store of links is full. Whoever runs this server can give it more room.")
    return keys


def get(key: str) -> bytes:
    if not re.fullmatch("[0-9a-f]{32}", key):
        raise FittingError(GONE)
    with _transaction() as database:
        packed = database.scalar(sql.select(LINKS.c.packed).where(LINKS.c.id == key))
    if packed is None:
        raise FittingError(GONE)
    return packed


def opened_by(delete_key: str) -> tuple[str, datetime] | None:
    """The key that opens the link which this one deletes, and when it was made."""
    with _transaction() as database:
        wanted = sql.select(LINKS.c.id, LINKS.c.created).where(LINKS.c.delete_hash == _hashed(delete_key))
        row = database.execute(wanted).first()
    return (row.id, row.created) if row else None


def delete(delete_key: str) -> None:
    with _transaction() as database:
        database.execute(LINKS.delete().where(LINKS.c.delete_hash == _hashed(delete_key)))


def _hashed(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


def _url() -> sql.URL:
    if given := os.environ.get(URL_VARIABLE):
        return sql.make_url(re.sub("^postgres(ql)?:", "postgresql+psycopg:", given))
    folder = platformdirs.user_data_path("fitboard", appauthor=False)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return sql.URL.create("sqlite", database=str(folder / "links.sqlite"))


@contextmanager
def _transaction() -> Iterator[sql.Connection]:
    """Links are rare, so each use connects afresh, and a database that was restarted needs no care."""
    try:
        url = _url()
        on_disk = url.get_backend_name() == "sqlite"
        patience = {"timeout" if on_disk else "connect_timeout": PATIENCE_SECONDS}
        engine = sql.create_engine(url, poolclass=sql.NullPool, connect_args=patience, hide_parameters=True)
        _create_table(engine)
        with engine.begin() as database:
            # SQLite would leave deleted data in its file, and PostgreSQL would wait for a lock for ever.
            setting = "PRAGMA secure_delete = ON" if on_disk else f"SET LOCAL lock_timeout = '{PATIENCE_SECONDS}s'"
            database.execute(sql.text(setting))
            yield database
    except FittingError:
        raise
    except (SQLAlchemyError, OSError, ValueError, ImportError) as error:
        # The cause can name hosts and users, so it goes to the log and not to the visitor.
        logging.getLogger(__name__).error("The store of links failed: %s", error)
        raise FittingError(
            "The store of links cannot be reached, or its disk is full. Try later, or tell whoever runs this server."
        ) from error


def _create_table(engine: sql.Engine) -> None:
    try:
        with engine.begin() as database:
            if not sql.inspect(database).has_table(LINKS.name):
                database.execute(sql.schema.CreateTable(LINKS, if_not_exists=True))
    except (IntegrityError, ProgrammingError):
        if not sql.inspect(engine).has_table(LINKS.name):  # If it is there, another replica was quicker.
            raise
