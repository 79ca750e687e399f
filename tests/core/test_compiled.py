"""The compiled tier, as a plugin's author meets it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import harness
from harness.compiled import CompiledLearner, Vector, kernel


class Dice(CompiledLearner):
    rng: np.random.Generator

    def __init__(self, rng):
        self.rng = rng

    @kernel
    def predict(self, context, out):
        out[0] = self.rng.random()
        out[1] = 1 - out[0]

    @kernel
    def update(self, context, outcome):
        if outcome[0] > 100:
            raise ArithmeticError("too rich")


DICE = harness.Learner.from_class(Dice, name="dice")


def test_kernels_draw_numpys_own_stream():
    stream = np.random.default_rng(np.random.SeedSequence(7, spawn_key=(1,)))
    actions = harness.play(DICE, np.ones((5, 2)), seed=7).actions
    assert np.array_equal(actions[:, 0], stream.random(5))


def test_a_kernels_exception_passes_through_nested_mixtures():
    nested = harness.learner("pae", base=harness.learner("adamix", base=DICE))
    with pytest.raises(harness.MatchError, match="round 2: ArithmeticError: too rich"):
        harness.play(nested, [[1, 1], [101, 1], [1, 1]])


def test_a_kernel_cannot_write_to_the_outcome():
    class Vandal(Dice):
        @kernel
        def update(self, context, outcome):
            outcome[0] = 0.0

    with pytest.raises(Exception, match="readonly"):
        harness.play(harness.Learner.from_class(Vandal, name="vandal"), np.ones((2, 2)))


@pytest.mark.parametrize(
    ("fields", "message"),
    [({}, "did not set the field 'weights'"), ({"weights": np.ones((2, 2))}, r"shape \(2, 2\)")],
)
def test_a_field_that_does_not_fit_is_named(fields, message):
    class Careless(Dice):
        weights: Vector

        def __init__(self, rng):
            vars(self).update(fields, rng=rng)

    with pytest.raises(Exception, match=message):
        harness.play(harness.Learner.from_class(Careless, name="careless"), np.ones((2, 2)))


def test_the_documented_example_runs():
    page = (Path(__file__).parents[2] / "docs/compiled.md").read_text()
    code = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    assert 0 < float(subprocess.check_output([sys.executable, "-c", code])) < 100


LEARNER = """
import numba.core.event
import harness
from harness.compiled import CompiledLearner, kernel
from tilt import tilt

class Tilted(CompiledLearner):
    @kernel
    def predict(self, context, out):
        out[0], out[1] = tilt(), 1 - tilt()

with numba.core.event.install_recorder("numba:compile") as compiles:
    match = harness.play(harness.Learner.from_class(Tilted, name="tilted"), [[1, 1]])
print(match.actions[0, 0], len(compiles.buffer))
"""
HELPER = (
    "from harness.compiled import kernel\nfrom rate import RATE\n@kernel\ndef tilt(): return RATE"
)


def test_a_second_process_compiles_nothing_until_a_helper_changes(tmp_path):
    def run():
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        printed = subprocess.check_output([sys.executable, tmp_path / "mine.py"], env=environment)
        weight, compiles = printed.split()
        return float(weight), int(compiles) > 0

    for name, source in {"mine": LEARNER, "tilt": HELPER, "rate": "RATE = 0.25"}.items():
        (tmp_path / f"{name}.py").write_text(source)
    assert [run(), run()] == [(0.25, True), (0.25, False)]
    (tmp_path / "rate.py").write_text("RATE = 0.75")
    assert run() == (0.75, True)
