"""AdaMix and PAE over any base learner: the base's regret on every interval, up to logarithms.

They are the interval mixture with one expert a start. PAE plays the weighted mean, at the rate
where the loss is exp-concave. AdaMix plays the game's substitute, at the rate where the loss is
mixable. They coincide except under square loss, where AdaMix's rate is four times PAE's.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Annotated, ClassVar, cast

import numpy as np
from msgspec import Meta

from harness import Base, InputError, Learner, Match
from harness.compiled import Rules
from harness.games.forecasting import FORECASTING_GAMES
from harness_learners.meta.intervals import CITATION, IntervalMixture, OneExpert

Decay = Annotated[float, Meta(ge=0, le=10)]


def mixing_rule(game: Rules, uses_substitute: bool) -> tuple[bool, float]:
    """Whether to call the game's substitute, and the largest rate with a guarantee.

    Where the two rates are equal the substitute is the weighted mean, rounded as the game needs.
    """
    rate = game.mixability if uses_substitute else game.exp_concavity
    if rate <= 0:
        raise InputError(
            f"it needs a loss that is {'mixable' if uses_substitute else 'exp-concave'}"
        )
    return rate == game.mixability, rate


class Pae(IntervalMixture):
    """Restarts a base learner on geometric intervals and plays the weighted mean."""

    uses_substitute: ClassVar[bool] = False

    def __init__(self, game: Rules, horizon: int, base: Base, decay: Decay = 0.0) -> None:
        substitutes, _ = mixing_rule(game, self.uses_substitute)
        super().__init__(game, horizon, OneExpert(base(), game), np.ones(1), decay, substitutes)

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


def _declare(game: str | Sequence[str], pae_base: str, adamix_base: str) -> Iterator[Learner]:
    for mixture, name, base in ((Pae, "pae", pae_base), (AdaMix, "adamix", adamix_base)):
        yield Learner.from_class(
            mixture,
            name=name,
            game=game,
            defaults={"base": base},
            cost="O(log t) rounds of the base",
            citation=CITATION,
        )


PAE, ADAMIX = _declare("portfolio", "ons", "ons")
FORECASTING_PAE, FORECASTING_ADAMIX = _declare(FORECASTING_GAMES, "weighted-mean", "aggregating")
BETTING_PAE, BETTING_ADAMIX = _declare("betting", "kt", "kt")
