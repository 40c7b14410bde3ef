"""Reads a generated build log with its only error at the end, and prints the time and memory that took.

python benchmarks/large_log.py [MEGABYTES]
"""

import resource
import sys
import time
from itertools import chain, repeat

from bot.diagnose.logs.reader import read_log

STAMP = "2026-03-01T10:20:30.1234567Z "
STEP = (
    f"{STAMP}[ 42%] \x1b[32mBuilding CXX object ops/CMakeFiles/host.dir/op_host/demo_tiling.cpp.o\x1b[0m\r\n"
    f"{STAMP}/usr/bin/c++ -I/ci/work/include -O2 -Wall -Werror -fPIC -c /ci/work/ops/op_host/demo_tiling.cpp\r\n"
    f"{STAMP}/ci/work/ops/op_host/demo_tiling.cpp:31:9: warning: unused variable 'rows' [-Wunused-variable]\r\n"
)
ERROR = f"{STAMP}/ci/work/ops/op_host/demo_tiling.cpp:88:5: error: 'cores' was not declared in this scope\r\n"


def main() -> None:
    megabytes = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    block = (STEP * (2**20 // len(STEP) + 1)).encode()
    start = time.process_time()
    [error] = read_log(chain(repeat(block, megabytes), [ERROR.encode()])).errors
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    print(f"{megabytes} MB: {time.process_time() - start:.1f} CPU seconds, {peak} MB at most; found: {error.message}")


if __name__ == "__main__":
    main()
