"""The strategies in plain NumPy, with nothing incremental: each rule maps the past to a move."""

import numpy as np
from scipy.optimize import minimize


def actions(rule, returns):
    """`rule(b, past)` gives the next portfolio."""
    returns = np.clip(returns, 1e-12, 1e12)
    played = [np.full(returns.shape[1], 1 / returns.shape[1])]
    for t in range(1, len(returns)):
        played.append(rule(played[-1], returns[:t]))
    return np.array(played)


def project(v):
    v = v - v.max()
    u = np.sort(v)[::-1]
    thresholds = (u.cumsum() - 1) / np.arange(1, len(v) + 1)
    return np.maximum(v - thresholds[u > thresholds][-1], 0)


def flat(f):
    return np.ptp(f) <= 1e-12 * f.max()


def cen(f):
    return f - f.mean()


def push(b, f, epsilon, stretch=1.0):
    if flat(f):
        return b
    return project(b + max(0, epsilon - b @ f) * stretch * cen(f) / (cen(f) @ cen(f)))


def past_prices(x, window):
    return np.vstack([np.ones(x.shape[1]), 1 / x[::-1][: window - 1].cumprod(axis=0)])


def pamr(variant=0, epsilon=0.5, aggressiveness=500):
    def rule(b, x):
        if flat(x[-1]):
            return b
        loss, q = max(0, b @ x[-1] - epsilon), cen(x[-1]) @ cen(x[-1])
        tau = [loss / q, min(aggressiveness, loss / q), loss / (q + 0.5 / aggressiveness)]
        return project(b - tau[variant] * cen(x[-1]))

    return rule


def wmamr(window=5, epsilon=0.5):
    def rule(b, x):
        mean = np.vstack([np.ones(len(b)), x])[-window:].mean(axis=0)
        return pamr(1, epsilon, 1e5)(b, [mean])

    return rule


def cwmr(variant="var", phi=2.0, epsilon=0.5):
    s = None

    def rule(b, past):
        nonlocal s
        x, d = past[-1], len(b)
        s = np.full(d, 1 / d**2) if s is None else s
        m, v, e = s @ x / s.sum(), s @ x**2, epsilon - b @ x
        u, e = (0, epsilon - x[0]) if flat(x) else (s @ (x - m) ** 2, e)
        roots = np.roots(
            [2 * phi * v * u, u + 2 * phi * v * e, e - phi * v]
            if variant == "var"
            else [u * (u + phi**2 * v), e * (2 * u + phi**2 * v), e**2 - phi**2 * v]
        )
        lam = max([0, *roots[np.isreal(roots)].real])
        b = b if flat(x) else project(b - lam * s * (x - m))
        y = lam * phi * v
        g = 2 * lam * phi if variant == "var" else y * (y + np.sqrt(y**2 + 4 * v)) / (2 * v**2)
        s = 1 / (1 / s + g * x**2)
        if variant == "stdev" and np.log(s).sum() <= np.log(2.0**-52):
            s = s + 2.0**-52
        s = s / (d * s.sum())
        return b

    return rule


def olmar(variant=1, epsilon=10, window=5, alpha=0.5):
    def rule(b, x):
        if variant == 2:
            f = 1.0
            for row in x:
                f = alpha + (1 - alpha) * f / row
            return push(b, f, epsilon)
        if len(x) == 1:
            return b
        return push(b, x[-1] if len(x) <= window else past_prices(x, window).mean(axis=0), epsilon)

    return rule


def geometric_median(z, a):
    y = np.median(z, axis=0)
    for _ in range(200):
        distances = np.linalg.norm(a * (z - y), axis=1)
        apart = distances >= 1e-15
        if not apart.any():
            break
        weights = 1 / distances[apart]
        new = weights @ z[apart] / weights.sum()
        if not apart.all():
            force = np.linalg.norm(weights @ (a * (z[apart] - y)))
            stay = min(1, 1 / force) if force else 0
            new = (1 - stay) * new + stay * y
        y, old = new, y
        if a @ abs(y - old) <= 1e-9 * (a @ old):
            break
    return y


