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
    specs = schedule.specs()
    return {
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "config_name": schedule.config.path.name,
        "config": schedule.config.text,
        "versions": {"python": platform.python_version()} | {p: version(p) for p in _PACKAGES},
        "machine": {"platform": platform.platform(), "cores": os.cpu_count()},
        "origins": {spec.name: schedule.registry.origins.get(spec, "") for spec in specs},
        "citations": {spec.name: asdict(spec.citation) for spec in specs if spec.citation},
    }
