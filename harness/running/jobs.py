"""Plays one job in this process and scores it."""

import socket
from collections.abc import Callable
from typing import Any

import numpy as np

from harness import registry
from harness.arena import Arena, against_adversary, game_against
from harness.choices import Configured, Resolver
from harness.match import Match
from harness.referee import Referee
from harness.running.records import Job, Result, Trace

_SAMPLED_ROUNDS = 256  # actions kept for the charts of a match on data


class Player:
    """Keeps the last arena, so that learners on one sequence share it and its comparators."""

    def __init__(self) -> None:
        self._registries: dict[Any, registry.Registry] = {}
        self._last: tuple[Any, Arena] | None = None

    def prepare(self, job: Job) -> Referee:
        """Build and compile."""
        if job.plugins not in self._registries:
            self._registries[job.plugins] = registry.with_files(job.plugins)
        resolver = Resolver(self._registries[job.plugins], job.game, job.folder)
        if job.hindsight:
            yardsticks = {spec.name: spec for spec in resolver.registry.game(job.game).hindsight}
            learner = Configured(yardsticks[str(job.learner.name)], {})
        else:
            learner = resolver.learner(job.learner)
        return Referee(learner, self._arena(job, resolver))

    def _arena(self, job: Job, resolver: Resolver) -> Arena:
        key = job.game, job.settings, job.adversary, job.horizon, job.seed, job.folder
        if not self._last or self._last[0] != key:
            self._last = None  # free it first
            adversary = resolver.adversary(job.adversary)
            game = game_against(resolver, job.settings, adversary)
            self._last = key, against_adversary(game, adversary, job.horizon, job.seed)
        return self._last[1]


def play(job: Job, referee: Referee, on_checkpoint: Callable[[dict[str, Any]], None]) -> Result:
    """The result's curve holds only the game's own series: the rest went to `on_checkpoint`."""
    match = referee.match
    for t in referee.steps():
        on_checkpoint({"round": t, **match.at(t), "minimax": match.rules.minimax(t)})
    return Result(
        status="ok",
        reason=f"ruined in round {match.played}" if match.ruined else "",
        loss=match.loss,
        regret=match.regret,
        seconds=match.seconds,
        max_regret=match.max_regret,
        gap=match.gap,
        minimax=match.minimax,
        bound=match.bound,
        bound_broken=match.bound_broken,
        adaptive_regret=match.adaptive_regret if job.adaptive_regret else None,
        notes="; ".join(match.notes),
        host=socket.gethostname(),
        measures=dict(match.measures),
        curve={name: series.tolist() for name, series in match.rules.curves(match).items()},
        trace=_trace(match, job.save_rounds).encode() if match.is_data or job.save_rounds else None,
    )


def _trace(match: Match, whole: bool) -> Trace:
    count = match.played if whole else min(match.played, _SAMPLED_ROUNDS)
    sampled = np.linspace(0, match.played - 1, count).round().astype(int)
    return Trace(match.losses, sampled, match.actions[sampled], match.names, match.dates)
