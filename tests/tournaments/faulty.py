"""A plugin file whose learners and adversaries go wrong in every way."""

import ctypes
import math
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import harness
from harness.compiled import CompiledLearner, kernel


def spin():
    """Never returns, and never lets go of the interpreter's lock."""
    ctypes.PyDLL(None).sleep(10_000)


def hoard():
    held = []
    for _ in range(200):
        held.append(np.ones(2**21))
        time.sleep(0.01)


def hang_compiling():
    from numba.core.compiler_lock import global_compiler_lock

    harness.limits.OFF_CLOCK_SECONDS, usual = 0.1, harness.limits.OFF_CLOCK_SECONDS
    with global_compiler_lock:
        harness.limits.OFF_CLOCK_SECONDS = usual
        spin()


def compile_slowly():
    from numba.core.compiler_lock import global_compiler_lock

    with global_compiler_lock:
        time.sleep(3)


def leave_a_child():
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"])
    Path(__file__).with_name("child").write_text(str(child.pid))
    spin()


def crash_leaving_a_fork():
    if os.fork() == 0:
        time.sleep(300)
    ctypes.string_at(0)


def announce_and_spin():
    Path(__file__).with_name("spinning").touch()
    spin()


def delay_fault():
    """Spoils the process for whoever comes next."""
    os.environ["SPOILT"] = "1"


FAULTS = {
    "raise": lambda: 1 / 0,
    "exit": lambda: sys.exit(0),
    "hard-exit": lambda: os._exit(0),
    "segfault": lambda: ctypes.string_at(0),
    "hang": spin,
    "hoard": hoard,
    "huge": lambda: np.ones(2**50),
    "chatter": lambda: print("noise", repr(sys.stdin.read())),
    "hang-compiling": hang_compiling,
    "compile-slowly": compile_slowly,
    "fork": crash_leaving_a_fork,
    "child": leave_a_child,
    "announce": announce_and_spin,
    "spoil": delay_fault,
    "nan": lambda: None,
}


class Faulty:
    """Goes wrong in round `at`, or in its constructor if that is 0."""

    def __init__(self, fault: str, at: int = 21):
        if fault not in FAULTS:
            raise harness.InputError(f"there is no fault {fault!r}")
        self.fault, self.left = fault, at + 1
        self.update()

    def update(self, outcome=None):
        self.left -= 1
        if self.left == 0:
            FAULTS[self.fault]()

    def predict(self):
        return [math.nan, 1.0] if self.fault == "nan" and self.left == 1 else [0.5, 0.5]

    def choose(self, action):
        self.update()
        return [1.0, 2.0]


class Opponent(Faulty):
    def __init__(self, fault: str, at: int = 21, dimension: int = 2):
        super().__init__(fault, at)


class Victim(Faulty):
    def __init__(self):
        super().__init__("segfault", 1 if "SPOILT" in os.environ else -1)


class Looping(CompiledLearner):
    """Hangs in a kernel, or crashes in its constructor."""

    rounds: int
    x: float

    def __init__(self, crash: bool = False):
        self.rounds, self.x = 0, 0.5
        if crash:
            FAULTS["segfault"]()

    @kernel
    def predict(self, context, out):
        self.rounds += 1
        while self.rounds > 20 and self.x < 2.0:
            self.x = math.cos(self.x)
        out[0] = out[1] = 0.5


def sequence(horizon, fault: str):
    FAULTS[fault]()
    return np.full((horizon, 2), math.nan)


@harness.hookimpl
def harness_learners():
    classes = {"faulty": Faulty, "looping": Looping, "victim": Victim}
    return [harness.Learner.from_class(cls, name=name) for name, cls in classes.items()]


@harness.hookimpl
def harness_adversaries():
    return [
        harness.Adversary.from_class(Opponent, name="opponent"),
        harness.Adversary.from_function(sequence, name="sequence"),
    ]
