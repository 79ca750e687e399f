"""What is being checked, and the matches that it is checked in."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from harness import registry, sparring
from harness.arena import Arena, against_adversary, against_table, game_against, kind_of
from harness.building import build_learner, call_adversary
from harness.choices import Choice, Configured, Resolver
from harness.compiled import Matrix
from harness.errors import DataUnavailable, InputError, MatchError, Skip, unknown
from harness.match import Match
from harness.referee import Referee
from harness.specs import Params, Spec
from harness.tables import Table, as_table

SEED = 1
_HARD_SIZES = ((2, 1), (3, 2), (2, 300), (7, 100))  # dimension and horizon
_SAMPLE_SIZES = ((2, 1), (3, 70))
_SAMPLED_ADVERSARIES = 3
_REFUSALS = (InputError, Skip, DataUnavailable)


class Bout(NamedTuple):
    """One match of a check. `title` tells the reader how to repeat it."""

    title: str
    learner: Configured
    arena: Arena

    def play(self) -> Match:
        try:
            return Referee(self.learner, self.arena).finish()
        except MatchError as error:
            raise type(error)(f"{error}\n  in {self.title}") from error.__cause__

    def on(self, rounds: Matrix, title: str) -> "Bout":
        """The same learner on these rounds. InputError if the game forbids them."""
        arena = against_table(self.arena.game, Table(rounds), None, self.arena.seed)
        return Bout(f"{self.title}, {title}", self.learner, arena)


@dataclass(frozen=True)
class Subject:
    noun: str
    choice: Choice
    game: str
    settings: Params

    @property
    def name(self) -> str:
        return self.choice.name if isinstance(self.choice.name, str) else self.choice.name.name

    @property
    def resolver(self) -> Resolver:
        return Resolver(registry.default(), self.game)

    @property
    def configured(self) -> Configured:
        found: Configured = getattr(self.resolver, self.noun)(self.choice)
        return found

    def hard_bouts(self) -> Iterator[Bout]:
        """Against every adversary of the game, and on extreme versions of their rounds."""
        yield from self._bouts(_HARD_SIZES)
        if self.noun == "learner":
            for bout in self.samples[-_SAMPLED_ADVERSARIES:]:
                yield from _extremes(bout)

    @cached_property
    def samples(self) -> list[Bout]:
        """A few short bouts, against adversaries of each sort."""
        chosen: list[Bout] = []
        for size in _SAMPLE_SIZES:
            bouts = self._bouts([size], insist=not chosen and size == _SAMPLE_SIZES[-1])
            spread = np.linspace(0, len(bouts) - 1, min(len(bouts), _SAMPLED_ADVERSARIES))
            chosen += [bouts[round(index)] for index in spread]
        return chosen

    def _bouts(self, sizes: Sequence[tuple[int, int]], insist: bool = True) -> list[Bout]:
        """Those that nobody declines. It is an error if that leaves none."""
        bouts: dict[str, Bout] = {}
        refusal: Exception = InputError(f"the {self.game} game has no opponent for it")
        for dimension, horizon in sizes:
            for opponent in self._adversaries(dimension):
                try:
                    bout = self._bout(opponent, horizon)
                    bouts[bout.title] = bout
                except _REFUSALS as error:
                    refusal = error
        if insist and not bouts:
            raise InputError(f"{self.noun} {self.name!r} could play no match: {refusal}")
        return list(bouts.values())

    def _adversaries(self, dimension: int) -> list[Choice]:
        if self.noun == "learner":
            return [sparring.sized(spec, dimension) for spec in sparring.adversaries(self.resolver)]
        resizable = "dimension" in self.configured.params
        size = {"dimension": dimension} if resizable else {}
        return [self.choice, replace(self.choice, params={**size, **self.choice.params})]

    def _bout(self, opponent: Choice, horizon: int) -> Bout:
        resolver = self.resolver
        adversary = resolver.adversary(opponent)
        game = game_against(resolver, self.settings, adversary)
        params = "".join(f", {name}={value!r}" for name, value in opponent.params.items())
        title = f"adversary({adversary.name!r}{params}), horizon={horizon}, seed={SEED}"
        if kind_of(adversary) == "data":
            horizon = min(horizon, against_adversary(game, adversary, None, SEED).horizon)
        if self.noun == "adversary":
            _check_rounds(game, adversary, horizon, title)
        arena = against_adversary(game, adversary, horizon, SEED)
        arena.open()
        *others, last = [self.configured] if self.noun == "learner" else sparring.learners(resolver)
        for learner in others:
            with suppress(*_REFUSALS):
                return _built(Bout(f"{title}, against {learner.name!r}", learner, arena))
        return _built(Bout(title, last, arena))


def _built(bout: Bout) -> Bout:
    build_learner(bout.learner, bout.arena.rules, bout.arena.horizon, SEED)
    return bout


def _check_rounds(game: Configured, adversary: Configured, horizon: int, title: str) -> None:
    """An adversary may decline a size, but what it does return must be possible."""
    if kind_of(adversary) != "adaptive":
        rounds = call_adversary(adversary, game, horizon, SEED, None)
        try:
            against_table(game, as_table(rounds, copy=False), horizon, SEED)
        except InputError as error:
            raise MatchError(f"{error}\n  in {title}") from None


def _extremes(bout: Bout) -> Iterator[Bout]:
    """Whichever of these the game allows."""
    rounds = np.array(bout.play().rounds)
    if len(rounds) < bout.arena.horizon:
        return
    versions = {
        "with its first round repeated": np.tile(rounds[0], (len(rounds), 1)),
        "with every number 1": np.ones_like(rounds),
        "with every number 0": np.zeros_like(rounds),
        "scaled by 1e-300": rounds * 1e-300,
        "scaled by 1e300": np.clip(rounds, -1e6, 1e6) * 1e300,
    }
    for title, version in versions.items():
        try:
            extreme = _built(bout.on(version, title))
        except _REFUSALS:
            continue
        yield extreme


def subjects_named(
    choice: Choice, game: str | None, noun: str | None, settings: Params
) -> list[Subject]:
    """Without a `game`, a name is checked where it was declared, not where reductions take it."""
    known = registry.default()
    games = [known.game(game).name] if game else list(known.games)
    nouns = [noun] if noun else ["learner", "adversary"]
    if isinstance(spec := choice.name, Spec):
        places = [(spec.noun, home) for home in spec.games if home in games]
    else:
        found: dict[tuple[str, str], Any] = {
            (kind, home): known.names(kind, home).get(spec) for kind in nouns for home in games
        }
        places = [p for p, f in found.items() if f and (game or not getattr(f, "reductions", ()))]
    if not places:
        names = {name for kind in nouns for home in games for name in known.names(kind, home)}
        raise known.with_problems(unknown(" or ".join(nouns), str(spec), names))
    return _accepting([Subject(kind, choice, home, settings) for kind, home in places])


def _accepting(subjects: list[Subject]) -> list[Subject]:
    """Of those that share a name, the ones that have these parameters and settings."""
    kept, errors = [], []
    for subject in sorted(subjects, key=lambda subject: subject.game != "portfolio"):
        try:
            subject.resolver.settings(subject.settings)
            getattr(subject.resolver, subject.noun)(subject.choice)
        except InputError as error:
            errors.append(error)
        else:
            kept.append(subject)
    if not kept:
        raise errors[0]
    return kept
