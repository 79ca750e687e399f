import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import logsumexp, softmax

import harness
from game_checks import assert_same_interpreted_and_live, assert_within_bound, made_up_adversaries
from harness import learner

# Each learner's regret after 2000 rounds of ftl-killer, switch, and one perfect expert among
# 100 and among 2, from a separate NumPy implementation.
GOLDEN = {
    "ftl": (learner("ftl"), [999.750, 1.000, 0.990, 0.500]),
    "hedge": (learner("hedge"), [13.407, 20.660, 34.426, 13.415]),
    "anytime": (learner("hedge", anytime=True), [18.338, 21.121, 2.433, 1.111]),
    "adahedge": (learner("adahedge"), [18.622, 1.522, 1.572, 0.836]),
    "iprod": (learner("iprod"), [26.565, 91.173, 15.105, 3.605]),
    "grid": (learner("squint", prior="grid"), [15.458, 129.534, 20.292, 3.664]),
    "improper": (learner("squint"), [14.252, 133.914, 24.628, 6.015]),
    "conjugate": (learner("squint", prior="conjugate"), [10.511, 152.239, 19.018, 2.601]),
    "adapt-ml-prod": (learner("adapt-ml-prod"), [17.855, 52.476, 10.960, 1.726]),
    "ml-poly": (learner("ml-poly"), [5.258, 15.980, 0.990, 0.500]),
    "boa": (learner("boa"), [12.223, 140.964, 14.905, 1.560]),
}
LEARNERS = {name: choice for name, (choice, _) in GOLDEN.items()}
BOUNDED = [name for name in LEARNERS if name != "ftl"]
WITH_PRIOR = ["hedge", "anytime", "iprod", "grid", "improper", "conjugate"]
PRIOR = np.array([0.6, 0.3, 0.099, 0.001])

LOSS = st.sampled_from([0.0, 1.0, 5e-324]) | st.floats(0, 1)
TABLES = arrays(float, st.tuples(st.integers(1, 40), st.integers(2, 6)), elements=LOSS)


def play(choice, against, **options):
    return harness.play(choice, against, game="experts", **options)


def with_prior(name, weights):
    return learner(LEARNERS[name].name, **LEARNERS[name].params, weights=weights)


def random_losses(rounds, seed=0):
    """The last of four experts is the best."""
    return np.random.default_rng(seed).random((rounds, 4)) ** [1, 1, 1.3, 2]


def excess(match):
    return match.losses[:, None] - match.outcomes


@pytest.mark.parametrize("name", GOLDEN)
def test_golden_regrets(name):
    choice, expected = GOLDEN[name]
    one_perfect = [np.tile(np.arange(count) > 0, (2000, 1)) for count in (100, 2)]
    regrets = [play(choice, x, horizon=2000).regret for x in ("ftl-killer", "switch", *one_perfect)]
    assert regrets == pytest.approx(expected, abs=5.1e-4)


@pytest.mark.parametrize("name", BOUNDED)
def test_bounds_hold_against_every_adversary(name):
    for opponent in made_up_adversaries("experts"):
        for dimension, horizon in [(2, 1), (3, 7), (2, 20_000), (40, 2000)]:
            against = harness.adversary(opponent, dimension=dimension)
            assert_within_bound(play(LEARNERS[name], against, horizon=horizon))


@given(TABLES)
def test_bounds_hold_on_any_table(losses):
    for name in BOUNDED:
        assert_within_bound(play(LEARNERS[name], losses))


@given(st.floats(-30, 30), st.floats(0, 300), st.sampled_from(made_up_adversaries("experts")))
def test_the_conjugate_bound_holds_for_any_shape(a, b, opponent):
    assert_within_bound(play(learner("squint", prior="conjugate", a=a, b=b), opponent, horizon=300))


