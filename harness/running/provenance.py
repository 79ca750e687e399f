"""What is needed to repeat a run and to cite it."""

import os
import platform
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from harness.running.schedule import Schedule

_PACKAGES = ("regret-harness", "numba", "numpy", "scipy")


def provenance_of(schedule: Schedule) -> dict[str, Any]:
    specs, known = schedule.specs(), schedule.registry
    plugins = {known.origins[s]: known.packaging[s].version for s in specs if s in known.origins}
    entrants = {"learner": schedule.learners, "adversary": schedule.adversaries}
    identities = {
        f"the {noun} {entrant.label!r}": schedule.describe(entrant.configured).identity
        for noun in entrants
        for entrant in entrants[noun]
    }
    return {
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "config_name": schedule.config.path.name,
        "config": schedule.config.text,
        "versions": {"python": platform.python_version()}
        | {package: version(package) for package in _PACKAGES}
        | {package: number for package, number in plugins.items() if number},
        "identities": identities | {"the game": schedule.describe(schedule.game).identity},
        "machine": {"platform": platform.platform(), "cores": os.cpu_count()},
        "origins": {spec.name: schedule.registry.origins.get(spec, "") for spec in specs},
        "citations": {spec.name: asdict(spec.citation) for spec in specs if spec.citation},
    }
