"""The speed yardstick: PAE + DONS in Numba as the paper lays it out.

One DONS instance per (interval, beta) and one LAPACK solve per instance per round.
It follows docs/dons.md. Time it on one thread, after one small call that compiles it.
"""

import math

import numpy as np
from numba import njit


@njit
def plain_pae_dons(returns, eta, betas):  # noqa: C901  (plain on purpose)
    """Return the T x d portfolios played on `returns`, with equal priors and damping 4."""
    horizon, d = returns.shape
    m, grid = d - 1, len(betas)
    slots = int(math.log2(horizon)) + 2  # one per interval length, and the last for [1, T]
    w = np.empty((slots, grid, m))
    linear = np.empty((slots, grid, m))
    quadratic = np.empty((slots, grid, m, m))
    rho = np.empty((slots, grid, d))
    barrier = np.empty((slots, grid, d))  # 1 / eta_i
    excess_loss = np.zeros((slots, grid))
    plays = np.empty((slots, grid, d))
    awake = np.zeros(slots, np.bool_)
    actions = np.zeros((horizon, d))

    for t in range(1, horizon + 1):
        for k in range(slots):
            whole = k == slots - 1
            if not (t == 1 if whole else t % (1 << k) == 0):
                continue
            # Intervals cut to the same [t, T] are one interval.
            awake[k] = whole or k == 0 or t + (1 << (k - 1)) - 1 < horizon
            for j in range(grid):
                w[k, j] = 1 / d
                linear[k, j] = -betas[j] / 4
                quadratic[k, j] = np.eye(m) * betas[j] * d / 4
                rho[k, j] = d
                barrier[k, j] = 1 / eta
                excess_loss[k, j] = 0

        total = 0.0
        for k in np.flatnonzero(awake):
            for j in range(grid):
                full = np.append(w[k, j], 1 - w[k, j].sum())
                plays[k, j] = (1 - 1 / horizon) * full + 1 / (d * horizon)
                weight = math.exp(-excess_loss[k, j])
                actions[t - 1] += weight * plays[k, j]
                total += weight
        actions[t - 1] /= total

        r = returns[t - 1]
        mixture_return = r @ actions[t - 1]
        for k in np.flatnonzero(awake):
            for j in range(grid):
                u, beta = plays[k, j], betas[j]
                own_return = r @ u
                excess_loss[k, j] += math.log(mixture_return / own_return)
                g = (r[m] - r[:m]) / own_return
                full = np.append(w[k, j], 1 - w[k, j].sum())
                before = barrier[k, j].copy()
                for i in range(d):
                    if 2 * rho[k, j, i] < 1 / u[i]:
                        rho[k, j, i] = 1 / u[i]
                        growth = math.log(rho[k, j, i] / d) / math.log(horizon)
                        barrier[k, j, i] = math.exp(-growth) / eta
                shift = (barrier[k, j] - before) / full
                linear[k, j] += g * (1 - beta * (g @ w[k, j]) / 4) + shift[:m] - shift[m]
                quadratic[k, j] += beta / 4 * np.outer(g, g)
                pull = barrier[k, j] / full
                gradient = linear[k, j] + quadratic[k, j] @ w[k, j] - pull[:m] + pull[m]
                curvature = pull / full
                hessian = quadratic[k, j] + np.diag(curvature[:m]) + curvature[m]
                direction = np.linalg.solve(hessian, gradient)
                decrement = math.sqrt(max(gradient @ direction, 0.0))
                w[k, j] -= direction / (1 + 4 * math.sqrt(math.e * eta) * decrement)
    return actions
