"""The Damped Online Newton Step, for eight values of beta at once, one in each lane.

The iterate w is on the simplex, and its first d - 1 coordinates are free. With barrier weights a,
B(a)_i = a_d/w_d - a_i/w_i is the gradient of -sum a_i ln w_i. Start at w = 1/d, rho = d,
a = 1/eta, V = (beta d/4) I and L = 0. Each round, play u = (1 - 1/T) w + 1/(d T), see r, and:

    g_i    = (r_d - r_i) / (r.u)
    rho_i  = 1/u_i wherever that is above 2 rho_i, and a'_i = (rho_i/d)^(-1/ln T) / eta
    L     += g - B(a' - a);   a = a';   V += (beta/4) g g'
    n      = L + B(a);        H = V + diag(a_i/w_i^2) + (a_d/w_d^2) 1 1'
    s      = H^-1 n / (1 + damping sqrt(e eta) sqrt(n' H^-1 n))
    w     -= s;               L -= V s

L is the paper's G + V w. Carrying it saves a product with V and avoids cancellation.
docs/dons.md lists where this differs from the printed algorithm. Two options, which are not the
paper's, cure the lag behind an adversary that pays a single asset: `steps` and `absorb`.
"""

import math
from typing import Annotated

import numpy as np
from msgspec import Meta

from harness.compiled import Matrix, Shown, State, Vector, kernel, scratch
from harness.compiled.fields import PACK_WIDTH
from harness.compiled.packs import Pack, PackVector, any_less, root, spread, store, where_less
from harness.numerics.simplex import divide_by_largest
from harness_learners.portfolio.dons.newton import NewtonSystem

Eta = Annotated[float, Meta(ge=1e-30, le=1e4)]
Beta = Annotated[float, Meta(ge=1e-30, le=1e4)]
Damping = Annotated[float, Meta(ge=1)]  # below 1 a step can leave the simplex
Steps = Annotated[int, Meta(ge=1, le=100)]

_STEP_ERROR = 1e-12  # relative to each weight; the next step corrects it
_SETTLED = 0.1  # of a full Newton step
_DOMINANT = 0.1  # a smaller h would move under 1e-4 of the curvature


