"""Fit any model, but only where the log can bear it and the result does better than the start."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import get_args

from ebbtide.errors import InputError
from ebbtide.fitting.adaptive.tune import tune
from ebbtide.fitting.census import Census
from ebbtide.fitting.curves import fit_rpl, fit_strength
from ebbtide.fitting.job import Job, Method, WindowChoice
from ebbtide.fitting.likelihood import loss_of
from ebbtide.fitting.regression import fit_regression
from ebbtide.fitting.shards import Shards
from ebbtide.models.model import FitSummary, Model
from ebbtide.progress import Progress, silent

FITTERS: dict[str, Callable[[Job], Model]] = {
    "adaptive": tune,
    "rpl": fit_rpl,
    "mlr": fit_regression,
    "strength": fit_strength,
}

TRIAL_SHARE = 0.8
"""A trial fit sees this much of each learner's history, and is judged on the rest."""
TRIAL_ANSWERS = 150_000
"""On a larger log, the trial runs on a sample of the learners."""


def fit_shards(
    shards: Shards,
    start: Model,
    *,
    method: Method = "scoring",
    windows: WindowChoice = None,
    force: bool = False,
    progress: Progress = silent,
) -> Model:
    """Fit a model to a log. The arguments are those of `ebbtide.fit`, and the result has a `summary`."""
    _check_settings(start, method, windows)
    census = shards.total(Census.of)
    summary = FitSummary(census.answers, changed=False)
    if (objection := census.objection()) and not (force and census.answers):
        return _unchanged(start, summary, objection)

    sample = shards.sample(TRIAL_ANSWERS)
    job = Job(sample, TRIAL_SHARE, start, start, method, windows, progress)
    trial = FITTERS[start.name](job)
    before, after = (sample.total(partial(loss_of, model, TRIAL_SHARE, 1)).mean for model in (start, trial))
    summary = replace(summary, start_loss=before, held_out_loss=after)
    if after > before:
        objection = f"a fit did worse on held-out answers, with a log loss of {after:.4f} against {before:.4f}"
        if not force:
            return _unchanged(start, summary, objection)

    fitted = trial
    for part in (sample, shards) if census.answers > 4 * TRIAL_ANSWERS else (shards,):  # get close on the cheap first
        fitted = FITTERS[start.name](replace(job, shards=part, share=1.0, guess=fitted))
    found = fitted.summary or summary
    notices = (*([f"Fitted as asked, although {objection}."] if objection else []), *census.caveats(), *found.notices)
    summary = replace(summary, changed=True, notices=notices, loss=found.loss, estimates=found.estimates)
    return replace(fitted, summary=summary)


def _unchanged(start: Model, summary: FitSummary, reason: str) -> Model:
    remedy = " Pass --force (in Python, force=True) to fit anyway." if summary.answers else ""
    return replace(start, summary=replace(summary, notices=(f"The model is unchanged: {reason}.{remedy}",)))


def _check_settings(start: Model, method: Method, windows: WindowChoice) -> None:
    if method not in get_args(Method):
        raise InputError(f'the method "{method}" must be one of {", ".join(get_args(Method))}')
    if method == "nelder-mead" and start.name not in ("rpl", "strength"):
        raise InputError(f"Nelder-Mead fits only rpl and strength, not {start.name}")
    if windows is not None and start.name != "mlr":
        raise InputError(f"only mlr has windows, not {start.name}")
    if windows not in (None, "auto") and not (len(windows or ()) == 3 and all(type(n) is int for n in windows or ())):
        raise InputError(f'the windows {windows!r} must be three whole numbers, such as 6,5,3, or "auto"')