def rmr(window=5, epsilon=5):
    def rule(b, x):
        if len(x) <= window:
            return push(b, x[-1], epsilon)
        logs = np.log(x[1:]).sum(axis=0)
        return push(b, geometric_median(past_prices(x, window), np.exp(logs - logs.max())), epsilon)

    return rule


def rprt(window=5, epsilon=50, theta=0.8):
    def rule(b, x):
        f = x[0]
        for row in x:
            g = theta * row / (theta * row + f)
            f = g + (1 - g) * f / row
        return push(b, f, epsilon, past_prices(x, window).mean(axis=0))

    return rule


def tco(variant=1, eta=10, threshold=0, window=5):
    def rule(b, x):
        if variant == 2 and len(x) < window:
            return b
        f = 1 / x[-1] if variant == 1 else past_prices(x, window).mean(axis=0)
        h = b * x[-1] / (b @ x[-1])
        u = eta * cen(f / (h @ f))
        return project(h + np.sign(u) * np.maximum(abs(u) - threshold, 0))

    return rule


def standardised(columns):
    centred = columns - columns.mean(axis=0)
    varies = np.ptp(columns, axis=0) > 0
    return centred * varies / np.where(varies, np.linalg.norm(centred, axis=0), 1)


def anticor(window=30):
    def rule(b, x):
        if len(x) < 2 * window:
            return b
        earlier, later = np.log(x[-2 * window : -window]), np.log(x[-window:])
        m, mu = standardised(earlier).T @ standardised(later), later.mean(axis=0)
        reversal = np.maximum(0, -m.diagonal())
        claims = (m + reversal[:, None] + reversal) * ((mu[:, None] >= mu) & (m > 1e-13))
        claimed = claims.sum(axis=1)
        return b * (claimed == 0) + b / np.where(claimed > 0, claimed, 1) @ claims

    return rule


def log_optimal(rounds, dimension):
    """By a general-purpose solver, so only to a few digits."""
    uniform = np.full(dimension, 1 / dimension)
    if all(map(flat, rounds)):
        return uniform
    return minimize(
        lambda b: (-np.log(rounds @ b).mean(), -(rounds.T / (rounds @ b)).mean(axis=1)),
        uniform,
        jac=True,
        method="SLSQP",
        bounds=[(0, 1)] * dimension,
        constraints={"type": "eq", "fun": lambda b: b.sum() - 1, "jac": np.ones_like},
        options={"ftol": 1e-15},
    ).x


def correlated_rounds(x, window=5, rho=0.1, history=None):
    t = len(x)
    if t <= window + 1 or flat(x[-window:]):
        return []
    patterns = {s: x[s - window : s].ravel() for s in range(max(window, t - (history or t)), t)}
    latest = x[-window:].ravel()
    return [s for s, p in patterns.items() if not flat(p) and np.corrcoef(p, latest)[0, 1] >= rho]


def nearest_rounds(x, window, history=None):
    """All the candidates, nearest first."""
    t = len(x)

    def distance(s):
        return ((x[s - window : s] - x[-window:]) ** 2).sum() if s >= window else np.inf

    return sorted(range(max(0, t - (history or t)), t), key=distance)


def bnn(window=5, levels=10, history=None):
    experts = wealth = None

    def rule(b, x):
        nonlocal experts, wealth
        t, d = x.shape
        if t == 1:
            experts, wealth = np.tile(b, (window * levels + 1, 1)), np.ones(window * levels + 1)
        wealth[:-1] *= experts[:-1] @ x[-1]
        for k in range(1, min(window, t - 2) + 1):
            order = nearest_rounds(x, k, history)
            for level in range(levels):
                count = int((0.02 + 0.5 * level / (levels - 1)) * len(order))
                experts[(k - 1) * levels + level] = log_optimal(x[order[:count]], d)
        if t > 1:
            experts[-1] = log_optimal(x[-(history or t) :], d)
        return wealth @ experts / wealth.sum()

    return rule
