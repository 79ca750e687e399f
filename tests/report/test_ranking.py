import math

import pytest
from hypothesis import given
from hypothesis import strategies as st


def ranks(results):
    return dict(results.leaderboard.select("label", "mean_rank").iter_rows())


def test_one_adversary_cannot_decide_by_its_scale(made_up):
    regrets = {"x": (1, 2), "y": (1, 2), "z": (5, -1e9)}
    results = made_up(
        made_up.match(label, regret, adversary)
        for adversary, pair in regrets.items()
        for label, regret in zip("ab", pair, strict=True)
    )
    assert ranks(results) == pytest.approx({"a": 4 / 3, "b": 5 / 3})
    assert results.leaderboard["wins"].to_list() == [2, 1]


@pytest.mark.parametrize(
    ("trouble", "status", "mean"),
    [
        ({"ruin": 5}, "ruined", math.inf),
        *(({"status": status}, status, None) for status in ("failed", "timeout", "skipped")),
    ],
)
def test_one_bad_seed_is_not_dropped_from_the_mean(made_up, trouble, status, mean):
    match = made_up.match
    results = made_up(
        [match("lucky", -9), match("lucky", -9, repetition=1, **trouble), match("dull", 50)]
    )
    row = results.contests.filter(label="lucky").row(0, named=True)
    assert (row["status"], row["regret"], row["pareto"]) == (status, mean, False)
    assert ranks(results) == {"dull": 1, "lucky": 2}
    assert results.leaderboard[status].to_list() == [0, 1]
    assert results.problems["kind"].to_list() == [status]
    assert results.differences("dull")["difference"].to_list() == [mean]
    assert max(results.bands().filter(label="lucky")["round"], default=0) < 5
    assert results.growth.filter(label="lucky")["shape"].to_list() == [status, status]


def test_a_learner_gains_nothing_by_missing_a_contest(made_up):
    match = made_up.match
    results = made_up([match("a", 1, "x"), match("b", 2, "x"), match("b", 9, "y")])
    assert ranks(results) == {"a": 1.5, "b": 1.5}
    assert results.leaderboard["missing"].to_list() == [1, 0]


def test_rounding_does_not_break_a_tie(made_up):
    results = made_up([made_up.match("a", 0.1 + 0.2), made_up.match("b", 0.3)])
    assert ranks(results) == {"a": 1.5, "b": 1.5}


def test_a_yardstick_is_shown_but_not_ranked_even_under_a_learners_label(made_up):
    results = made_up([made_up.match("best", 3), made_up.match("best", 0, hindsight=True)])
    assert ranks(results) == {"best": 1}
    assert results.contests.select("label", "regret", "rank", "won").rows() == [
        ("best", 3, 1, True),
        ("best (hindsight)", 0, None, False),
    ]


def test_multiple_of_minimax(made_up):
    results = made_up([made_up.match("a", 6, "x", minimax=4.0), made_up.match("a", 6, "y")])
    assert results.contests["multiple"].to_list() == [1.5, None]


@given(st.lists(st.tuples(st.integers(1, 4), st.integers(-2, 2)), min_size=1, max_size=8))
def test_pareto_front_is_what_nothing_dominates(made_up, points):
    results = made_up(made_up.match(str(i), r, seconds=s / 1) for i, (s, r) in enumerate(points))
    undominated = [
        not any(q != p and q[0] <= p[0] and q[1] <= p[1] for q in points) for p in points
    ]
    assert results.contests["pareto"].to_list() == undominated


def test_notes_are_given_once_to_whom_they_concern(made_up):
    trace = made_up.market_trace(0)
    results = made_up(
        [
            made_up.match("a", adversary="file", trace=trace, notes="2 gaps; filled; sampled"),
            made_up.match("b", adversary="file", trace=trace, notes="2 gaps; filled"),
            made_up.match("a", notes="sampled"),
        ]
    )
    assert results.notes.rows() == [("file", "2 gaps; filled"), ("a", "sampled")]


def test_problems_with_one_cause_are_listed_once(made_up):
    reasons = ["NaN in round 7", "NaN in round 1,024", "out of memory"]
    results = made_up(
        made_up.match("a", repetition=seed, status="failed", reason=reason)
        for seed, reason in enumerate(reasons)
    )
    assert results.problems[["reason", "matches"]].rows() == [
        ("for example: NaN in round 7", 2),
        ("out of memory", 1),
    ]
