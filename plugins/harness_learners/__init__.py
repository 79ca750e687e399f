"""The built-in learners: one algorithm a file, in a folder for each game."""

from harness import Learner, declared_in, hookimpl


@hookimpl
def harness_learners() -> list[Learner]:
    return declared_in(__name__, Learner)
