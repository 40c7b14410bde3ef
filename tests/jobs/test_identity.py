import sqlalchemy as sa

from bot.jobs.database import open_database
from bot.jobs.identity import Identity, living_workers
from tests.support.servers import wait_until


def test_workers_take_free_names_and_keep_them_through_a_lost_connection(postgres_url):
    with open_database(postgres_url, create=True) as engine:
        first, second = Identity(engine, None), Identity(engine, None)
        assert (first.name, second.name, living_workers(engine)) == ("worker-1", "worker-2", 2)
        with first.borrowed("worker-2") as gone:
            assert not gone

        holders = (
            "pg_stat_activity JOIN pg_locks USING (pid) WHERE locktype = 'advisory' AND datname = current_database()"
        )
        with engine.connect() as connection:
            connection.execute(sa.text(f"SELECT pg_terminate_backend(pid) FROM {holders}"))
        wait_until(lambda: living_workers(engine) == 0, "the sessions to end")
        second.renew()
        with second.borrowed("worker-1") as gone:
            assert gone
        assert Identity(engine, None).name == "worker-1"
