import pytest

from bot.change.repository import Repository
from bot.change.sources import between
from tests.support.ledger_change import commit_ledger_change


@pytest.fixture
def change(repo):
    commit_ledger_change(repo)
    with Repository(repo.path) as repository:
        yield between(repository, "main", "topic")
