"""Counts the C++ files of a repository that keep a parse error, and the CPU time that parsing takes.

python benchmarks/parse_errors.py REPOSITORY [--rev REV] [--sample N] [--list]
"""

import argparse
import random
import resource
import time

from bot.change.repository import Repository
from bot.errors import LimitError
from bot.syntax.codebase import Codebase
from bot.syntax.cpp import CppFile
from bot.syntax.languages import language_of
from bot.syntax.nodes import line


def first_error(file: CppFile) -> int:
    node = file.root
    while faulty := [child for child in node.children if child.has_error]:
        node = faulty[0]
    return line(node)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository")
    parser.add_argument("--rev", default="HEAD")
    parser.add_argument("--sample", type=int, help="parse only this many files, chosen with a fixed seed")
    parser.add_argument("--list", action="store_true", help="print the first error of each file")
    options = parser.parse_args()

    with Repository(options.repository) as repository:
        code = Codebase(repository.snapshot(options.rev))
        paths = [path for path in code.snapshot.files() if language_of(path) == "cpp"]
        if options.sample:
            paths = sorted(random.Random(0).sample(paths, options.sample))
        errors = []
        started = time.process_time()
        for path in paths:
            try:
                file = code.cpp(path)
            except LimitError as error:
                errors.append(f"{path}: {error}")
                continue
            if file.root.has_error:
                number = min(first_error(file), len(file.lines))
                errors.append(f"{path}:{number}: {file.lines[number - 1].strip()[:120]}")
        seconds = time.process_time() - started

    if options.list:
        print(*errors, sep="\n")
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{len(errors)} of {len(paths)} files keep a parse error ({len(errors) / len(paths):.2%})")
    print(f"{seconds:.1f} s of CPU time, {megabytes} MiB at most")


if __name__ == "__main__":
    main()
