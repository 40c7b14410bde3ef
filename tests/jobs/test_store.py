from types import SimpleNamespace

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from bot.errors import InputError
from bot.forges.markers import Record
from bot.jobs.database import open_database
from bot.jobs.store import METADATA, RuleStats, Store
from tests.support.repos import opcritic
from tests.support.servers import free_port

OPS = "https://forge.invalid/cann/ops"


@pytest.fixture(params=["sqlite", "postgres"])
def url(request, tmp_path):
    return f"sqlite:///{tmp_path}/数据.sqlite" if request.param == "sqlite" else request.getfixturevalue("postgres_url")


@pytest.fixture
def engine(url):
    with open_database(url, create=True) as opened:
        yield opened


def record(fingerprint, rule, state):
    return Record(fingerprint, rule, "P1", "check", "c0ffee", state)


def test_the_migrations_build_the_tables_that_the_code_uses(engine):
    with engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": "opcritic_version"})
        assert compare_metadata(context, METADATA) == []


def test_a_schema_from_a_newer_release_is_refused(engine, url):
    with engine.begin() as connection:
        connection.execute(sa.text("UPDATE opcritic_version SET version_num = 'future'"))
    with pytest.raises(InputError, match="newer opcritic"), open_database(url, create=True):
        pass


def test_each_finding_counts_once_in_its_last_state(engine, url):
    store = Store(engine)
    store.note_findings(OPS, 1, [record("a", "keys", "open"), record("b", "keys", "open")])
    store.note_findings(OPS, 1, [record("a", "keys", "fixed"), record("b", "keys", "dismissed")])
    store.note_findings(f"{OPS}-nn", 1, [record("a", "keys", "open"), record("c", "sync", "withdrawn")])
    assert store.stats() == [RuleStats("keys", 3, 1, 1, 0, 1), RuleStats("sync", 1, 0, 0, 1, 0)]
    assert store.stats("CANN/ops") == store.stats(OPS) == [RuleStats("keys", 2, 1, 1, 0, 0)]
    printed = opcritic("stats", env={"OPCRITIC_DATABASE_URL": url}).stdout
    assert printed.split()[:12] == [*RuleStats._fields, "keys", "3", "1", "1", "0", "1"]


def test_commands_are_counted_by_person_and_hour_and_a_repeat_keeps_its_place(engine, monkeypatch):
    store, clock = Store(engine), iter([0, 1, 2, 3, 3600.5])
    monkeypatch.setattr("bot.jobs.store.time", SimpleNamespace(time=lambda: next(clock)))
    given = [("a", 1), ("A", 2**40), ("a", 1), ("b", 3), ("a", 4)]
    assert [store.count_command(OPS, *command) for command in given] == [1, 2, 1, 1, 2]


def test_reading_needs_a_database_that_a_service_has_used(url, tmp_path):
    with pytest.raises(InputError, match="no service has run"), open_database(url):
        pass
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("bad", ["s3cret", "mysql://a:s3cret@127.0.0.1/b", "postgres://a:s3cret@127.0.0.1:{}/b"])
def test_a_bad_database_is_named_without_its_password(bad):
    with pytest.raises(InputError) as raised, open_database(bad.format(free_port()), create=True):
        pass
    assert "s3cret" not in str(raised.value)
