import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import harness
from harness.compiled.kernels import interpreted
from harness.numerics.counts import CountWalk, layer_size
from support import returns_with_zeros

VALUES = [(2, 2, 0.916290732), (2, 10, 1.539061730), (2, 1000, 3.696431191), (3, 100, 4.729244153)]


@pytest.mark.parametrize(("dimension", "total"), [(2, 5), (3, 4), (5, 3)])
def test_every_order_of_wins_reaches_the_rank_that_the_runs_give(dimension, total):
    with interpreted():
        walk, listed = CountWalk(dimension, total), []
        length = walk.first_run(total)
        while length:
            assert walk.rank == len(listed)
            others = [walk.count(i) for i in range(2, dimension)]
            listed += [(j, length - 1 - j, *others) for j in range(length)]
            length = walk.next_run()
        assert len(set(listed)) == len(listed) == layer_size(dimension, total)
        for winners in itertools.product(range(dimension), repeat=total):
            walk = CountWalk(dimension, total)
            for winner in winners:
                walk.add_win(winner)
            assert listed[walk.rank] == tuple(np.bincount(winners, minlength=dimension))


@pytest.mark.parametrize(("dimension", "horizon", "value"), VALUES)
@pytest.mark.parametrize("race", ["single", "kelly", "kt-ratio", "minimax"])
def test_the_learner_has_the_minimax_regret_on_every_race(race, dimension, horizon, value):
    match = harness.play("minimax", harness.adversary(race, dimension=dimension), horizon=horizon)
    assert match.regret == pytest.approx(value, abs=2e-9)
    assert match.bound == pytest.approx(value, abs=2e-9)


@given(st.integers(0, 1000), st.integers(1, 12), st.integers(2, 6))
def test_the_learner_has_no_more_on_other_returns(seed, horizon, dimension):
    match = harness.play("minimax", returns_with_zeros(seed, horizon, dimension))
    assert match.regret <= match.minimax + 1e-10
    assert match.bound == pytest.approx(match.minimax, abs=1e-10)


@pytest.mark.parametrize(("dimension", "horizon", "value"), VALUES)
@pytest.mark.parametrize("learner", ["crp", "eg", "ons", "soft-bayes", "pae-dons"])
def test_the_adversary_forces_the_minimax_regret(learner, dimension, horizon, value):
    adversary = harness.adversary("minimax", dimension=dimension)
    assert harness.play(learner, adversary, horizon=horizon).regret >= value - 2e-9


@pytest.mark.parametrize(("dimension", "horizon"), [(2, 100_000), (5, 1000), (500, 10_000)])
def test_both_are_skipped_where_the_table_would_explode(dimension, horizon):
    with pytest.raises(harness.Skip, match="past the limit"):
        harness.start("minimax", dimension, horizon)
    with pytest.raises(harness.Skip, match="past the limit"):
        harness.play("crp", harness.adversary("minimax", dimension=dimension), horizon=horizon)
