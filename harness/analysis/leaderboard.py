"""Ranks learners within each adversary and horizon, so that no one scale decides the order."""

import math

import polars as pl

CONTEST = ("adversary_label", "horizon")


def contests(summary: pl.DataFrame) -> pl.DataFrame:
    """Each learner's mean regret and rank in each contest. Without a result it ranks last."""
    played = (pl.col("status") == "ok").all()
    means = (
        summary.filter(~pl.col("hindsight"))
        .group_by(*CONTEST, "label", maintain_order=True)
        .agg(
            regret=pl.when(played).then(pl.col("regret").mean()),
            status=pl.col("status").filter(pl.col("status") != "ok").first().fill_null("ok"),
            seconds=pl.col("seconds").sum(),
            bound_broken=pl.col("bound_broken").any(),
        )
    )
    return means.with_columns(rank=pl.col("regret").fill_null(math.inf).rank().over(CONTEST))


def leaderboard(summary: pl.DataFrame) -> pl.DataFrame:
    """One row a learner, best first."""
    return (
        contests(summary)
        .group_by("label")
        .agg(
            mean_rank=pl.col("rank").mean(),
            worst_regret=pl.col("regret").max(),
            seconds=pl.col("seconds").sum(),
            unfinished=(pl.col("status") != "ok").sum(),
            broken_bounds=pl.col("bound_broken").sum(),
        )
        .sort("mean_rank", "label")
    )
