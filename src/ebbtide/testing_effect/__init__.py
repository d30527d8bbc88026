"""The network with which Mozer, Howe and Pashler (2004) explain why a test teaches more than a restudy."""

from ebbtide.testing_effect.design import Design
from ebbtide.testing_effect.experiment import Estimate, Result, best_learning_rate, run
from ebbtide.testing_effect.hypotheses import CompleteProcessing, SelfGeneratedTarget, calibrate_beta

__all__ = [
    "CompleteProcessing",
    "Design",
    "Estimate",
    "Result",
    "SelfGeneratedTarget",
    "best_learning_rate",
    "calibrate_beta",
    "run",
]
