"""The network as the paper writes it, one run and one trial at a time: the reference for tests and the benchmark."""

import numpy as np

TAU = 1 - 2 ** (-1 / 8)


def settled(steps):
    """Step the leaky integrator towards an asymptote of 1."""
    y = 0.0
    for _ in range(steps):
        y = (1 - TAU) * y + TAU
    return y


STUDIED, TESTED, FINAL = settled(1), settled(20), settled(80)


def complete_processing(cues, targets, order, tested, rate=0.02, decay=0.0):
    """Return each item's final error."""
    weights = np.zeros((len(cues), len(cues)))
    for item, is_test in zip(order, tested, strict=True):
        output = (TESTED if is_test else STUDIED) * np.tanh(weights @ cues[item])
        if decay:
            weights *= 1 - decay
        weights += np.outer(rate * (targets[item] - output), cues[item])
    return ((targets - FINAL * np.tanh(cues @ weights.T)) ** 2).mean(axis=1)


def self_generated_target(cues, responses, order, tested, luck, rate, self_rate, beta, decay):
    """Return each item's final error."""
    weights = np.zeros((len(cues), len(cues)))
    for item, is_test, draw in zip(order, tested, luck, strict=True):
        output = np.tanh(weights @ cues[item])
        step = rate * (responses[item] - output)
        if is_test:
            odds = np.exp(-beta * ((responses - output) ** 2).sum(axis=1))
            step += self_rate * (responses[np.searchsorted(np.cumsum(odds / odds.sum()), draw)] - output)
        weights = (1 - decay) * weights + np.outer(step, cues[item])
    return ((responses[: len(cues)] - np.tanh(cues @ weights.T)) ** 2).mean(axis=1)


def run(epochs, items, runs, rng):
    """Return the mean SO and TS error under Hypothesis 2, with each epoch simply shuffled."""
    total = np.zeros(2)
    experimental = np.repeat([epoch == "E" for epoch in epochs], items)
    for _ in range(runs):
        cues, targets = rng.choice([-1.0, 1.0], (2, items, items))
        order = np.concatenate([rng.permutation(items) for _ in epochs])
        total += complete_processing(cues, targets, order, experimental & (order % 2 == 1)).reshape(-1, 2).mean(axis=0)
    return total / runs
