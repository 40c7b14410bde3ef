import os

import pytest

from tests.support.repos import GitRepo

pytest_plugins = ["tests.support.forge_fixtures"]


@pytest.fixture(autouse=True)
def isolated_environment(monkeypatch, tmp_path_factory):
    """No test sees the developer's model, tokens or caches."""
    for name in list(os.environ):
        if name.startswith(("OPCRITIC_", "OPENAI_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def repo(tmp_path):
    return GitRepo(tmp_path / "repo")