def test_declared_bounds_are_the_stated_formulas():
    losses, experts, rounds = random_losses(500), 4, 500
    log_k, log_t = math.log(experts), math.log(rounds + 1)
    c = 3 * log_k + math.log(1 + experts / (2 * math.e) * (1 + log_t))
    formulas = {
        "hedge": lambda v: math.sqrt(rounds * log_k / 2),
        "anytime": lambda v: math.sqrt(rounds * log_k),
        "iprod": lambda v: min(v / 2**i + math.log(6 * experts) * 2**i for i in range(1, 7)),
        "improper": lambda v: (
            math.sqrt(2 * v) * (1 + math.sqrt(2 * math.log((0.5 + log_t) * experts)))
            + 5 * math.log(1 + (1 + 2 * log_t) * experts)
        ),
        "conjugate": lambda v: (
            2 * math.sqrt(v * (0.5 + math.log(math.sqrt(2 * v) * experts / 2)))
            + 5 * math.log(math.sqrt(5) * experts)
        ),
        "adapt-ml-prod": lambda v: c * math.sqrt((1 + v) / log_k) + 2 * c,
        "ml-poly": lambda v: math.sqrt(experts * (1 + log_t) * (1 + v)),
    }
    for name, formula in formulas.items():
        match = play(LEARNERS[name], losses)
        assert match.bound == pytest.approx(formula((excess(match)[:, 3] ** 2).sum())), name


@pytest.mark.parametrize("name", LEARNERS)
def test_interpreted_and_live_play_agree(name):
    assert_same_interpreted_and_live(LEARNERS[name], random_losses(60).round(1), "experts")


@pytest.mark.parametrize("name", LEARNERS)
def test_equal_losses_move_no_weight(name):
    losses = np.repeat(random_losses(50)[:, :1], 7, axis=1)
    np.testing.assert_allclose(play(LEARNERS[name], losses).actions, 1 / 7, rtol=1e-14)


def test_iprods_capital_stays_one():
    match = play(with_prior("iprod", PRIOR), random_losses(3000))
    rates = 0.5 ** np.arange(1, 8)
    log_capitals = np.log1p(rates[:, None, None] * excess(match)).cumsum(axis=1)
    np.testing.assert_allclose(np.exp(log_capitals).mean(axis=0) @ PRIOR, 1, atol=1e-10)
    assert logsumexp(match.state.log_capital) == pytest.approx(0, abs=1e-10)


def rate_prior(prior):
    """Rates and their masses, for a horizon of 1000."""
    if prior == "grid":
        return 0.5 ** np.arange(1, 7), np.ones(6)
    nodes, masses = np.polynomial.legendre.leggauss(200)
    rates = (nodes + 1) / 4
    return rates, masses * (1 / rates if prior == "improper" else np.exp(3 * rates - 7 * rates**2))


@pytest.mark.parametrize("prior", ["grid", "improper", "conjugate"])
def test_squint_plays_its_rule_and_its_potential_never_rises(prior):
    shape = {"a": 3, "b": 7} if prior == "conjugate" else {}
    match = play(learner("squint", prior=prior, weights=PRIOR, **shape), random_losses(1000))
    rates, masses = rate_prior(prior)
    r = np.vstack([np.zeros(4), excess(match)])[..., None]
    exponents = rates * r.cumsum(axis=0) - rates**2 * (r**2).cumsum(axis=0)
    weights = PRIOR * (np.exp(exponents[:-1]) @ (rates * masses))
    np.testing.assert_allclose(match.actions, weights / weights.sum(1, keepdims=True), rtol=1e-9)
    assert np.diff(np.expm1(exponents) @ masses @ PRIOR).max() < 0


def test_hedge_is_exponential_weights_on_its_prior():
    losses = random_losses(100)
    match = play(learner("hedge", eta=0.3, weights=10 * PRIOR), losses)
    expected = softmax(np.log(PRIOR) - 0.3 * (losses.cumsum(axis=0) - losses), axis=1)
    np.testing.assert_allclose(match.actions, expected, rtol=1e-12)


@pytest.mark.parametrize("name", WITH_PRIOR)
def test_a_prior_enters_the_bound_and_a_zero_excludes_an_expert(name):
    losses = random_losses(2000)
    doubted = play(with_prior(name, [1, 1, 1, 1e-30]), losses)
    assert_within_bound(doubted)
    assert doubted.regret > play(LEARNERS[name], losses).bound
    excluded = play(with_prior(name, [1, 1, 1, 0]), losses)
    assert not excluded.actions[:, 3].any()
    assert excluded.bound == math.inf


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        (learner("squint", weights=[1, 2]), "'squint': weights has 2 entries for 4 experts"),
        (learner("hedge", weights=[0, 0, 0, 0]), "all zero"),
        (learner("squint", a=1), "a and b shape the conjugate prior"),
    ],
)
def test_parameters_that_do_not_fit(choice, message):
    with pytest.raises(harness.InputError, match=message):
        play(choice, random_losses(5))
