"""Time of `opcritic review` on recent commits, beside cppcheck on the same changed files; or of a whole scan."""

import argparse
import json
import statistics
import subprocess
import tempfile

from measuring import OPCRITIC, git_lines, measured, seconds_of

CPPCHECK_SECONDS = 60
CPPCHECK = ("timeout", CPPCHECK_SECONDS, "cppcheck", "--quiet", "--language=c++", "--enable=warning", "-j2")


def cppcheck_seconds(repo: str, commit: str, paths: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "-C", repo, "archive", commit, "--", *paths])
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        return seconds_of(*CPPCHECK, *paths, cwd=folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo")
    parser.add_argument("--last", type=int, default=100)
    parser.add_argument("--scan", action="store_true", help="scan the whole repository instead")
    options = parser.parse_args()
    if options.scan:
        run = measured(*OPCRITIC, "scan", "--repo", options.repo, "--rev", "HEAD", "--format", "json")
        print(f"scan: {run}; {len(json.loads(run.output)['findings'])} findings")
        return
    times: dict[str, list[float]] = {"opcritic": [], "cppcheck": []}
    for commit in git_lines(options.repo, "rev-list", "--first-parent", f"-{options.last}", "HEAD"):
        changed = git_lines(options.repo, "diff", "--name-only", "--diff-filter=d", f"{commit}^", commit)
        if sources := [path for path in changed if path.endswith((".cpp", ".cc", ".h"))]:
            review = ("review", "--repo", options.repo, "--base", f"{commit}^", "--head", commit, "--no-llm")
            times["opcritic"].append(seconds_of(*OPCRITIC, *review))
            times["cppcheck"].append(cppcheck_seconds(options.repo, commit, sources))
    for tool, seconds in times.items():
        print(
            f"{tool}: {len(seconds)} commits, median {statistics.median(seconds):.2f} s, slowest {max(seconds):.1f} s"
        )


if __name__ == "__main__":
    main()
