"""Other ways to play a bout, each of which must give the same match."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from harness import sources
from harness.arena import against_adversary, kind_of
from harness.building import build_learner
from harness.choices import Configured
from harness.compiled import Matrix, loop
from harness.compiled.kernels import interpreted
from harness.compiled.machine import Machine
from harness.conformance.subject import Bout
from harness.live import Live
from harness.match import Match
from harness.referee import Referee

Pause = Callable[[int, Machine[loop.Contest]], Machine[loop.Contest]]


def afresh(bout: Bout) -> Bout:
    """With the adversary's rounds generated again."""
    arena = bout.arena
    if not arena.adversary:
        return bout
    again = against_adversary(arena.game, arena.adversary, arena.horizon, arena.seed)
    return bout._replace(arena=again)


def record(match: Match) -> Matrix:
    """Each round, and then its action."""
    return np.hstack([match.rounds, match.actions])


def round_by_round(bout: Bout, pause: Pause) -> Matrix:
    """The `record`, when after each round `pause` gives the machine that plays on."""
    arena = bout.arena
    sequence, adversary = arena.open()
    learner = build_learner(bout.learner, arena.rules, arena.horizon, arena.seed)
    machine = Machine(loop.Contest(arena.rules, learner, adversary))
    rounds, losses = np.asarray(sequence.rounds), np.empty(arena.horizon)
    actions = np.full((arena.horizon, arena.rules.action_size), np.nan)
    for t in range(1, arena.horizon + 1):
        if machine.entry("run")(rounds, adversary is not None, actions, losses, t) != loop.OK:
            break
        machine = pause(t, machine)
    return np.hstack([rounds[:t], actions[:t]])


def interleaving(bout: Bout) -> Pause:
    """A pause in which another match of the same pair plays a round."""
    other = Referee(bout.learner, bout.arena).steps(list(range(1, bout.arena.horizon + 1)))

    def pause(t: int, machine: Machine[loop.Contest]) -> Machine[loop.Contest]:
        next(other, None)
        return machine

    return pause


def live(bout: Bout, match: Match) -> Matrix:
    """The `record` of a live learner, which is also asked for one action past the horizon."""
    learner, actions = Live(bout.learner, match.rules, match.horizon, match.seed), []
    for context, outcome in zip(match.contexts, match.outcomes, strict=True):
        actions.append(learner.predict(context))
        learner.update(outcome)
    if not match.ruined:
        learner.predict(match.contexts[-1])
    return np.hstack([match.rounds, actions])


def learner_in_python(bout: Bout, rounds: Matrix, ruined: bool = False) -> Matrix:
    """Its actions on these rounds, with no compiled code."""
    arena, shown = bout.arena, bout.arena.rules.context_size
    actions = np.full((len(rounds) + 1, arena.rules.action_size), np.nan)
    with _uncompiled(bout.learner):
        learner = build_learner(bout.learner, arena.rules, arena.horizon, arena.seed)
        for t, row in enumerate(_frozen(rounds)):
            learner.predict(row[:shown], actions[t])
            loss = arena.rules.loss(row[:shown], actions[t], row[shown:])
            if loss == np.inf or (ruined and t + 1 == len(rounds)):
                return actions[: t + 1]
            learner.update(row[:shown], row[shown:])
        learner.predict(row[:shown], actions[-1])
    return actions[:-1]


def adversary_in_python(bout: Bout, adversary: Configured, actions: Matrix) -> Matrix:
    """Its rounds in answer to these actions, with no compiled code."""
    shown = bout.arena.rules.context_size
    with _uncompiled(adversary):
        sequence, player = afresh(bout).arena.open()
        rounds = np.asarray(sequence.rounds)[: len(actions)]
        if player and kind_of(adversary) == "adaptive":
            for row, action in zip(rounds, _frozen(actions), strict=True):
                if shown:
                    player.reveal(row[:shown])
                player.choose(row[:shown], action, row[shown:])
    return rounds


def _frozen(rows: Matrix) -> Matrix:
    rows = np.array(rows)
    rows.flags.writeable = False
    return rows


@contextmanager
def _uncompiled(player: Configured) -> Iterator[None]:
    """Interprets kernels, and also the functions that a plugin gave to Numba itself."""
    from numba.extending import is_jitted

    names = {name for spec in player.specs() for name in sources.own_files(spec.factory.__module__)}
    spaces = [vars(sys.modules[name]) for name in names if name in sys.modules]
    jitted = [(space, k, v) for space in spaces for k, v in space.items() if is_jitted(v)]
    try:
        for space, name, function in jitted:
            space[name] = function.py_func
        with interpreted(), np.errstate(all="ignore"):
            yield
    finally:
        for space, name, function in jitted:
            space[name] = function
