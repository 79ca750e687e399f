"""The share of wealth that survives a move from `holdings` to `target`, at `fee` a unit traded."""

from harness.compiled import Shown, kernel


@kernel
def exact_share(holdings: Shown, target: Shown, fee: float) -> float:
    """The m with m = 1 - fee |m target - holdings|_1: sales pay for purchases and for all fees."""
    share = 1.0
    for _ in range(60):  # each pass shrinks the error by the factor fee < 1/2
        previous, share = share, 1.0 - fee * _traded(holdings, target, share)
        if fee * abs(share - previous) < 1e-16:
            break
    return share


@kernel
def olps_share(holdings: Shown, target: Shown, fee: float) -> float:
    """The first pass of the above, which overlooks that fees leave less to invest."""
    return 1.0 - fee * _traded(holdings, target, 1.0)


@kernel(reorder=True)
def _traded(holdings: Shown, target: Shown, share: float) -> float:
    traded = 0.0
    for i in range(len(target)):
        traded += abs(share * target[i] - holdings[i])
    return traded
