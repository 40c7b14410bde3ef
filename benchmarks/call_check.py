"""Runs the call check on a repository's history, and prints its findings and what it costs.

    python benchmarks/call_check.py CLONE [--last N] [--sample N] [--seed N]

CPU time includes git's. The changed files are parsed beforehand, since the other rules of a review do that anyway.
"""

import argparse
import os
import random
import statistics
from contextlib import suppress

from bot.change.repository import Repository
from bot.change.sources import of_commit
from bot.checks.calls.broken_call import RULE
from bot.errors import LimitError
from bot.syntax.codebase import Codebase


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone")
    parser.add_argument("--last", type=int, default=100)
    parser.add_argument("--sample", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    costs, findings = [], 0
    with Repository(options.clone) as repository:
        commits = repository.run("rev-list", "--first-parent", f"-n{options.last}", "HEAD").decode().split()
        for commit in random.Random(options.seed).sample(commits, min(options.sample, len(commits))):
            change = of_commit(repository, commit)
            head = Codebase(change.head)
            for file in change.files[:30]:
                with suppress(LimitError, FileNotFoundError):
                    head.enclosing(file.path, 1)
            start = cpu_seconds()
            for defect in RULE.check(change):
                findings += 1
                print(commit[:9], f"{defect.path}:{defect.line}", defect.body.en, flush=True)
            costs.append((cpu_seconds() - start, commit[:9]))
    seconds = sorted(cost for cost, _ in costs)
    print(
        f"{len(costs)} commits, {findings} findings; CPU seconds: median {statistics.median(seconds):.2f}, "
        f"p90 {seconds[len(seconds) * 9 // 10]:.2f}, most {seconds[-1]:.2f} ({max(costs)[1]})"
    )


if __name__ == "__main__":
    main()