class DonsLanes(State):
    """Call `set_betas` before the first round."""

    eta: float
    brake: float
    steps: int
    absorbs: bool
    kept: float  # 1 - 1/T
    floor: float  # 1 / (d T)
    log_horizon: float
    quarter_beta: PackVector  # of length 1
    weights: PackVector
    triggers: PackVector  # 1 / (2 rho)
    barrier: PackVector
    absorbed: PackVector  # barrier weight beyond a
    linear: PackVector
    direction: Vector
    system: NewtonSystem

    def __init__(
        self, dimension: int, horizon: int, eta: float, damping: float, steps: int, absorb: bool
    ) -> None:
        horizon = max(horizon, 2)
        self.eta, self.brake, self.steps = eta, damping * math.sqrt(math.e * eta), steps
        self.kept, self.floor = 1 - 1 / horizon, 1 / (dimension * horizon)
        self.log_horizon = math.log(horizon)
        self.quarter_beta = scratch(1, PACK_WIDTH)
        self.weights = np.full((dimension, PACK_WIDTH), 1 / dimension)
        self.triggers = self.weights / 2
        self.barrier = np.full((dimension, PACK_WIDTH), 1 / eta)
        self.absorbs, self.absorbed = absorb, np.zeros((dimension, PACK_WIDTH))
        self.linear = np.zeros((dimension - 1, PACK_WIDTH))
        self.direction = scratch(dimension)
        self.system = NewtonSystem(dimension - 1)

    @kernel
    def set_betas(self, betas: Pack) -> None:
        self.quarter_beta[0] = betas / 4.0

    @kernel
    def played(self, asset: int) -> Pack:
        return self.kept * self.weights[asset] + self.floor

    @kernel
    def propose(self, actions: Matrix, first: int) -> None:
        for i in range(len(self.weights)):
            store(self.played(i), actions[i], first)

    @kernel
    def update(self, outcome: Shown) -> None:
        returns, last = self.direction, len(outcome) - 1
        divide_by_largest(outcome, returns)
        growth = spread(0.0)
        for i in range(len(returns)):
            growth = growth + returns[i] * self.played(i)
            if any_less(self.played(i), self.triggers[i]):
                self.lower_barrier(i)
        inverse, direction = 1.0 / growth, returns[:last]
        quadratic_share = self.absorb(returns, inverse) if self.absorbs else spread(1.0)
        for i in range(last):
            direction[i] = returns[last] - returns[i]
            self.linear[i] += direction[i] * inverse
        self.system.curvature.add(
            direction, quadratic_share * self.quarter_beta[0] * inverse * inverse
        )
        lag = spread(1.0)
        for _ in range(self.steps):
            lag = self.newton_step(lag)
            if not any_less(_SETTLED, lag):
                break

    @kernel
    def lower_barrier(self, asset: int) -> None:
        """Raise the asset's learning rate in the lanes where its weight has halved."""
        played, trigger = self.played(asset), self.triggers[asset]
        lowered = (played * len(self.weights)) ** (1.0 / self.log_horizon) / self.eta
        barrier = where_less(played, trigger, lowered, self.barrier[asset])
        self.keep_gradient(asset, barrier - self.barrier[asset])
        self.barrier[asset] = barrier
        self.triggers[asset] = where_less(played, trigger, 0.5 * played, trigger)

    @kernel
    def absorb(self, returns: Shown, inverse_growth: Pack) -> Pack:
        """Where one asset nearly alone paid, the loss is -ln w_i, and the barrier fits it at every
        w, not only nearby. With h = u_i (r_i/(r.u) - 1) / (1 - u_i), which is 1 for a sole winner,
        the share h^4 of the curvature goes to the barrier. Returns the share left for V."""
        left = spread(1.0)
        for i in range(len(returns)):
            played = self.played(i)
            gain, room = played * (returns[i] * inverse_growth - 1.0), 1.0 - played
            if any_less(_DOMINANT * room, gain):
                h = where_less(_DOMINANT * room, gain, gain / room, 0.0)
                share = h * h * (h * h)
                weight = self.quarter_beta[0] * share * h * h
                self.absorbed[i] += weight
                self.keep_gradient(i, weight)
                left = left - share
        return where_less(left, 0.0, 0.0, left)

    @kernel
    def keep_gradient(self, asset: int, added_barrier: Pack) -> None:
        """L -= B(a' - a): a change of barrier must not move the iterate."""
        shift = added_barrier / self.weights[asset]
        if asset < len(self.linear):
            self.linear[asset] += shift
        else:
            for i in range(len(self.linear)):
                self.linear[i] -= shift

    @kernel
    def newton_step(self, lag: Pack) -> Pack:
        """Step in the lanes that still lag. Returns the share that the damping held back."""
        weights, linear, system, last = self.weights, self.linear, self.system, len(self.linear)
        ridge = self.quarter_beta[0] * len(weights)
        last_pull = (self.barrier[last] + self.absorbed[last]) / weights[last]
        for i in range(last):
            inverse = 1.0 / weights[i]
            pull = (self.barrier[i] + self.absorbed[i]) * inverse
            system.gradient[i] = linear[i] + (last_pull - pull)
            system.diagonal[i] = ridge + pull * inverse
        decrement = system.solve(last_pull / weights[last], _STEP_ERROR**2 / self.eta)
        length = 1.0 / (1.0 + self.brake * root(where_less(decrement, 0.0, 0.0, decrement)))
        held_back = where_less(_SETTLED, lag, 1.0 - length, 0.0)
        length = where_less(_SETTLED, lag, length, 0.0)
        moved = spread(0.0)
        for i in range(last):
            step = length * system.step[i]
            weights[i] -= step
            linear[i] -= length * system.curved_step[i] + ridge * step
            moved = moved + step
        weights[last] += moved
        return held_back
