"""Tries adversaries and learners out before any match, in workers, where they can do no harm."""

import pickle
from collections.abc import Sequence
from typing import NamedTuple

from harness import limits
from harness.arena import kind_of
from harness.building import build_learner, build_rules, call_adversary, is_compiled, names_rng
from harness.choices import Configured, at
from harness.errors import InputError
from harness.running.identity import hash_of_rounds
from harness.running.logbook import Phase
from harness.running.records import Job, Result, verdict_on
from harness.running.stage import Stage
from harness.running.worker import Unfinished, Worker
from harness.tables import as_table

_SAMPLE_ROUNDS = 100


class Survey(NamedTuple):
    """What an adversary turned out to be. With a `verdict`, nobody can play it."""

    horizon: int | None
    dimension: int | None = None
    data_hash: str | None = None
    verdict: Result | None = None


class Trial(NamedTuple):
    """Whether a learner is random against an adversary, and the verdict if it cannot play."""

    random: bool = True
    verdict: Result | None = None


class Audition(NamedTuple):
    place: str
    job: Job
    dimension: int


def survey(worker: Worker, placed: tuple[str, Job]) -> Survey | InputError:
    """Bad input is returned, so that the caller can report the same one whichever comes first."""
    place, job = placed
    try:
        return worker.call(_survey, job)
    except InputError as error:
        return InputError(f"{place}: {error}")
    except Unfinished as unfinished:
        verdict = unfinished.verdict
        if unfinished.fatal:
            verdict.reason = f"adversary {job.adversary.name!r}: {verdict.reason}"
        return Survey(job.horizon or None, verdict=verdict)


def try_out(worker: Worker, auditions: Sequence[Audition]) -> list[Trial] | InputError:
    """One learner against each adversary. If it hangs or crashes, its matches will tell."""
    try:
        return worker.call(_try_out, auditions)
    except InputError as error:
        return error
    except Unfinished:
        return [Trial()] * len(auditions)


def pickled_rounds(stage: Stage, job: Job) -> bytes:
    stage.discount_compiling()
    return pickle.dumps(stage.arena(job).open()[0].rounds)


def _survey(stage: Stage, job: Job) -> Survey:
    game, adversary = stage.opposition(job)
    stage.discount_compiling()
    if kind_of(adversary) == "sequence":
        stage.enter(Phase.BUILDING, job.timeout)
        columns = _columns(game, adversary, job)
        dimension = game.spec.factory.dimension_of(columns)  # type: ignore[attr-defined]
        return Survey(job.horizon, build_rules(game, dimension, job.horizon).dimension)
    arena = stage.arena(job)
    if arena.fixed:
        return Survey(arena.horizon, arena.rules.dimension, hash_of_rounds(arena))
    call_adversary(adversary, game, job.horizon, job.seed, arena.rules)
    return Survey(job.horizon, arena.rules.dimension)


def _columns(game: Configured, adversary: Configured, job: Job) -> int:
    """From a short sample, unless the parameters make sense only at the full horizon."""
    try:
        rounds = call_adversary(adversary, game, min(job.horizon, _SAMPLE_ROUNDS), job.seed, None)
    except Exception:
        if job.horizon <= _SAMPLE_ROUNDS:
            raise
        rounds = call_adversary(adversary, game, job.horizon, job.seed, None)
    return int(as_table(rounds, copy=False).shape[1])


def _try_out(stage: Stage, auditions: Sequence[Audition]) -> list[Trial]:
    stage.discount_compiling()
    learner, trials = stage.learner(auditions[0].job), []
    for place, job, dimension in auditions:
        rules = build_rules(stage.opposition(job)[0], dimension, job.horizon)
        stage.logbook.enter(Phase.BUILDING, limits.BUILD_SECONDS)
        try:
            with at(place):
                trials.append(Trial(build_learner(learner, rules, job.horizon, 0).is_random()))
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            trials.append(Trial(not may_decline_rng(learner), verdict_on(error)))
    return trials


def may_decline_rng(learner: Configured) -> bool:
    """Whether only building it tells if it is random."""
    return names_rng(learner) and is_compiled(learner.spec.factory)
