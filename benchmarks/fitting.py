"""The `mlr` fit beside statsmodels, and the `rpl` fit beside Nelder-Mead."""

import argparse
import logging
import time

import numpy as np
import polars as pl
from statsmodels.api import Logit

import ebbtide
from benchmarks.harness import race, report
from benchmarks.workloads import simulated_log
from ebbtide.fitting.predictors import predictor_chunks
from ebbtide.models.encoding import encode
from ebbtide.models.mlr import Windows


def both_ways(log: pl.DataFrame) -> pl.DataFrame:
    """Ask a third of the rows backward, so that the log can pin down every coefficient."""
    return log.with_columns(cue=pl.when(pl.int_range(pl.len()) % 3 == 0).then(1).otherwise(0))


def compare_mlr(answers: int) -> None:
    log = both_ways(simulated_log(answers))
    blocks = encode(ebbtide.read_log(log).answers)
    features = np.vstack([chunk.T.copy() for block in blocks for _, chunk in predictor_chunks(block, Windows())])
    outcomes = np.concatenate([block.answers["grade"] > 1 for block in blocks]).astype(float)
    found = {}

    def ours() -> None:
        found["ours"] = [(row.value, row.error) for row in ebbtide.fit(log, "mlr", force=True).summary.estimates]

    def theirs() -> None:
        fitted = Logit(outcomes, features).fit(disp=False)
        found["theirs"] = np.column_stack([fitted.params, fitted.bse])

    report(f"fit mlr, {answers:,} answers", *race(ours, theirs, rounds=2), "statsmodels")
    print(f"  largest difference in a coefficient or error: {np.abs(found['ours'] - found['theirs']).max():.1e}")


def compare_rpl(answers: int, patience: int) -> None:
    log, times, losses = simulated_log(answers), [], []
    ebbtide.fit(log.head(5000), "rpl", method="nelder-mead", force=True)  # compiles, and loads SciPy
    for method in ("scoring", "nelder-mead")[: 2 if answers <= patience else 1]:
        start = time.perf_counter()
        losses.append(f"{method} {ebbtide.fit(log, 'rpl', method=method).summary.loss:.6f}")
        times.append(time.perf_counter() - start)
    report(f"fit rpl, {answers:,} answers", *times, peer_name="Nelder-Mead")
    print(f"  log loss: {', '.join(losses)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[10_000, 1_500_000, 15_000_000])
    parser.add_argument("--patience", type=int, default=1_500_000, help="the largest size to run Nelder-Mead on")
    arguments = parser.parse_args()
    logging.getLogger("ebbtide").setLevel(logging.ERROR)
    for size in arguments.sizes:
        compare_mlr(size)
        compare_rpl(size, arguments.patience)
