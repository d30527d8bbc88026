"""The commands on logs as whole processes, and their start-up beside the least that numba and Polars allow."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import process, race, report
from benchmarks.workloads import simulated_log

BARE = """
import numba, numpy, polars

@numba.njit(cache=True)
def total(values):
    return values.sum()

total(numpy.ones(3))
"""


def start_up(folder: Path) -> None:
    (folder / "bare.py").write_text(BARE)
    simulated_log(1000).write_csv(log := folder / "small.csv")
    ours, bare = race(process("-m", "ebbtide", "rank", log), process(folder / "bare.py"), seconds=20)
    report("ebbtide rank, 1,000 answers", ours, bare, "a bare process")
    print(f"  that is {ours / bare:.2f} times as long")
    report("ebbtide --help", *race(process("-m", "ebbtide", "--help")))


def whole_commands(folder: Path, answers: int, rounds: int) -> None:
    log = simulated_log(answers, seed=1)
    log.write_csv(folder / "log.csv")
    log.write_parquet(folder / "log.parquet")
    for name, file, *options in [
        ("predict", "log.csv", "-o", folder / "out.csv"),
        ("predict", "log.parquet", "-o", folder / "out.parquet"),
        ("rank", "log.csv"),
        ("fit", "log.parquet"),
        ("evaluate", "log.parquet", "--report", folder / "report.html"),
    ]:
        times = race(process("-m", "ebbtide", name, folder / file, *options), rounds=rounds)
        report(f"ebbtide {name} {file}, {answers:,} answers", *times)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        start_up(Path(scratch))
        for size, rounds in (10_000, 2), (150_000, 1), (1_500_000, 1):  # the very first round may have to compile
            whole_commands(Path(scratch), size, rounds)
