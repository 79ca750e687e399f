"""Every registered learner and adversary. To asv, NotImplementedError in a setup is a skip."""

import tempfile
from functools import partial
from typing import ClassVar

import harness

from . import workloads

# Loaded before asv forks, so that no benchmark pays for starting Numba.
harness.play("crp", [[1.0, 1.0]])


def _warmed(play):
    try:
        play()
    except (harness.Skip, harness.DataUnavailable) as reason:
        raise NotImplementedError(str(reason)) from None
    return play


class Learners:
    params: ClassVar = workloads.learners()
    param_names: ClassVar = ["learner"]

    def setup(self, subject):
        game, name = subject.split("/", 1)
        self.replay = _warmed(partial(workloads.play, game, name, workloads.recorded(game)))
        try:
            rounds = workloads.generated(game, dimension=10, horizon=500)
            self.play = _warmed(partial(workloads.play, game, name, rounds))
        except NotImplementedError:  # it is for small sizes only
            self.play = self.replay

    def time_play(self, subject):
        self.play()

    def peakmem_play(self, subject):
        self.play()

    def track_regret(self, subject):
        return self.replay().regret

    track_regret.unit = "regret"


class Adversaries:
    """Each against its game's simplest learner."""

    params: ClassVar = workloads.adversaries()
    param_names: ClassVar = ["adversary"]

    def setup(self, subject):
        game, name = subject.split("/", 1)
        self.folder = tempfile.TemporaryDirectory()
        if workloads.needs_more(game, name):
            raise NotImplementedError("it has a parameter with no default")
        self.play = _warmed(
            partial(workloads.adversary_match, game, name, self.folder.name, 3, 300)
        )

    def teardown(self, subject):
        self.folder.cleanup()

    def time_play(self, subject):
        self.play()

    def peakmem_play(self, subject):
        self.play()

    def track_regret(self, subject):
        return self.play().regret

    track_regret.unit = "regret"
