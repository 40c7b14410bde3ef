"""Breaks a seeded sample of a clone's operators, one line each, and counts how often the kernel rules notice.

Sites are chosen by their text alone, so some mutations are harmless, such as dropping the branch of an unused key.
"""

import argparse
import random
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from bot.change.repository import Repository
from bot.checks.catalogue import bundled_rules
from bot.checks.rule import Answer, Defect, FileRule, OperatorRule, Rule, SourceFile
from bot.operators.layout import operator_root
from bot.operators.operator import Operator
from bot.syntax.codebase import Codebase

PROBE_RULE = "tiling-key-without-kernel"
"""Left out, so that the figures are those of the static rules alone."""


class Mutation(NamedTuple):
    word: str
    pattern: str
    replacement: str
    rules: str


MUTATIONS = {
    "drop a kernel branch": Mutation(
        "TILING_KEY_IS", r"else if \(TILING_KEY_IS\(\w+\)\)", "else if (TILING_KEY_IS(987654))", "tiling-key"
    ),
    "add a host key": Mutation(
        "ilingKey", r"(?m)^ +(tilingKey_?) = [A-Z][\w:]*;", r"\g<0> if (isRare) { \1 = 987654; }", "tiling-key"
    ),
    "drop a registration": Mutation(
        "REGISTER_TILING_DATA_CLASS", r"REGISTER_TILING_DATA_CLASS\(\w+_\d+, \w+\);?", "", "tiling-key"
    ),
    "drop a template row": Mutation(
        "ASCENDC_TPL_ARGS_SEL",
        r"ASCENDC_TPL_ARGS_SEL\((?:[^()]|\([^()]*\))*\),(?=\s*ASCENDC_TPL_ARGS_SEL)",
        "",
        "tiling-key",
    ),
    "drop a template value": Mutation(
        "ASCENDC_TPL_UINT_SEL", r"(ASCENDC_TPL_UINT_SEL\(\w+, ASCENDC_TPL_UI_LIST,)\s+\w+,", r"\1", "tiling-key"
    ),
    "drop a template branch": Mutation(
        "if constexpr (schMode ==", r"else if constexpr \(schMode == \w+\)", "else if constexpr (false)", "tiling-key"
    ),
    "drop the schedule mode": Mutation("SetScheduleMode", r"\w+->SetScheduleMode\(\w+\);", "", "sync-all"),
    "drop an atomic reset": Mutation("SetAtomicNone", r"(?:AscendC::)?SetAtomicNone\(\);", "", "mode-not"),
    "drop a free": Mutation("FreeTensor", r"(?m)^ +\w+\.FreeTensor\(\w+\);", "", "tensor-"),
    "drop a wait": Mutation("WaitFlag", r"(?m)^ +WaitFlag<HardEvent::\w+>\(\w+\);", "", "flag-"),
}


def reported(answers: Iterable[Answer]) -> set[tuple[str, int, str]]:
    defects = (answer for answer in answers if isinstance(answer, Defect) and not answer.doubt)
    return {(defect.path, defect.line, defect.subject) for defect in defects}


def is_noticed_by(rule: Rule, base: Operator, head: Operator, path: str) -> bool:
    if isinstance(rule, FileRule):
        old, new = (rule.check(SourceFile(side.code, path, side.roles[path], side)) for side in (base, head))
    elif isinstance(rule, OperatorRule):
        old, new = ((), rule.compare(base, head)) if rule.compare else (rule.check(base), rule.check(head))
    else:
        return False
    return bool(reported(new) - reported(old))


def is_noticed(repository: Repository, path: str, mutated: str, prefix: str) -> bool:
    before = repository.snapshot("HEAD")
    root = operator_root(before, path) or ""
    base, head = (Operator(Codebase(side), root) for side in (before, repository.edited(before, {path: mutated})))
    rules = (rule for rule in bundled_rules() if rule.id.startswith(prefix) and rule.id != PROBE_RULE)
    return any(is_noticed_by(rule, base, head, path) for rule in rules)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo", type=Path)
    parser.add_argument("--count", type=int, default=20, help="files for each kind of mutation")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="part of a mutation's name")
    options = parser.parse_args()
    repository = Repository(options.repo)
    snapshot = repository.snapshot("HEAD")
    matches = snapshot.search([mutation.word for mutation in MUTATIONS.values()])
    for name, mutation in MUTATIONS.items():
        if options.only not in name:
            continue
        paths = {match.path for match in matches if mutation.word in match.text and match.path.endswith((".h", ".cpp"))}
        paths = {path for path in paths if re.search(r"/op_(host|kernel)/", path) and "/tests/" not in path}
        usable = [path for path in sorted(paths) if re.search(mutation.pattern, snapshot.text(path))]
        chance = random.Random(options.seed)
        chosen = chance.sample(usable, min(options.count, len(usable)))
        noticed = 0
        for path in chosen:
            before = snapshot.text(path)
            site = chance.choice(list(re.finditer(mutation.pattern, before)))
            after = before[: site.start()] + site.expand(mutation.replacement) + before[site.end() :]
            if is_noticed(repository, path, after, mutation.rules):
                noticed += 1
            else:
                print(
                    f"    missed {path}:{before.count(chr(10), 0, site.start()) + 1} {' '.join(site[0].split())[:70]}"
                )
        print(f"{name}: {noticed}/{len(chosen)}", flush=True)


if __name__ == "__main__":
    main()
