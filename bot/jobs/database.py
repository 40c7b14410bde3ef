"""The service's database: a SQLite file, or a PostgreSQL that several workers share."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from bot.errors import InputError
from bot.forges.hosts import Environment, from_environment

_MIGRATION_LOCK = 0x6F7063


class _DatabaseSettings(Environment):
    database_url: str = "sqlite:///opcritic.sqlite"


def database_url() -> str:
    return from_environment(_DatabaseSettings).database_url


def postgres_url() -> str | None:
    url = database_url()
    return url if url.lower().startswith("postgres") else None


def is_postgres(engine: sa.Engine) -> bool:
    return engine.dialect.name == "postgresql"


@contextmanager
def open_database(url: str, create: bool = False) -> Iterator[sa.Engine]:
    """With `create` the schema is made or brought up to date; without, a service must have done that."""
    engine = _engine(url)
    absent = InputError(f"no service has run on {engine.url}: set OPCRITIC_DATABASE_URL to the one that it uses")
    try:
        if not (create or is_postgres(engine) or Path(engine.url.database or "").exists()):
            raise absent
        try:
            with engine.begin() as connection:
                if create:
                    _migrate(connection)
                elif not sa.inspect(connection).has_table("opcritic_version"):
                    raise absent
        except sa.exc.DBAPIError as error:
            cause = str(error.orig).strip().partition("\n")[0]
            raise InputError(f"cannot use the database {engine.url}: {cause}") from error
        yield engine
    finally:
        engine.dispose()


def _engine(text: str) -> sa.Engine:
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        # Not chained: the message would show the password.
        raise InputError("OPCRITIC_DATABASE_URL is not a valid URL") from None
    if url.get_backend_name().lower() in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
        return sa.create_engine(
            url, pool_size=10, max_overflow=20, pool_pre_ping=True, connect_args={"connect_timeout": 10}
        )
    if url.drivername != "sqlite" or url.database in (None, "", ":memory:"):
        raise InputError("OPCRITIC_DATABASE_URL must be postgresql://USER@HOST/NAME or sqlite:///FILE")
    engine = sa.create_engine(url.set(database=str(Path(url.database).absolute())), pool_size=10, max_overflow=20)
    sa.event.listen(engine, "connect", _prepare_sqlite)
    return engine


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    """As DBOS sets up its own connections, and with a write-ahead log so that readers never hold up a delivery."""
    connection.isolation_level = "IMMEDIATE"
    for setting in ("busy_timeout=30000", "foreign_keys=ON", "journal_mode=WAL"):
        connection.execute(f"PRAGMA {setting}")


def _migrate(connection: sa.Connection) -> None:
    # Workers start together, and any of them may be killed halfway.
    if is_postgres(connection.engine):
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
    else:
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "bot.jobs:migrations")
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise InputError(f"{connection.engine.url} was written by a newer opcritic: {error}") from error
