"""AdaMix and PAE over any base learner: the base's regret on every interval, up to logarithms.

They are the interval mixture with one expert a start. PAE plays the weighted mean, at the rate
where the loss is exp-concave. AdaMix plays the game's substitute, at the rate where the loss is
mixable. In the portfolio game the two coincide.
"""

import math
from typing import Annotated, ClassVar, cast

import numpy as np
from msgspec import Meta

from harness import Base, InputError, Learner, Match
from harness.compiled import Rules
from harness_learners.meta.intervals import CITATION, IntervalMixture, OneExpert

Decay = Annotated[float, Meta(ge=0, le=10)]


class Pae(IntervalMixture):
    """Restarts a base learner on geometric intervals and plays the weighted mean."""

    uses_substitute: ClassVar[bool] = False

    def __init__(self, game: Rules, horizon: int, base: Base, decay: Decay = 0.0) -> None:
        panel = OneExpert(base(), game)
        super().__init__(game, horizon, panel, np.ones(1), decay, self.uses_substitute)
        if self.rate <= 0:
            quality = "mixable" if self.uses_substitute else "exp-concave"
            raise InputError(f"it needs a loss that is {quality}")

    def bound(self, match: Match) -> float | None:
        """The bound of the expert on [1, T], plus the price of mixing."""
        own = cast(OneExpert, self.panels[0]).learner.bound(match)
        return None if own is None else own + math.log(self.prior_total) / self.rate

    def is_random(self) -> bool:
        return cast(OneExpert, self.panels.fresh).learner.is_random()

    def note(self) -> str:
        return cast(OneExpert, self.panels.fresh).learner.note()


class AdaMix(Pae):
    """Restarts a base learner on geometric intervals and plays the game's substitute."""

    uses_substitute = True


_COST = "O(log t) rounds of the base"
PAE = Learner.from_class(Pae, name="pae", defaults={"base": "ons"}, cost=_COST, citation=CITATION)
ADAMIX = Learner.from_class(
    AdaMix, name="adamix", defaults={"base": "ons"}, cost=_COST, citation=CITATION
)
