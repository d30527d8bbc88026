"""`predict` and `rank` on a table in memory, beside fsrs-rs."""

import argparse
from functools import partial

import polars as pl
from fsrs_rs_python import DEFAULT_PARAMETERS, FSRS

import ebbtide
from benchmarks.harness import race, report
from benchmarks.workloads import fsrs_items, simulated_log


def compare(answers: int) -> None:
    log, peer = simulated_log(answers), FSRS(DEFAULT_PARAMETERS).historical_memory_state_batch
    text_ids = log.with_columns(learner=pl.format("user-{}", "learner"), item=pl.format("word-{}", "item"))
    spellings = {
        "in time order": log,
        "text ids": text_ids,
        "shuffled": log.sample(fraction=1, shuffle=True, seed=0),
    }
    ours = [partial(ebbtide.predict, table, "rpl") for table in spellings.values()]
    theirs, *times = race(partial(peer, fsrs_items(log)), *ours)
    for name, time in zip(spellings, times, strict=True):
        report(f"predict rpl, {answers:,} answers, {name}", time, theirs, "fsrs-rs")
    [building] = race(lambda: peer(fsrs_items(log)), rounds=1)
    report("  counting the building of its inputs", times[0], building, "fsrs-rs")
    for model in ("mlr", "strength", "adaptive"):
        report(f"predict {model}, {answers:,} answers", *race(partial(ebbtide.predict, log, model), seconds=0.5))
    report(f"rank, {answers:,} answers", *race(partial(ebbtide.rank, log), seconds=0.5))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[10_000, 1_500_000, 15_000_000])
    for size in parser.parse_args().sizes:
        compare(size)
