"""A worker's name. DBOS gives the jobs that a process left unfinished to the next one of the same name."""

import fcntl
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import sqlalchemy as sa

from bot.errors import InputError
from bot.jobs.database import is_postgres

_LOCK_CLASS = 0x6F7077


class Identity:
    """Held as a lock that ends with the process, so no two living workers share a name."""

    def __init__(self, engine: sa.Engine, wanted: str | None) -> None:
        self._engine = engine
        self._connection: sa.Connection | None = None
        if is_postgres(engine):
            names = [wanted] if wanted else (f"worker-{number}" for number in count(1))
            name = next(filter(self._take, names), None)
        else:
            self._file = Path(f"{engine.url.database}-worker").open("a")  # noqa: SIM115
            name = "local" if self._take_file() else None
        if name is None:
            raise InputError(
                f"another worker is running as {wanted}: give each its own OPCRITIC_WORKER_ID"
                if is_postgres(engine)
                else f"another service is running on {engine.url.database}; several workers need PostgreSQL"
            )
        self.name = name

    def renew(self) -> None:
        """A restart of PostgreSQL drops every lock."""
        if not is_postgres(self._engine):
            return
        try:
            held = self._take(self.name)
        except sa.exc.SQLAlchemyError:
            self._connection = None
            held = self._take(self.name)
        if not held:
            raise InputError(f"another worker has taken the name {self.name}")

    @contextmanager
    def borrowed(self, name: str) -> Iterator[bool]:
        """Whether that worker is gone. If so, nobody can start under its name until the block ends."""
        with self._engine.begin() as connection:
            yield name != self.name and bool(
                connection.scalar(sa.select(sa.func.pg_try_advisory_xact_lock(_key(name))))
            )

    def _take(self, name: str) -> bool:
        self._connection = self._connection or self._engine.connect().execution_options(isolation_level="AUTOCOMMIT")
        return bool(self._connection.scalar(sa.select(sa.func.pg_try_advisory_lock(_key(name)))))

    def _take_file(self) -> bool:
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True


def living_workers(engine: sa.Engine) -> int:
    """On PostgreSQL."""
    query = sa.text(
        "SELECT count(*) FROM pg_locks JOIN pg_database ON pg_database.oid = database"
        " WHERE locktype = 'advisory' AND classid = :kind AND datname = current_database()"
    )
    with engine.connect() as connection:
        return int(connection.scalar(query, {"kind": _LOCK_CLASS}))


def _key(name: str) -> int:
    return _LOCK_CLASS << 32 | zlib.crc32(name.encode())
