import os
import time
from functools import partial

import pytest

from bot.change.repository import Repository
from bot.errors import InputError
from bot.jobs.isolation import CrashError, isolated


def test_work_runs_in_another_process():
    assert isolated(os.getpid, 60) != os.getpid()


def test_bad_input_stays_bad_input(tmp_path):
    with pytest.raises(InputError, match="not a git repository"):
        isolated(partial(Repository, tmp_path), 60)


@pytest.mark.parametrize(("work", "cause"), [(partial(os._exit, 9), "status 9"), (partial(int, "x"), "ValueError")])
def test_a_crash_is_reported(work, cause):
    with pytest.raises(CrashError, match=cause):
        isolated(work, 60)


def test_endless_work_is_stopped():
    with pytest.raises(InputError, match="stopped at the limit"):
        isolated(partial(time.sleep, 3600), 0.2)
