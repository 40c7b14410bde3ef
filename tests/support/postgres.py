"""A real PostgreSQL."""

import signal
import subprocess
import uuid
from contextlib import contextmanager
from pathlib import Path

from tests.support.servers import free_port, program, unprivileged_folder, wait_until

# The server trusts everyone; this is there so that a test can see whether it leaks.
PASSWORD = "database-password"


class Postgres:
    def __init__(self, port):
        self.url = f"postgresql://opcritic:{PASSWORD}@127.0.0.1:{port}"

    def new_database(self):
        import psycopg

        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(f"{self.url}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{self.url}/{name}"


@contextmanager
def running_postgres():
    programs, port = program("initdb", Path("/usr/lib/postgresql").glob("*/bin/initdb")).parent, free_port()
    with unprivileged_folder() as (folder, owner):
        data = folder / "data"
        initdb = [programs / "initdb", "-D", data, "-U", "opcritic", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"]
        subprocess.run(initdb, check=True, capture_output=True, **owner)
        command = [programs / "postgres", "-D", data, "-h", "127.0.0.1", "-p", str(port), "-k", "", "-F"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **owner) as server:
            try:
                ready = [programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(port)]
                wait_until(lambda: server.poll() is not None or subprocess.call(ready) == 0, "PostgreSQL")
                assert server.poll() is None, "PostgreSQL did not start"
                yield Postgres(port)
            finally:
                server.send_signal(signal.SIGINT)
