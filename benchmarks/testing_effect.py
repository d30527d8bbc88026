"""The testing-effect network against a plain NumPy loop over runs."""

from functools import partial

import numpy as np

from benchmarks.harness import race, report
from ebbtide.testing_effect import Design, SelfGeneratedTarget, run
from tests.testing_effect import plain_loop


def main() -> None:
    for epochs, items, runs in (
        ("SEE", 40, 100),
        ("SEE", 40, 1000),
        ("SSE", 30, 1000),
        ("SEE", 40, 10_000),
        ("SEE", 120, 300),
    ):
        ours = partial(run, Design(epochs, items), runs=runs)
        loop = partial(plain_loop.run, epochs, items, runs, np.random.default_rng(0))
        report(f"{epochs}, {items} items, {runs:,} runs", *race(ours, loop, rounds=2), "plain loop")
    report("SEE, 40 items, 1,000 runs, self-generated targets", *race(partial(run, "SEE", SelfGeneratedTarget())))


if __name__ == "__main__":
    main()
