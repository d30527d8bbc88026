"""Peak memory for each answer, beyond the log itself. It reads /proc, so it needs Linux."""

import argparse
import logging
import re
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

import ebbtide
from benchmarks.workloads import simulated_log

JOBS = [("predict", "adaptive"), ("predict", "rpl"), ("rank", "adaptive"), ("fit", "mlr"), ("fit", "adaptive")]


def kilobytes(field: str) -> int:
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def extra_bytes(path: Path, function: str, model: str) -> int:
    logging.getLogger("ebbtide").setLevel(logging.ERROR)
    log, work = pl.read_parquet(path), getattr(ebbtide, function)
    work(log.head(20_000), model)  # loads the kernels
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    before = kilobytes("VmRSS")
    work(log, model)
    return 1024 * (kilobytes("VmHWM") - before)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[1_500_000, 15_000_000])
    for size in parser.parse_args().sizes:
        with (
            TemporaryDirectory() as folder,
            ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
        ):
            simulated_log(size).write_parquet(path := Path(folder, "log.parquet"))
            for function, model in JOBS:
                extra = pool.submit(extra_bytes, path, function, model).result()
                print(f"{f'{function} {model}, {size:,} answers':58} {extra / size:5.0f} bytes an answer", flush=True)
