"""Finds plugins, through entry points and by path, and looks up what they declare."""

import hashlib
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import pluggy

from harness import hooks, sources
from harness.errors import InputError, describe, unknown
from harness.specs import Adversary, Game, Learner, Reduction, Spec

_HOOKS = {"harness_games": Game, "harness_learners": Learner, "harness_adversaries": Adversary}
_OWN_DISTRIBUTION = "regret-harness"


class Route(NamedTuple):
    """How a name plays a game: a learner, inside reductions listed from the innermost out."""

    learner: Learner
    reductions: tuple[Reduction, ...] = ()


class Registry:
    """`problems` lists what could not be loaded; everything else still is."""

    def __init__(self) -> None:
        self.games: dict[str, Game] = {}
        self.problems: list[str] = []
        self.origins: dict[Spec, str] = {}
        self._named: dict[tuple[str, str], dict[str, Any]] = {}
        self._reductions: list[Reduction] = []

    def add_plugin(self, plugin: object, origin: str) -> None:
        """Register all that a plugin declares. If a hook raises, nothing of it is registered."""
        manager = pluggy.PluginManager(hooks.PROJECT)
        manager.add_hookspecs(hooks)
        manager.register(plugin, origin)
        manager.check_pending()
        declared: list[Any] = []
        for hook, kind in _HOOKS.items():
            for spec in (spec for specs in getattr(manager.hook, hook)() for spec in specs):
                if not isinstance(spec, kind):
                    raise TypeError(f"{hook} must return a list of harness.{kind.__name__}")
                declared.append(spec)
        for spec in declared:
            self._add(spec, origin)

    def _add(self, spec: Game | Learner | Adversary, origin: str) -> None:
        self.origins[spec] = origin
        if isinstance(spec, Reduction):
            self._reductions.append(spec)
            return
        tables: list[dict[str, Any]] = (
            [self.games]
            if isinstance(spec, Game)
            else [self._named.setdefault((spec.noun, game), {}) for game in spec.games]
        )
        for table in tables:
            if (first := table.setdefault(spec.name, spec)) is not spec:
                owner = self.origins[first]
                self.problems.append(f"{origin}: the {spec.noun} {spec.name!r} is taken by {owner}")

    def game(self, name: str) -> Game:
        if name not in self.games:
            raise unknown("game", name, self.games)
        return self.games[name]

    def learners(self, game: str, visited: tuple[str, ...] = ()) -> dict[str, Route]:
        """The game's own learners, and those that reductions bring to it."""
        own = self._named.get(("learner", game), {})
        routes = {name: Route(learner) for name, learner in own.items()}
        for reduction in self._reductions:
            if game in reduction.games and reduction.source not in visited:
                for name, inner in self.learners(reduction.source, (*visited, game)).items():
                    if name in (reduction.only or (name,)):
                        routes.setdefault(
                            name, Route(inner.learner, (*inner.reductions, reduction))
                        )
        return routes

    def adversaries(self, game: str) -> dict[str, Adversary]:
        return self._named.get(("adversary", game), {})

    def find(self, noun: str, name: str, game: str) -> Any:
        """A learner's Route or an Adversary."""
        known = self.names(noun, game)
        if name in known:
            return known[name]
        if elsewhere := [other for other in self.games if name in self.names(noun, other)]:
            games = ", ".join(elsewhere)
            raise InputError(f"the {noun} {name!r} does not play the {game} game, only: {games}")
        error = unknown(noun, name, known)
        raise InputError("\n".join([str(error), *(f"Not loaded: {p}" for p in self.problems)]))

    def names(self, noun: str, game: str) -> dict[str, Any]:
        return self.learners(game) if noun == "learner" else self.adversaries(game)


_session_files: list[Path] = []


def load_plugin(path: str | Path) -> None:
    """Make a plugin file's names available to `play`, `start` and tournaments in this process."""
    path = Path(path).resolve()
    with_files([path])
    if path not in _session_files:
        _session_files.append(path)
    default.cache_clear()


def session_files() -> list[Path]:
    return list(_session_files)


@cache
def default() -> Registry:
    """The installed plugins, and those given to `load_plugin`."""
    return with_files(_session_files)


def with_files(paths: Iterable[Path]) -> Registry:
    """The installed plugins and these files. A broken file is an error, since it was asked for."""
    registry = Registry()
    for origin, plugin in _installed():
        try:
            if isinstance(plugin, BaseException):
                raise plugin
            registry.add_plugin(plugin, origin)
        except Exception as error:
            registry.problems.append(f"{origin}: {describe(error)}")
    for path in dict.fromkeys(paths):
        if not path.is_file():
            raise InputError(f"the plugin file {path} does not exist")
        known_problems = len(registry.problems)
        try:
            registry.add_plugin(_import_file(path), str(path))
        except Exception as error:
            raise InputError(f"the plugin {path} failed to load: {describe(error)}") from error
        if registry.problems[known_problems:]:
            raise InputError(registry.problems[-1])
    return registry


@cache
def _installed() -> list[tuple[str, object]]:
    """Each entry point's module, or the error from importing it. Ours come first."""
    loaded: list[tuple[str, object]] = []
    for entry in entry_points(group=hooks.PROJECT):
        origin = entry.dist.name if entry.dist else entry.name
        try:
            loaded.append((origin, entry.load()))
        except Exception as error:
            loaded.append((origin, error))
    return sorted(loaded, key=lambda item: (item[0] != _OWN_DISTRIBUTION, item[0]))


def _import_file(path: Path) -> ModuleType:
    """Run the file as it is now. Modules beside it can be imported."""
    name = f"harness_plugin_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    source = path.read_bytes()
    if getattr(sys.modules.get(name), "__source__", None) != source:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))
        sources.forget()
        exec(compile(source, path, "exec"), vars(module))
        vars(module)["__source__"] = source
    return sys.modules[name]
