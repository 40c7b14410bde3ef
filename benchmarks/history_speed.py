"""Time and memory of `opcritic history` at two lengths, against reviewing each commit in a run of its own."""

import argparse
import tempfile

from measuring import OPCRITIC, git_lines, measured, seconds_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo")
    parser.add_argument("--last", type=int, default=500)
    parser.add_argument("--every", type=int, default=1, help="time only every Nth separate run, and scale up")
    parser.add_argument("--out", help="keep the results in this new folder")
    options = parser.parse_args()
    for count in (options.last // 10, options.last):
        with tempfile.TemporaryDirectory() as scratch:
            out = f"{options.out or scratch}/{count}"
            run = measured(*OPCRITIC, "history", "--repo", options.repo, "--last", count, "--out", out, "--no-llm")
        print(f"history of {count}: {run}; {run.output.decode().partition(':')[0]}", flush=True)
    separate = options.every * sum(
        seconds_of(*OPCRITIC, "review", "--repo", options.repo, "--base", f"{commit}^", "--head", commit, "--no-llm")
        for commit in git_lines(options.repo, "rev-list", "--first-parent", f"-{options.last}", "HEAD")[
            :: options.every
        ]
    )
    print(f"{options.last} separate runs: {separate:.1f} s; history takes {run.seconds / separate:.0%} of that")


if __name__ == "__main__":
    main()
