"""Shows which findings your edits to opcritic add and remove on a clone, against an earlier revision of opcritic."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from measuring import OPCRITIC

PROJECT = Path(__file__).parents[1]


def findings_of(project: Path, options: argparse.Namespace) -> dict[tuple[str, ...], dict[str, Any]]:
    def run(*arguments: object) -> bytes:
        command = [*OPCRITIC, *map(str, arguments), "--repo", str(options.repo.absolute()), "--no-llm"]
        done = subprocess.run(
            command, cwd=project, env={**os.environ, "PYTHONPATH": str(project)}, stdout=subprocess.PIPE
        )
        if done.returncode not in (0, 3):
            sys.exit(f"opcritic in {project} ended with status {done.returncode}")
        return done.stdout

    if options.last:
        with tempfile.TemporaryDirectory() as out:
            run("history", "--last", options.last, "--out", out, *(f"--path={path}" for path in options.paths))
            reports = [json.loads(line) for line in Path(out, "reviews.jsonl").read_bytes().splitlines()]
    else:
        reports = [json.loads(run("scan", "--rev", "HEAD", "--format", "json", *options.paths))]
    for problem in (problem for report in reports for problem in report["problems"]):
        print(f"! {problem}", file=sys.stderr)
    return {
        (each["rule"], each["path"], report["head"], each["priority"], each["fingerprint"]): each
        for report in reports
        for each in report["findings"]
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo", type=Path)
    parser.add_argument("paths", nargs="*", help="only these parts of the clone")
    parser.add_argument("--against", default="HEAD", help="the revision of opcritic to compare with")
    parser.add_argument("--last", type=int, help="review the last N commits, in place of a scan")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as earlier:
        archive = subprocess.check_output(["git", "-C", PROJECT, "archive", options.against])
        subprocess.run(["tar", "-x", "-C", earlier], input=archive, check=True)
        before = findings_of(Path(earlier), options)
    after = findings_of(PROJECT, options)
    for key in sorted(before.keys() ^ after.keys()):
        sign, each = ("+", after[key]) if key in after else ("-", before[key])
        print(f"{sign} {each['priority']} {each['rule']} {key[2][:9]} {each['path']}:{each['line']} {each['title']}")
    print(
        f"{len(after.keys() - before.keys())} added, {len(before.keys() - after.keys())} removed, {len(after)} in all"
    )


if __name__ == "__main__":
    main()
