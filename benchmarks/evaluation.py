"""`evaluate`, with and without the fits that it waits for, and `reproduce`."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import ebbtide
from benchmarks.harness import process, race, report
from benchmarks.workloads import simulated_log


def main() -> None:
    for answers in (10_000, 150_000, 1_500_000):
        log = ebbtide.read_log(simulated_log(answers))
        for work, models, fit in (
            ("every model as it ships", None, False),
            ("fitting mlr and FSRS", ["mlr", "fsrs"], True),
        ):
            report(
                f"evaluate {answers:,} answers, {work}",
                *race(partial(ebbtide.evaluate, log, models, fit=fit), rounds=2),
            )
    with TemporaryDirectory() as folder:
        commands = {
            "ebbtide evaluate sample": (),
            "ebbtide evaluate sample --report": (Path(folder, "report.html"),),
            "ebbtide reproduce -o": (folder,),
        }
        for command, targets in commands.items():
            report(command, *race(process("-m", *command.split(), *targets), rounds=2))


if __name__ == "__main__":
    main()
