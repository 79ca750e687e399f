"""Shows +1 unless that would take the learner's capital above `cap`, and then -1.

The capital never passes the cap, and the sum of the coins climbs as fast as the learner lets it.
Against the mixture Skeptic that is like sqrt(T ln ln T).
"""

import math
from typing import Annotated

from msgspec import Meta

from harness import Adversary
from harness.compiled import CompiledAdversary, Shown, Vector, kernel


class Climber(CompiledAdversary):
    """Adaptive: as many heads as it can show while the learner's capital stays under `cap`."""

    log_room: float  # ln(cap / capital)

    def __init__(self, cap: Annotated[float, Meta(ge=1)] = 20.0) -> None:
        self.log_room = math.log(cap)

    @kernel
    def choose(self, context: Shown, action: Shown, outcome: Vector) -> None:
        stake = action[0]
        outcome[0] = -1.0 if stake > 0.0 and math.log1p(stake) > self.log_room else 1.0
        if stake * outcome[0] > -1.0:  # or else the learner is ruined, and the match is over
            self.log_room -= math.log1p(stake * outcome[0])


ADVERSARY = Adversary.from_class(Climber, name="climber", game="betting")
