"""From a config to its matches. Every bad input is found here, before any match starts."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from harness import registry
from harness.arena import against_adversary, game_against, kind_of
from harness.building import build_learner, build_rules, call_adversary, is_compiled, names_rng
from harness.choices import Choice, Configured, Resolver, at
from harness.compiled import Rules
from harness.errors import InputError, Skip, describe
from harness.limits import MAX_MATCHES, check_size
from harness.parameters import check_names
from harness.running.config import OPTION_NAMES, Config
from harness.running.entrants import Entrant, expand
from harness.running.identity import digest, identity, match_seed, to_json
from harness.running.records import Fixture, Job, Result
from harness.specs import Spec
from harness.tables import as_table


class Scheduled(NamedTuple):
    """`work` is the job to play, or the result of a match that cannot be played."""

    fixture: Fixture
    work: Job | Result


@dataclass(frozen=True)
class Venue:
    """An adversary at one horizon. Either `rules` or `verdict` is known."""

    adversary: Entrant
    game: Configured
    horizon: int | None
    rules: Rules | None = None
    data_hash: str | None = None
    verdict: Result | None = None


class Schedule:
    """`matches` are ordered so that those on one sequence are adjacent."""

    def __init__(self, config: Config) -> None:
        self.config, options = config, config.options
        self._plugins = (*registry.session_files(), *options.plugins)
        self._described: dict[Configured, tuple[str, str]] = {}
        with at(str(config.path)):
            self.registry = registry.with_files(self._plugins)
            self._resolver = Resolver(self.registry, options.game, config.path.resolve().parent)
            with at("[tournament]"):
                self._game = self.registry.game(options.game)
                check_names(config.settings, [*OPTION_NAMES, *self._game.signature.defaults], "key")
                self._resolver.settings(config.settings)
            self.learners = expand(config.learners, "learners", self._resolver.learner)
            self.adversaries = expand(config.adversaries, "adversaries", self._resolver.adversary)
            self._check_count()
            venues = [venue for entrant in self.adversaries for venue in self._venues(entrant)]
            self.matches = [match for venue in venues for match in self._matches_at(venue)]

    def specs(self) -> list[Spec]:
        """Of every learner and adversary in use, bases included."""
        entrants = (*self.learners, *self.adversaries)
        return list({spec: None for entrant in entrants for spec in entrant.configured.specs()})

    def _horizons(self, adversary: Entrant) -> list[int | None]:
        if adversary.horizons is None and kind_of(adversary.configured) == "data":
            return [None]
        return [*sorted(set(adversary.horizons or self.config.options.horizons))]

    def _check_count(self) -> None:
        seeds, count = self.config.options.seeds, 0
        random_learners = sum(names_rng(learner.configured) for learner in self.learners)
        for adversary in self.adversaries:
            repeated = len(self.learners) if names_rng(adversary.configured) else random_learners
            count += len(self._horizons(adversary)) * (len(self.learners) + repeated * (seeds - 1))
        if count > MAX_MATCHES:
            raise InputError(f"this makes {count:,} matches, past the limit of {MAX_MATCHES:,}")

    def _venues(self, adversary: Entrant) -> Iterator[Venue]:
        with at(adversary.place):
            game = game_against(self._resolver, self.config.settings, adversary.configured)
            for horizon in self._horizons(adversary):
                venue = Venue(adversary, game, horizon)
                try:
                    yield _inspect(venue)
                except InputError:
                    raise
                except Exception as error:
                    yield replace(venue, verdict=verdict_on(error))

    def _matches_at(self, venue: Venue) -> Iterator[Scheduled]:
        entrants = [(learner, False) for learner in self.learners]
        if venue.data_hash:
            for spec in self._game.hindsight:
                yardstick = Entrant("", spec.name, Choice(spec.name), Configured(spec, {}))
                entrants.append((yardstick, True))
        trials = [_try_out(learner, venue, hindsight) for learner, hindsight in entrants]
        random_adversary = names_rng(venue.adversary.configured)
        for repetition in range(self.config.options.seeds):
            seed = match_seed(self.config.options.seed, venue.adversary.configured, repetition)
            playing = [
                (learner, hindsight, verdict)
                for (learner, hindsight), (random, verdict) in zip(entrants, trials, strict=True)
                if repetition == 0 or random or random_adversary
            ]
            if not playing:
                return
            for learner, hindsight, verdict in playing:
                fixture = self._fixture(learner, venue, seed, repetition, hindsight)
                yield Scheduled(fixture, verdict or self._job(learner, venue, fixture))

    def _params_and_identity(self, configured: Configured) -> tuple[str, str]:
        if configured not in self._described:
            self._described[configured] = to_json(configured.plain_params), identity(configured)
        return self._described[configured]

    def _fixture(
        self, learner: Entrant, venue: Venue, seed: int, repetition: int, hindsight: bool
    ) -> Fixture:
        options, adversary = self.config.options, venue.adversary
        parts = (learner.configured, adversary.configured, venue.game)
        params, identities = zip(*map(self._params_and_identity, parts), strict=True)
        extras = options.adaptive_regret, options.save_rounds
        return Fixture(
            key=digest(identities, venue.data_hash, venue.horizon, seed, extras),
            game=options.game,
            learner=learner.configured.name,
            label=learner.label,
            learner_params=params[0],
            adversary=adversary.configured.name,
            adversary_label=adversary.label,
            adversary_params=params[1],
            settings=params[2],
            dimension=venue.rules.dimension if venue.rules else None,
            horizon=venue.horizon,
            seed=seed,
            repetition=repetition,
            hindsight=hindsight,
            data_hash=venue.data_hash,
        )

    def _job(self, learner: Entrant, venue: Venue, fixture: Fixture) -> Job:
        options = self.config.options
        return Job(
            game=options.game,
            settings=self.config.settings,
            learner=learner.choice,
            adversary=venue.adversary.choice,
            horizon=venue.horizon or 0,
            seed=fixture.seed,
            folder=self.config.path.resolve().parent,
            plugins=self._plugins,
            timeout=options.timeout,
            adaptive_regret=options.adaptive_regret,
            save_rounds=options.save_rounds,
            hindsight=fixture.hindsight,
        )


def verdict_on(error: BaseException) -> Result:
    return Result("skipped" if isinstance(error, Skip) else "failed", describe(error))


def _inspect(venue: Venue) -> Venue:
    """Find the dimension, and check the adversary's parameters and data."""
    adversary, game, horizon = venue.adversary.configured, venue.game, venue.horizon
    if horizon is None or kind_of(adversary) == "data":
        arena = against_adversary(game, adversary, horizon, seed=0)
        data_hash = hashlib.sha256(arena.open()[0].rounds.data).hexdigest()
        return replace(venue, horizon=arena.horizon, rules=arena.rules, data_hash=data_hash)
    if kind_of(adversary) == "adaptive":
        arena = against_adversary(game, adversary, horizon, seed=0)
        if is_compiled(adversary.spec.factory):
            call_adversary(adversary, game, horizon, 0, arena.rules)
        return replace(venue, rules=arena.rules)
    check_size(horizon, adversary.params.get("dimension", 1))
    sample = as_table(call_adversary(adversary, game, min(horizon, 100), 0, None), copy=False)
    dimension = game.spec.factory.dimension_of(sample.shape[1])  # type: ignore[attr-defined]
    return replace(venue, rules=build_rules(game, dimension, horizon))


def _try_out(learner: Entrant, venue: Venue, hindsight: bool) -> tuple[bool, Result | None]:
    """Whether the learner is random here, and the verdict if it cannot play.

    Plain-Python learners are first built in their workers, where they can do no harm.
    """
    random = names_rng(learner.configured)
    if not venue.rules or not venue.horizon:
        return random, venue.verdict
    if hindsight or not all(is_compiled(spec.factory) for spec in learner.configured.specs()):
        return random, None
    try:
        with at(f"{learner.place}, against {venue.adversary.label}"):
            built = build_learner(learner.configured, venue.rules, venue.horizon, seed=0)
    except InputError:
        raise
    except Exception as error:
        return False, verdict_on(error)
    return random and built.is_random(), None
