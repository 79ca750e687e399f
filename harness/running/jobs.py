"""Plays one job in a worker and scores it."""

import numpy as np

from harness.errors import MatchError
from harness.match import Match
from harness.referee import Referee
from harness.running.identity import code_of
from harness.running.logbook import Phase
from harness.running.records import Job, Result, Trace
from harness.running.stage import Stage

_SAMPLED_ROUNDS = 256  # actions kept for the charts of a match on data


def prepare(stage: Stage, job: Job) -> Referee:
    """Build and compile."""
    stage.discount_compiling()
    learner = stage.learner(job)
    found = code_of(stage.registry, learner, *stage.opposition(job))
    if job.code and found != job.code:
        changed = min(name for name, _ in set(found) ^ set(job.code))
        raise MatchError(
            f"the source of {changed!r} is not what the run started with: "
            "it was edited since, or this host has another version"
        )
    arena = stage.arena(job)
    stage.enter(Phase.BUILDING, job.timeout)
    return Referee(learner, arena)


def play(stage: Stage, job: Job) -> Result:
    """The result's curve holds only the game's own series: the rest is in the logbook.

    Only the two sides' moves count towards the timeout. The comparator is shared between
    learners, so charging for it would make a timeout depend on their order.
    """
    referee, logbook = prepare(stage, job), stage.logbook
    match = referee.match
    logbook.enter(Phase.PLAYING, job.timeout)
    for t in referee.steps():
        left = logbook.left
        stage.enter(Phase.SCORING, job.timeout)
        logbook.record({"round": t, **match.at(t), "minimax": match.rules.minimax(t)})
        logbook.enter(Phase.PLAYING, job.timeout, left)
    stage.enter(Phase.SCORING, job.timeout)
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
        measures=match.measures,
        curve={name: series.tolist() for name, series in match.rules.curves(match).items()},
        trace=_trace(match, job.save_rounds).encode() if match.is_data or job.save_rounds else None,
    )


def _trace(match: Match, whole: bool) -> Trace:
    count = match.played if whole else min(match.played, _SAMPLED_ROUNDS)
    sampled = np.linspace(0, match.played - 1, count).round().astype(int)
    return Trace(match.losses, sampled, match.actions[sampled], match.names, match.dates)
