"""FLH over any base, and PAE over BARRONS."""

import numpy as np
import pytest

import harness
from harness import adversary, learner
from support import returns_with_zeros


def actions_from(start, base, returns):
    """Of a base that is told the whole horizon and starts late."""
    live, actions = harness.start(base, returns.shape[1], len(returns)), np.zeros(returns.shape)
    for t in range(start, len(returns)):
        if live.loss < np.inf:
            actions[t] = live.predict()
            live.update(returns[t])
    return actions


@pytest.mark.parametrize("pruned", [False, True])
@pytest.mark.parametrize("base", ["universal", "ftrl", "soft-bayes", "ogd", "barrons", "minimax"])
def test_flh_follows_its_definition(base, pruned):
    returns = returns_with_zeros(3, 40, 3)
    match = harness.play(learner("flh", base=base, pruned=pruned), returns)
    experts = np.array([actions_from(start, base, returns) for start in range(40)])
    starts, weights = np.arange(1, 41), np.zeros(40)
    for t in starts:
        weights[pruned & (starts > 1) & (t > starts + 4 * (starts & -starts))] = 0
        weights *= (1 - 1 / t) / (weights.sum() or 1)
        weights[t - 1] = 1 / t
        assert match.actions[t - 1] == pytest.approx(weights @ experts[:, t - 1], abs=1e-12)
        weights *= experts[:, t - 1] @ returns[t - 1]


def test_flh_keeps_up_with_the_learner_of_every_interval():
    match = harness.play(learner("flh", base="universal"), "flip", horizon=60)
    for start in range(60):
        actions = actions_from(start, "universal", match.outcomes)
        own = -np.log((actions * match.outcomes).sum(axis=1)[start:])
        excess = np.cumsum(match.losses[start:] - own)
        assert np.all(excess <= np.log(np.arange(start + 1, 61)) + 1e-12)


def test_pruned_flh_keeps_few_alive():
    live = harness.start(learner("flh", base="crp", pruned=True), 2, 1100)
    for t in range(1, 1101):
        live.predict()
        assert live.state.alive <= 2 * (np.log2(t) + 1) + 1
        live.update((1, 2))


def test_flh_outlives_a_ruined_base_and_drops_its_bound():
    match = harness.play(learner("flh", base="ogd"), "flip", horizon=100)
    assert (match.ruined, match.bound) == (False, None)


@pytest.mark.parametrize("name", ["kt-ratio", "flip", "dormant"])
def test_pae_mends_barrons_where_its_beta_is_too_large(name):
    base = learner("barrons", eta=1, beta=0.5)
    assert harness.play(base, name, horizon=1000).regret > 200
    assert harness.play(learner("pae", base=base), name, horizon=1000).regret < 100


def test_pae_over_barrons_keeps_up_with_every_dyadic_restart():
    match = harness.play(
        learner("pae", base="barrons"), adversary("flip", dimension=3), horizon=127
    )
    for start in range(1, 128):
        actions = actions_from(start - 1, "barrons", match.outcomes)
        life = slice(start - 1, start - 1 + (start & -start))
        own = -np.log((actions * match.outcomes).sum(axis=1)[life])
        assert (match.losses[life] - own).sum() <= 2 * np.log(life.stop) + 1e-12


@pytest.mark.parametrize(
    ("game", "opponent"),
    [("square-loss", "switching"), ("log-loss", "switching"), ("betting", "biased")],
)
def test_flh_plays_the_other_exp_concave_games(game, opponent):
    match = harness.play("flh", opponent, horizon=300, game=game)
    assert match.regret <= match.bound
