"""Counts the calls and characters that reviewing a commit sends to a model, at default settings.

The model is a local fake that looks nothing up and finds nothing, so these are the least that a review sends.

    python benchmarks/model_traffic.py REPO COMMIT... [--prompts]
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support.fake_model import FakeModel, Seen
from tests.support.repos import opcritic_json


def characters(request: Seen) -> int:
    """Of the whole body: messages, tools and parameters."""
    return len(json.dumps(request.body, ensure_ascii=False, separators=(",", ":")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repo")
    parser.add_argument("commits", nargs="+")
    parser.add_argument("--prompts", action="store_true", help="print every request too")
    arguments = parser.parse_args()
    for commit in arguments.commits:
        command = ("review", "--repo", arguments.repo, "--base", f"{commit}^", "--head", commit)
        with FakeModel() as model, tempfile.TemporaryDirectory() as cache:
            environment = {**model.environment(), "XDG_CACHE_HOME": cache}
            report = opcritic_json(*command, env=environment)
            sent = list(model.requests)
            opcritic_json(*command, env=environment)
        reviewable = {file["path"] for file in report["files"] if file["status"] == "reviewed" and file["hunks"]}
        shown = {path for request in sent for path in request.paths}
        sizes = [characters(request) for request in sent]
        print(
            f"{commit}: {len(shown & reviewable)} of {len(reviewable)} reviewable files shown "
            f"({len(report['files'])} changed), {len(sizes)} calls, {sum(sizes):,} characters, "
            f"largest request {max(sizes, default=0):,}; {len(model.requests) - len(sent)} calls on a second run"
        )
        if arguments.prompts:
            print(*(request.text for request in sent), sep="\n\n========\n\n")


if __name__ == "__main__":
    main()
