"""Reviews changes that are past the limits, under a cap of 2 GB of address space and 120 seconds."""

import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from measuring import OPCRITIC, measured

CAPPED = ("timeout", 120, "prlimit", f"--as={2 << 30}")
CHANGES = {
    "a 100 MB generated file": {"table.cpp": "int table[] = {\n" + "1234567,\n" * (100 * 2**20 // 9) + "};\n"},
    "5,000 changed files": {f"src/{n % 50}/f{n}.cpp": f"int F{n}(int x) {{ return x + {n}; }}\n" for n in range(5000)},
    "10,000 nested brackets": {"deep.cpp": f"int F() {{ return {'(' * 10_000}1{')' * 10_000}; }}\n"},
    "10,000 nested brackets in Python": {"deep.py": f"x = {'[' * 10_000}{']' * 10_000}\n"},
    "a macro bomb": {
        "bomb.cpp": "#define M0(x) x x\n"
        + "".join(f"#define M{n}(x) M{n - 1}(M{n - 1}(x))\n" for n in range(1, 40))
        + "int F(int* p) { if (p == nullptr) { M39(p++;) } return *p; }\n"
    },
}


def main() -> None:
    for name, files in CHANGES.items():
        with tempfile.TemporaryDirectory() as repo:
            git = ["git", "-C", repo, "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
            subprocess.run([*git, "init", "--quiet"], check=True)
            subprocess.run([*git, "commit", "--quiet", "--allow-empty", "-m", "start"], check=True)
            for path, text in {**files, "fine.cpp": "int fine;\n"}.items():
                Path(repo, path).parent.mkdir(parents=True, exist_ok=True)
                Path(repo, path).write_text(text)
            subprocess.run([*git, "add", "--all"], check=True)
            subprocess.run([*git, "commit", "--quiet", "-m", name], check=True)
            run = measured(
                *CAPPED, *OPCRITIC, "review", "--repo", repo, "--base", "HEAD^", "--head", "HEAD", "--format", "json"
            )
        report = json.loads(run.output)
        print(f"{name}: {run}; {dict(Counter(file['status'] for file in report['files']))}; {report['problems']}")


if __name__ == "__main__":
    main()
