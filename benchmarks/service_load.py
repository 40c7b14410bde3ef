"""How the service takes a flood of deliveries while it reviews: none lost, answered at once, memory flat.

Run from the root of the checkout, on Linux: python -m benchmarks.service_load [--postgres]

The forge is the tests' GitCode fake, on loopback. Each round pushes to every pull request and then sends its share
of the deliveries from several senders, so later rounds arrive while the earlier ones are being reviewed.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from tests.support.fake_gitcode import FakeGitCode
from tests.support.postgres import running_postgres
from tests.support.service import FAULTY, SOUND, Service


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deliveries", type=int, default=1000)
    parser.add_argument("--pull-requests", type=int, default=50)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--senders", type=int, default=4)
    parser.add_argument("--waves", type=int, default=3, help="How often to repeat it all, to watch the memory.")
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        forge = stack.enter_context(FakeGitCode(folder / "work"))
        forge.push_main({"tool.py": SOUND})
        numbers = [forge.open_pull({"tool.py": FAULTY}) for _ in range(options.pull_requests)]
        environment = {**forge.environment, "XDG_CACHE_HOME": str(folder / "cache"), "OPCRITIC_MODEL": ""}
        if options.postgres:
            environment["OPCRITIC_DATABASE_URL"] = stack.enter_context(running_postgres()).new_database()
        service = Service(folder / "service", environment).start()
        stack.callback(service.kill)
        print(f"{os.cpu_count()} cores; {_megabytes(service):.0f} MB at the start")
        for wave in range(1, options.waves + 1):
            print(f"wave {wave}: {_wave(forge, service, numbers, options)}", flush=True)
        print(f"jobs: {dict(Counter(service.outcomes))}")


def _wave(forge: FakeGitCode, service: Service, numbers: list[int], options: argparse.Namespace) -> str:
    def send(number: int) -> tuple[int, float]:
        delivery, started = forge.signed(*forge.pull_event(number, "pushed")), time.perf_counter()
        return service.deliver(delivery).status_code, (time.perf_counter() - started) * 1000

    answers, busy_rounds = [], 0
    with ThreadPoolExecutor(options.senders) as senders:
        for _ in range(options.rounds):
            for number in numbers:
                forge.push(number, {"stamp.txt": str(time.time_ns())})
            share = [numbers[index % len(numbers)] for index in range(options.deliveries // options.rounds)]
            answers += senders.map(send, share)
            busy_rounds += service.metric("opcritic_jobs", state="running") > 0
    service.settle(seconds=3600)

    def reviewed_once(number: int) -> bool:
        at_head = [forge.threads[number].head[:9] in summary.body for summary in forge.summaries(number)]
        return at_head == [True] and len(forge.inline(number)) == 1

    times = [milliseconds for _, milliseconds in answers]
    percentiles = statistics.quantiles(times, n=100, method="inclusive")
    return (
        f"{sum(status == 202 for status, _ in answers)} of {len(answers)} acknowledged, "
        f"median {percentiles[49]:.0f} ms, 99% within {percentiles[98]:.0f} ms, slowest {max(times):.0f} ms; "
        f"reviews running at the end of {busy_rounds} of {options.rounds} rounds; "
        f"{sum(map(reviewed_once, numbers))} of {len(numbers)} reviewed at their last head with no double; "
        f"{_megabytes(service):.0f} MB"
    )


def _megabytes(service: Service) -> float:
    return float(service.metric("process_resident_memory_bytes")) / 2**20


if __name__ == "__main__":
    main()
