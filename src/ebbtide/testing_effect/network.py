"""The associator: outputs tanh(W x), trained by the delta rule, for a batch of runs at once."""

import numpy as np

from ebbtide.testing_effect.design import Floats, Materials
from ebbtide.testing_effect.hypotheses import Hypothesis, Trial


class Network:
    """An untrained network for each run of the materials.

    Every update adds a multiple of one cue to the weights, so they are kept as those multiples. A trial then changes
    n numbers rather than n squared, and W x needs only the cues' overlaps with one another.
    """

    def __init__(self, materials: Materials, hypothesis: Hypothesis) -> None:
        self._materials, self._hypothesis = materials, hypothesis
        self._overlaps = materials.cues @ materials.cues.mT.copy()
        self._multiples = np.zeros_like(materials.cues)

    @property
    def weights(self) -> Floats:
        """W, by run, output unit and input unit."""
        return self._multiples.mT @ self._materials.cues

    def train(self) -> None:
        """Go through the materials' trials, with one update for each."""
        cues, responses, order, tested, luck = self._materials
        runs = np.arange(len(cues))
        for position, item in enumerate(order.T):
            asymptote = np.tanh((self._overlaps[runs, item, None] @ self._multiples)[:, 0])
            trial = Trial(asymptote, responses[runs, item], tested[:, position], responses, luck[:, position])
            if self._hypothesis.decay:
                self._multiples *= 1 - self._hypothesis.decay
            self._multiples[runs, item] += self._hypothesis.step(trial)

    def errors(self) -> Floats:
        """Give the final test, in which nothing is learned: the mean squared error by run and item."""
        items = self._overlaps.shape[1]
        output = self._hypothesis.settled_at_test * np.tanh(self._overlaps @ self._multiples)
        miss = self._materials.responses[:, :items] - output
        return np.asarray(np.vecdot(miss, miss) / items)
