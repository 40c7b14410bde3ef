"""Breaks a seeded sample of a clone's operators, one line each, and counts how often the kernel rules notice.

Sites are chosen by their text alone, so some mutations are harmless, such as dropping the branch of an unused key.
"""

import argparse
import difflib
import random
import re
from pathlib import Path
from typing import NamedTuple

from bot.change.repository import Repository
from bot.change.sources import from_patch
from bot.checks.catalogue import bundled_rules
from bot.checks.rule import Defect, FileRule, OperatorRule, SourceFile
from bot.operators.layout import operator_root, role_of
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
        "TILING_KEY_IS", r"else if \(TILING_KEY_IS\(\w+\)\)", "else if (false)", "tiling-key"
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


def subjects(operator: Operator, path: str, prefix: str) -> set[str]:
    source = SourceFile(operator.code, path, role_of(path, operator.root), operator)
    rules = [rule for rule in bundled_rules() if rule.id.startswith(prefix) and isinstance(rule, FileRule)]
    return {
        f"{found.line} {found.subject}" for rule in rules for found in rule.check(source) if isinstance(found, Defect)
    }


def is_noticed(repository: Repository, path: str, before: str, after: str, prefix: str) -> bool:
    patch = difflib.unified_diff(before.splitlines(True), after.splitlines(True), f"a/{path}", f"b/{path}")
    change = from_patch("".join(patch).encode(), "mutation", repository, "HEAD")
    root = operator_root(change.head, path) or ""
    base, head = Operator(Codebase(change.base), root), Operator(Codebase(change.head), root)
    compared = (
        found
        for rule in bundled_rules()
        if isinstance(rule, OperatorRule) and rule.compare and rule.id.startswith(prefix) and rule.id != PROBE_RULE
        for found in rule.compare(base, head)
    )
    is_new = any(isinstance(found, Defect) and not found.doubt for found in compared)
    return is_new or bool(subjects(head, path, prefix) - subjects(base, path, prefix))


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
            if is_noticed(repository, path, before, after, mutation.rules):
                noticed += 1
            else:
                print(
                    f"    missed {path}:{before.count(chr(10), 0, site.start()) + 1} {' '.join(site[0].split())[:70]}"
                )
        print(f"{name}: {noticed}/{len(chosen)}", flush=True)


if __name__ == "__main__":
    main()
