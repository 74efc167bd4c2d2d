#!/usr/bin/env python3
"""Times dexload against its peers on your own APKs, and prints a Markdown table.

    scripts/benchmark.py app.apk other.apk

The peers are Droid ASC (`pip install droidasc`), which lists classes and checks nothing, and `dexdump -c`
(from the SDK's build-tools), which checks the dex files and stands in for ART. Times are medians of whole
processes with a warm page cache; only ratios within one run carry over to another machine. Linux and macOS.
"""

import argparse
import collections
import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

RELEASE_BUILD = Path(__file__).resolve().parent.parent / "target/release/dexload"
PEERS = ("droidasc", "dexdump")
ABSENT_CLASS = "benchmark.NoSuchClass"
# getrusage counts bytes on macOS, and kilobytes on Linux.
RSS_PER_MB = 1 << (20 if sys.platform == "darwin" else 10)


@dataclass
class Job:
    name: str
    arguments: list[str]
    peer: list[str]


@dataclass
class Sample:
    milliseconds: float
    megabytes: float

    @staticmethod
    def summary(samples: list["Sample"]) -> "Sample":
        return Sample(statistics.median(s.milliseconds for s in samples), max(s.megabytes for s in samples))


class RunFailed(Exception):
    pass


def jobs(app: str, present: str, cache: str) -> list[Job]:
    listing, checking = ["droidasc", "listclass", app], ["dexdump", "-c", app]
    return [
        Job("find-class, hit", ["find-class", app, present], [*listing, "--prefix", present]),
        Job("find-class, miss", ["find-class", app, ABSENT_CLASS], [*listing, "--prefix", ABSENT_CLASS]),
        Job("find-class, cached", ["find-class", app, present, "--cache-dir", cache], [*listing, "--prefix", present]),
        Job("classes", ["classes", app], listing),
        Job("verify", ["verify", app], checking),
        Job("check", ["check", app], checking),
    ]


def run(command: list[str], worst_status: int) -> Sample:
    silence = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    started = time.perf_counter_ns()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ, file_actions=silence), 0)
    elapsed = time.perf_counter_ns() - started
    if not 0 <= (code := os.waitstatus_to_exitcode(status)) <= worst_status:
        raise RunFailed(f"`{shlex.join(command)}` ended with status {code}")
    return Sample(elapsed / 1e6, usage.ru_maxrss / RSS_PER_MB)


def a_loadable_class(dexload: str, app: str) -> str:
    """One from the end of the listing, so that a search in order has far to go."""
    # The listing stays in a file: a child's peak memory is never reported below this script's own.
    with tempfile.TemporaryFile("w+", encoding="utf-8") as listing:
        subprocess.run([dexload, "classes", app, "--format", "json"], stdout=listing, check=False)
        listing.seek(0)
        last_records = collections.deque(listing, maxlen=100)
    for record in reversed(last_records):
        name: str = json.loads(record)["class"]
        if subprocess.run([dexload, "find-class", app, name], capture_output=True, check=False).returncode == 0:
            return name
    raise RunFailed(f"found no class that loads in {app}")


def cells(dexload: str, job: Job, runs: int) -> list[str]:
    peer = job.peer[0]
    ours, theirs = [], []
    # The two alternate, so that a busy moment slows both. The first round only warms the caches.
    for _ in range(1 + runs):
        # Status 1 is an answer: a miss, or a finding.
        ours.append(run([dexload, *job.arguments], worst_status=1))
        if shutil.which(peer):
            theirs.append(run(job.peer, worst_status=0))
    own = Sample.summary(ours[1:])
    row = [job.name, f"{own.milliseconds:,.1f} ms", f"{own.megabytes:,.0f} MB"]
    if not theirs:
        return [*row, "", "", "", ""]
    other = Sample.summary(theirs[1:])
    ratio = other.milliseconds / own.milliseconds
    return [*row, peer, f"{other.milliseconds:,.1f} ms", f"{other.megabytes:,.0f} MB", f"{ratio:.1f}x"]


def benchmark(dexload: str, app: Path, runs: int) -> None:
    present = a_loadable_class(dexload, str(app))
    print(f"\n### {app.name} ({app.stat().st_size / 1e3:,.0f} kB)\n")
    print("| Job | dexload | Peak memory | Peer | Its time | Its peak | Speed-up |")
    print("|---|--:|--:|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as cache:
        for job in jobs(str(app), present, cache):
            try:
                print(f"| {' | '.join(cells(dexload, job, runs))} |", flush=True)
            except RunFailed as error:
                print(f"| {job.name} | failed: {error} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("apps", nargs="+", type=Path, metavar="APK")
    parser.add_argument("--dexload", default=str(RELEASE_BUILD), help="the binary (default: the release build)")
    parser.add_argument("--runs", type=int, default=5, help="timed runs of each command (default: 5)")
    options = parser.parse_args()
    if not shutil.which(options.dexload):
        parser.error(f"{options.dexload} is not there: run `cargo build --release`, or pass --dexload")
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    for peer in PEERS:
        if not shutil.which(peer):
            print(f"{peer} is not on the PATH, so it is skipped.", file=sys.stderr)
    # Only the row that says so may use a cache.
    os.environ.pop("DEXLOAD_CACHE_DIR", None)
    floor = run(["true"], worst_status=0).megabytes
    print(f"Medians of {options.runs} runs on {os.cpu_count()} cores. A peak of about {floor:.0f} MB may be less.")
    try:
        for app in options.apps:
            benchmark(options.dexload, app, options.runs)
    except RunFailed as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    main()
