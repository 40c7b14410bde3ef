"""How much tiling code the probe runs, how faithfully, and at what cost.

    python benchmarks/probe.py REPOSITORY [--sample N] [--witnesses FILE]

Times are CPU seconds for one operator with nothing parsed beforehand but shared headers: reading its tests, running
every input, and writing up every finding.
"""

import argparse
import json
import random
import resource
import statistics
import time
from collections import Counter
from pathlib import Path

from bot.change.repository import Repository
from bot.change.snapshot import Snapshot
from bot.checks.catalogue import bundled_rules
from bot.checks.rule import Defect, OperatorRule
from bot.operators.layout import operator_root
from bot.operators.operator import Operator
from bot.probe.findings.investigation import Investigation, investigations
from bot.probe.inputs.unit_tests import tests_of
from bot.syntax.codebase import Codebase


def operator_roots(snapshot: Snapshot) -> list[str]:
    roots = {operator_root(snapshot, match.path) for match in snapshot.search(["IMPL_OP_OPTILING("])}
    return sorted(root for root in roots if root is not None)


def count_runs(investigation: Investigation, counts: Counter[str], misses: list[str]) -> None:
    entry = investigation.entry
    replays = [(test, test.replay(entry)) for test in tests_of(entry) if test.recorded.succeeds]
    outcomes = [baseline.outcome for baseline in investigation.baselines.accepted] + [run for _, run in replays]
    counts["entries"] += 1
    counts["entries with a concrete key and block count, nothing assumed"] += any(run.is_concrete for run in outcomes)
    counts["entries that leave their tiling to the SDK"] += all(run.delegate for run in outcomes) and bool(outcomes)
    counts["entries probed"] += investigation.obstacle is None
    counts["runs on boundary inputs"] += len(investigation.trials)
    for test, run in replays:
        if test.recorded.key is None or not run.is_certain or run.key.number is None:
            continue
        counts["expected keys, where nothing was assumed"] += 1
        counts["expected keys reproduced"] += not test.is_contradicted_by(run)
        counts["expected keys missed because the run rejects the test's input"] += run.status == "rejected"
        if test.is_contradicted_by(run):
            found = run.key.number if run.status == "ran" else run.status
            misses.append(f"{test.path}:{test.line} expects {test.recorded.key}, got {found}")


def findings(operator: Operator, rules: list[OperatorRule]) -> list[dict[str, object]]:
    return [
        {
            "rule": rule.id,
            "priority": answer.priority or rule.priority,
            "path": answer.path,
            "line": answer.line,
            "operator": operator.root,
            "witness": answer.witness,
            "body": answer.body.en,
            "evidence": [f"{found.path.rpartition('/')[2]}:{found.line} {found.note.en}" for found in answer.evidence],
        }
        for rule in rules
        for answer in rule.check(operator)
        if isinstance(answer, Defect)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--sample", type=int, help="this many operators, drawn with a fixed seed")
    parser.add_argument("--witnesses", type=Path, help="write every finding here, one JSON object a line")
    options = parser.parse_args()

    rules = [rule for rule in bundled_rules() if isinstance(rule, OperatorRule) and ".probe." in rule.check.__module__]
    counts: Counter[str] = Counter()
    misses: list[str] = []
    found, seconds = [], {}
    with Repository(options.repository) as repository:
        code = Codebase(repository.snapshot("HEAD"))
        roots = operator_roots(code.snapshot)
        for root in random.Random(0).sample(roots, options.sample) if options.sample else roots:
            operator, start = Operator(code, root), time.process_time()
            found += findings(operator, rules)
            seconds[root] = time.process_time() - start
            for investigation in investigations(operator):
                count_runs(investigation, counts, misses)

    counts.update(f"findings: {finding['rule']} {finding['priority']}" for finding in found)
    print(*misses, *(f"{number:7}  {name}" for name, number in counts.items()), sep="\n")
    slowest = max(seconds, key=seconds.__getitem__)
    median, p90 = statistics.median(seconds.values()), statistics.quantiles(seconds.values(), n=10)[-1]
    print(f"CPU s for an operator: median {median:.2f}, p90 {p90:.2f}, most {seconds[slowest]:.2f} ({slowest})")
    print(f"peak memory of the whole run: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")
    if options.witnesses:
        options.witnesses.write_text("".join(json.dumps(finding) + "\n" for finding in found), encoding="utf-8")


if __name__ == "__main__":
    main()
