"""Runs the asv suite: python benchmarks/regressions.py TASK [options of `asv run`]

check            each benchmark once; fails on a changed regret
record           accepts the regrets that `check` would find
compare OLD NEW  two commits; fails on a slowdown or a changed regret
history RANGE    many commits, such as HEAD~5..HEAD, and the dashboard
"""

import itertools
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TRACKED = ROOT / "benchmarks/tracked.json"
# Timings of one commit vary by tens of percent, and regrets only by rounding.
SLOWDOWN, REGRET_TOLERANCE = 1.5, 1e-6


def asv(*arguments, config=ROOT / "asv.conf.json"):
    return subprocess.call(
        [sys.executable, "-m", "asv", *arguments, f"--config={config}"], cwd=ROOT
    )


def commit(name):
    command = ["git", "rev-parse", "--verify", f"{name}^{{commit}}"]
    return subprocess.check_output(command, cwd=ROOT, text=True).strip()


def measure(*options):
    """Each benchmark's value by name and parameters: None if it failed, NaN if it was skipped."""
    with tempfile.TemporaryDirectory() as results, tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "asv.conf.json")
        settings = json.loads((ROOT / "asv.conf.json").read_text()) | {"results_dir": results}
        places = {key: str(ROOT / settings[key]) for key in ("repo", "benchmark_dir", "env_dir")}
        config.write_text(json.dumps(settings | places))
        asv("run", "--show-stderr", *options, config=config)
        files = [path for path in Path(results).glob("*/*.json") if path.name != "machine.json"]
        if not files:
            sys.exit("asv gave no results")
        return values_in(json.loads(files[0].read_text()))


def values_in(document):
    values = {}
    for name, row in document["results"].items():
        columns = dict(zip(document["result_columns"], row, strict=False))
        points = list(itertools.product(*columns.get("params") or ()))
        for point, value in zip(points, columns["result"] or [None] * len(points), strict=True):
            values[f"{name}({', '.join(point)})".replace("'", "")] = value
    return values


def problems(old, new):
    """Failures, and changes for the worse among the benchmarks that both have."""
    for name, value in new.items():
        before = old.get(name)
        if value is None:
            yield f"{name} failed"
        elif before is None or math.isnan(before):
            continue
        elif ".track_" in name:
            if not math.isclose(value, before, rel_tol=REGRET_TOLERANCE, abs_tol=REGRET_TOLERANCE):
                yield f"{name} changed from {before!r} to {value!r}"
        elif value > SLOWDOWN * before:
            yield f"{name} grew {value / before:.2f} times, from {before:.3g} to {value:.3g}"


def quick(*options):
    here = "--quick", "--python=same", f"--set-commit-hash={commit('HEAD')}"
    return measure(*here, *options)


def check(*options):
    return list(problems(json.loads(TRACKED.read_text()), quick(*options)))


def record():
    values = quick("--bench=track_")
    kept = {
        name: value for name, value in values.items() if value is not None and not math.isnan(value)
    }
    TRACKED.write_text(json.dumps(kept, indent=0, sort_keys=True) + "\n")
    return list(problems({}, values))


def compare(old, new, *options):
    return list(problems(*(measure(f"{commit(name)}^!", *options) for name in (old, new))))


def history(commits, *options):
    failed = asv("run", commits, "--skip-existing-successful", *options) | asv("publish")
    print("Open the dashboard with: asv preview")
    return ["some benchmarks failed"] if failed else []


if __name__ == "__main__":
    tasks = {task.__name__: task for task in (check, record, compare, history)}
    if len(sys.argv) < 2 or sys.argv[1] not in tasks:
        sys.exit(__doc__)
    asv("machine", "--yes")
    found = tasks[sys.argv[1]](*sys.argv[2:])
    print(*found or ["No regression."], sep="\n")
    sys.exit(bool(found))
