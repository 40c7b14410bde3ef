"""Fixtures for forges and databases. Servers start on first use and serve the rest of the session."""

import pytest


@pytest.fixture(scope="session")
def gitea_server():
    from tests.support.gitea import running_gitea

    with running_gitea() as server:
        yield server


@pytest.fixture(scope="session")
def postgres_server():
    from tests.support.postgres import running_postgres

    with running_postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres_server):
    return postgres_server.new_database()


@pytest.fixture
def gitea(gitea_server, tmp_path, monkeypatch):
    yield from _configured(gitea_server.project(tmp_path / "work"), monkeypatch)


@pytest.fixture
def github(tmp_path, monkeypatch):
    from tests.support.fake_github import FakeGitHub

    monkeypatch.setattr("bot.forges.github.SECONDS_BETWEEN_WRITES", 0)
    with FakeGitHub(tmp_path / "work") as project:
        yield from _configured(project, monkeypatch)


@pytest.fixture
def gitcode(tmp_path, monkeypatch):
    from tests.support.fake_gitcode import FakeGitCode

    with FakeGitCode(tmp_path / "work") as project:
        yield from _configured(project, monkeypatch)


@pytest.fixture(params=["github", "gitcode", "gitea"])
def project(request):
    """Runs a test on each forge."""
    return request.getfixturevalue(request.param)


def _configured(project, monkeypatch):
    """The environment names the project's forge, and reaches it through `project.proxy`."""
    from tests.support.servers import Proxy

    monkeypatch.setattr("bot.forges.errors.FIRST_PAUSE_SECONDS", 0.001)
    with Proxy(project.site_url) as project.proxy:
        project.site_url = project.proxy.url
        for name, value in project.environment.items():
            monkeypatch.setenv(name, value)
        yield project
