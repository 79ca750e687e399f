import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar
from scipy.special import gammaln, logsumexp

import harness
from game_checks import (
    assert_same_interpreted_and_live,
    assert_within_bound,
    made_up_adversaries,
    run_example,
)
from harness import adversary, learner
from harness.games.betting.boundary import boundary

ONE_SIDED = learner("skeptic", two_sided=False)
LEARNERS = [
    "fixed-fraction",
    learner("fixed-fraction", eta=-0.9),
    "skeptic",
    ONE_SIDED,
    "kt",
    "pae",
    learner("adamix", base="skeptic"),
]
COINS = st.lists(st.sampled_from([-1.0, 1.0]) | st.floats(-1, 1), min_size=1, max_size=60)


def play(choice, against, **options):
    return harness.play(choice, against, game="betting", **options)


@given(COINS)
def test_the_best_fraction_is_certified(coins):
    match = play("kt", coins)
    assert match.actions.shape == match.outcomes.shape == (len(coins), 1)

    def loss(fraction):
        return -np.log1p(fraction * np.array(coins)).sum()

    searched = minimize_scalar(loss, bounds=(-1, 1), options={"xatol": 1e-10}).fun
    assert match.best.loss == pytest.approx(loss(match.best.action[0]), abs=1e-11)
    assert match.best.loss - match.gap <= searched + 1e-12
    assert match.gap <= 1e-9


def test_interval_regret_uses_each_intervals_own_fraction():
    coins = [1, 1, 1, -1, -1, -1, -1]
    match = play(learner("fixed-fraction", eta=0), coins)
    assert match.adaptive_regret == pytest.approx(4 * math.log(2))


@pytest.mark.parametrize("opponent", made_up_adversaries("betting"))
def test_kts_wealth_is_its_closed_form(opponent):
    match = play("kt", opponent, horizon=5000)
    t, s = np.arange(1, 5001), match.outcomes.cumsum()
    log_wealth = t * math.log(2) + gammaln((t + 1 + s) / 2) + gammaln((t + 1 - s) / 2)
    log_wealth -= math.log(math.pi) + gammaln(t + 1)
    np.testing.assert_allclose(-match.losses.cumsum(), log_wealth, atol=1e-10)
    assert match.bound == pytest.approx(match.regret, abs=1e-10)


def test_kts_bound_keeps_its_digits_over_millions_of_rounds():
    match = play("kt", np.tile([1.0, -1.0], 1_000_000))
    assert match.bound == pytest.approx(match.regret, abs=1e-12)


def test_the_skeptics_capital_is_the_sum_of_its_accounts():
    # The accounts on heads underflow in the first part, and win in the end.
    coins = np.concatenate([np.full(2000, -1.0), np.full(8000, 0.9)])
    i = np.arange(1, 61)
    shares, fractions = 1 / (i * (i + 1)), 1.5 ** (1 - i) / 2
    for choice, signs in [(ONE_SIDED, [1]), ("skeptic", [1, -1])]:
        accounts = np.log1p(np.outer(coins, np.append(np.outer(signs, fractions), 0))).cumsum(0)
        masses = np.append(np.tile(shares, len(signs)) / len(signs), 1 - shares.sum())
        expected = logsumexp(accounts, b=masses, axis=1)
        np.testing.assert_allclose(-play(choice, coins).losses.cumsum(), expected, atol=1e-8)


@pytest.mark.parametrize("choice", LEARNERS, ids=str)
def test_bounds_hold_against_every_adversary(choice):
    for against in [*made_up_adversaries("betting"), adversary("biased", mean=-1)]:
        for horizon in (1, 3000):
            assert_within_bound(play(choice, against, horizon=horizon))


@given(COINS)
def test_bounds_hold_on_any_coins(coins):
    for choice in LEARNERS:
        assert_within_bound(play(choice, coins))


@pytest.mark.parametrize("choice", LEARNERS, ids=str)
def test_interpreted_and_live_play_agree(choice):
    coins = np.random.default_rng(0).uniform(-1.5, 2, (15, 1)).clip(-1, 1)
    assert_same_interpreted_and_live(choice, coins, "betting")


def test_the_boundarys_values():
    values = boundary(np.array([1e2, 1e4, 1e6]), delta=0.05)
    assert values == pytest.approx([36.00, 386.07, 4059.57], abs=0.005)


def test_curves():
    coins = np.random.default_rng(0).uniform(-1, 1, 500)
    match = play("skeptic", coins, delta=0.01)
    curves, last = match.rules.curves(match), match.checkpoints - 1
    np.testing.assert_allclose(curves["sum"], coins.cumsum()[last])
    np.testing.assert_allclose(curves["variance"], (coins**2).cumsum()[last])
    growth = 1 + match.actions[:, 0] * coins
    np.testing.assert_allclose(np.exp(curves["log_capital"]), growth.cumprod()[last])
    assert (curves["boundary"] > boundary(curves["variance"], 0.05)).all()
    assert match.measures["p_value"] == pytest.approx(1 / max(1, growth.cumprod().max()))


@pytest.mark.parametrize("mean", [0.05, -0.05])
def test_the_skeptic_gets_rich_where_the_law_of_large_numbers_fails(mean):
    match = play("skeptic", adversary("biased", mean=mean), horizon=100_000)
    assert match.measures["log_capital"] > 0.7 * 100_000 * mean**2 / 2


def test_coins_that_keep_the_skeptic_poor_stay_just_under_the_boundary():
    match = play(ONE_SIDED, adversary("climber", cap=20), horizon=100_000)
    assert match.measures["max_log_capital"] <= math.log(20) + 1e-9
    curves = match.rules.curves(match)
    assert (curves["sum"] <= curves["boundary"]).all()
    assert curves["sum"][-1] > 0.9 * curves["boundary"][-1]


def test_a_fair_coin_rarely_makes_the_skeptic_rich():
    matches = [play("skeptic", "fair", horizon=500, seed=seed) for seed in range(200)]
    assert 0 < np.mean([match.measures["p_value"] <= 0.2 for match in matches]) <= 0.2


def test_staking_everything_and_losing_is_ruin():
    match = play(learner("fixed-fraction", eta=1), [1, -1, 1])
    assert (match.played, match.regret, match.bound) == (2, math.inf, None)
    assert match.rules.curves(match)["log_capital"].tolist() == [math.log(2), -math.inf]
    assert play(learner("fixed-fraction", eta=-1), "climber", horizon=9).played == 1


@pytest.mark.parametrize(
    ("coins", "message"),
    [
        ([1, 2], r"round 2: .* 2.0, but a coin must lie in \[-1, 1\]"),
        ([[1, 1]], "one coin a round"),
    ],
)
def test_bad_coins(coins, message):
    with pytest.raises(harness.InputError, match=message):
        play("kt", coins)


def test_a_file_of_coins(tmp_path):
    path = tmp_path / "coins.csv"
    path.write_text("coin,heads,stake\n1,1,0.5\n-0.5,0,30\n")
    assert play("kt", adversary("file", path=path, column="coin")).outcomes.tolist() == [
        [1],
        [-0.5],
    ]
    with pytest.warns(UserWarning, match="tails is -1"):
        play("kt", adversary("file", path=path, column="heads"))
    with pytest.raises(harness.InputError, match=r"coins.csv, row 3: column 'stake' is 30.0"):
        play("kt", adversary("file", path=path, column="stake"))
    with pytest.raises(harness.InputError, match="3 columns of numbers"):
        play("kt", adversary("file", path=path))


def test_the_example(tmp_path):
    assert run_example("betting", tmp_path, horizons=[500], seeds=1).height == 5 * 3
