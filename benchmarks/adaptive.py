"""From a table in memory to personalised predictions, beside one fit and one replay by fsrs-rs."""

import argparse
from functools import partial

import polars as pl
from fsrs_rs_python import DEFAULT_PARAMETERS, FSRS

import ebbtide
from benchmarks.harness import race, report
from benchmarks.workloads import fsrs_items, fsrs_training_items, simulated_log


def compare(answers: int) -> None:
    log = simulated_log(answers)
    one_learner = log.select("time", "correct", item=pl.col("learner") * 1000 + pl.col("item"))
    cards = fsrs_items(log)
    items, ids = fsrs_training_items(log)

    def peer() -> None:
        FSRS(FSRS(DEFAULT_PARAMETERS).compute_parameters(items, card_ids=ids)).historical_memory_state_batch(cards)

    theirs, many, one = race(peer, partial(ebbtide.predict, log), partial(ebbtide.predict, one_learner))
    report(f"predict adaptive, {answers:,} answers of {log['learner'].n_unique():,} learners", many, theirs, "fsrs-rs")
    report(f"predict adaptive, {answers:,} answers of one learner", one, theirs, "fsrs-rs")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[10_000, 1_000_000])
    for size in parser.parse_args().sizes:
        compare(size)
