import numpy as np
import polars as pl

START = 1_700_000_000 // 86_400 * 86_400 + 12 * 3600


def made_up_log(learners, items, repeats, seed=0, skill=0.8):
    """Learners of unequal skill go through their items at noon, on days further and further apart."""
    rng = np.random.default_rng(seed)
    learner, repeat, item = np.indices((learners, repeats, items)).reshape(3, -1)
    log_odds = rng.normal(0, skill, learners)[learner] + rng.normal(0, 0.7, items)[item] + 0.3 * repeat
    return pl.DataFrame(
        {
            "learner": learner,
            "item": item,
            "time": START + 86_400 * (repeat * (repeat + 1) // 2) + 5 * item,
            "correct": rng.random(len(item)) < 1 / (1 + np.exp(-log_odds)),
            "format": np.where(item % 3, "recall", "choice"),
        }
    )


def latest(share):
    """Select each learner's last rows."""
    return (pl.int_range(pl.len()) >= pl.len() * (1 - share)).over("learner")


def log_loss(p, correct):
    return -np.log(np.where(correct, p, 1 - p))
