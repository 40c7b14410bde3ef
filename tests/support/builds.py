"""Small projects that are really built, so that their logs come from g++, make and pytest themselves."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

MAKE = ("make", "-k")
PYTEST = (sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider")
# Sources are named by absolute path, as CMake does.
MAKEFILE = """\
SOURCES := $(sort $(wildcard src/*.cpp))
app: $(SOURCES:.cpp=.o)
\tg++ $^ -o $@
%.o: %.cpp
\tg++ $(FLAGS) -c $(CURDIR)/$< -o $@
"""


def failed_build(repo, command=MAKE, merged_into="main", head="topic"):
    """The log of building a pull request as CI does: merged into its target, in another folder."""
    tree = repo.git("merge-tree", "--write-tree", merged_into, head) if merged_into else head
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "runner", "work")
        folder.mkdir(parents=True)
        repo.git("archive", "--output", f"{scratch}/tree.tar", tree)
        subprocess.run(["tar", "-xf", f"{scratch}/tree.tar"], cwd=folder, check=True)
        environment = {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        done = subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert done.returncode, done.stdout.decode()
    return done.stdout


def history(repo, start, topic, before=(), after=()):
    """`before` lands on main before the topic branches off, and `after` later. Gives those, then the topic's."""
    repo.commit(start, "Start")
    commits = [repo.commit(files, f"Earlier {at}") for at, files in enumerate(before)]
    repo.switch("topic", "main")
    own = repo.commit(topic, "The pull request")
    repo.switch("main")
    return [*commits, *(repo.commit(files, f"Newer {at}") for at, files in enumerate(after)), own]
