"""Predict, fit and evaluate a simulated folder under a memory cap, in one process and on one and two Dask workers.

Run `python -m benchmarks.cluster [MILLIONS] [--model M]`. It needs about 100 bytes of disk for each answer.
"""

import argparse
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
import psutil

from benchmarks.harness import duration
from benchmarks.workloads import simulated_log

CAP = 4 * 2**30
COHORT = 1_000_000
PERIODS = 10
WAYS = {
    "one process": (None, []),
    "one worker": (1, ["--cluster", "local"]),
    "two workers": (2, ["--cluster", "local"]),
}


def write_folder(folder: Path, cohorts: int) -> None:
    """Write files by period, as a server would, so that every learner is spread over the whole log."""
    for cohort in range(cohorts):
        log = simulated_log(COHORT, seed=cohort).with_columns(pl.col("learner") + cohort * COHORT)
        for period, rows in enumerate(log.iter_slices(COHORT // PERIODS)):
            (folder / f"period-{period}").mkdir(exist_ok=True, parents=True)
            rows.write_parquet(folder / f"period-{period}" / f"cohort-{cohort}.parquet")


def run_capped(arguments: list[object], threads: int | None) -> tuple[float, int]:
    """Return a command's time and the peak resident memory of all its processes; stop it if that passes the cap."""
    environment = os.environ | ({"EBBTIDE_THREADS": str(threads)} if threads else {})
    start, peak = time.perf_counter(), 0
    command = psutil.Popen(
        [sys.executable, "-m", "ebbtide", *map(str, arguments)], env=environment, stdout=subprocess.DEVNULL
    )
    while command.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [command, *command.children(recursive=True)]
            peak = max(peak, sum(process.memory_info().rss for process in family))
            if peak > CAP:
                for process in family:
                    process.kill()
        time.sleep(0.1)
    if command.returncode:
        sys.exit(f"ebbtide {arguments[0]} failed, having used {peak / 2**30:.2f} GiB")
    return time.perf_counter() - start, peak


def jobs(log: Path, models: list[str]) -> dict[str, list[object]]:
    commands = {"predict": [], "fit": [], "evaluate": ["--no-fit"]}
    return {f"{name} {model}": [name, log, "-m", model, *more] for model in models for name, more in commands.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("millions", type=int, nargs="?", default=100)
    parser.add_argument("--model", action="append", help="repeatable; rpl by default")
    parser.add_argument("--only", choices=["predict", "fit", "evaluate"], help="time this command alone")
    options = parser.parse_args()
    with TemporaryDirectory(dir=os.environ.get("EBBTIDE_SCRATCH")) as scratch:
        write_folder(log := Path(scratch, "log"), options.millions)
        for name, arguments in jobs(log, options.model or ["rpl"]).items():
            if options.only not in (None, arguments[0]):
                continue
            small = [arguments[0], log / "period-0" / "cohort-0.p*", *arguments[2:]]
            run_capped(small, None)  # compiles
            seconds = {}
            for way, (threads, flags) in WAYS.items():
                with TemporaryDirectory(dir=scratch) as output:
                    target = ["-o", Path(output, "rows")] if arguments[0] == "predict" else []
                    seconds[way], peak = run_capped([*arguments, *flags, *target], threads)
                each = duration(seconds[way] / (options.millions * COHORT))
                print(
                    f"{name:18} {way:12} {duration(seconds[way]):>8} {each:>8} an answer {peak / 2**30:5.2f} GiB",
                    flush=True,
                )
            print(f"{name:18} two workers are {seconds['one worker'] / seconds['two workers']:.2f}x one", flush=True)


if __name__ == "__main__":
    main()
