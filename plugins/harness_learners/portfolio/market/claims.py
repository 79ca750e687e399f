"""Anticor's claims, and the transfers that settle them. The assets that give are in the lanes."""

from harness.compiled import State, Vector, kernel, scratch
from harness.compiled.fields import PACK_WIDTH
from harness.compiled.packs import (
    PackMatrix,
    PackVector,
    any_less,
    from_packs,
    lane_sum,
    load,
    packs_for,
    spread,
    to_packs,
    where_less,
)
from harness.numerics.vectors import normalise
from harness_learners.portfolio.market.lagged import LaggedMoments

# The rule jumps at M_ij = 0 and at mu_i = mu_j. The drift of a running sum must decide neither.
_ZERO_CORRELATION = 2e-13
_CLOSE_MEANS = 1e-12


class Claims(State):
    """Work space, which the windows of a mixture share."""

    reversal: Vector  # max(0, -M_ii)
    claims: PackMatrix
    claimed: PackVector  # from each asset
    close: PackVector  # how many means are close to each asset's, its own included
    scales: PackVector
    means: PackVector
    reversals: PackVector
    shares: PackVector
    received: PackVector  # by each asset, from each lane

    def __init__(self, dimension: int) -> None:
        packs = packs_for(dimension)
        self.reversal, self.claims = scratch(dimension), scratch(packs, dimension, PACK_WIDTH)
        self.claimed, self.close, self.scales, self.means, self.reversals, self.shares = (
            scratch(packs, PACK_WIDTH) for _ in range(6)
        )
        self.received = scratch(dimension, PACK_WIDTH)

    @kernel
    def stake(self, moments: LaggedMoments) -> bool:
        """Set the claims. Returns whether some two means are too close to call."""
        earlier, later, reversal = moments.earlier, moments.later, self.reversal
        for i in range(len(reversal)):
            reversal[i] = max(0.0, -moments.diagonal[i] * earlier.scale[i] * later.scale[i])
        to_packs(earlier.scale, self.scales)
        to_packs(later.mean, self.means)
        to_packs(reversal, self.reversals)
        tied = False
        for block in range(len(self.claims)):
            self.stake_block(moments, block)
            real = load(reversal, block * PACK_WIDTH, -1.0)
            tied |= any_less(1.0, where_less(real, 0.0, 0.0, self.close[block]))
        return tied

    @kernel
    def stake_block(self, moments: LaggedMoments, block: int) -> None:
        products, claims, later = moments.products[block], self.claims[block], moments.later
        scale, mean, reversal = self.scales[block], self.means[block], self.reversals[block]
        claimed, close = spread(0.0), spread(0.0)
        for j in range(len(claims)):
            correlation, lead = products[j] * scale * later.scale[j], mean - later.mean[j]
            claim = correlation + reversal + self.reversal[j]
            claim = where_less(
                lead, 0.0, 0.0, where_less(_ZERO_CORRELATION, correlation, claim, 0.0)
            )
            claims[j], claimed = claim, claimed + claim
            close = where_less(lead * lead, _CLOSE_MEANS**2, close + 1.0, close)
        self.claimed[block], self.close[block] = claimed, close

    @kernel
    def settle(self, portfolio: Vector) -> None:
        shares, received = self.shares, self.received
        to_packs(portfolio, shares)
        for j in range(len(received)):
            received[j] = spread(0.0)
        for block in range(len(shares)):
            claimed, claims = self.claimed[block], self.claims[block]
            share = shares[block] / where_less(0.0, claimed, claimed, 1.0)
            for j in range(len(received)):
                received[j] += share * claims[j]
            shares[block] = where_less(0.0, claimed, 0.0, shares[block])
        from_packs(shares, portfolio)
        for j in range(len(portfolio)):
            portfolio[j] += lane_sum(received[j])
        normalise(portfolio)
