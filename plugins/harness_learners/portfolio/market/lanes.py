"""Moves vectors in and out of packs. A loop over packs has no set-up and no remainder, which
matters where it is short and runs often."""

import numpy as np

from harness.compiled import Shown, State, Vector, kernel, scratch
from harness.compiled.fields import PACK_WIDTH
from harness.compiled.packs import Pack, PackVector, spread, store, where_less


def packs_for(size: int) -> int:
    return -(-size // PACK_WIDTH)


class Lanes(State):
    """Can unload up to `size` numbers."""

    units: PackVector  # pack k has a 1 in lane k
    spill: Vector

    def __init__(self, size: int) -> None:
        self.units = np.eye(PACK_WIDTH)
        self.spill = scratch(packs_for(size) * PACK_WIDTH)

    @kernel
    def overwrite(self, pack: Pack, lane: int, value: float) -> Pack:
        """The pack with `value` in that lane."""
        return where_less(0.0, self.units[lane], value, pack)

    @kernel
    def load(self, values: Shown, out: PackVector) -> None:
        """For finite values. Spare lanes are zero."""
        whole = len(values) // PACK_WIDTH
        for index in range(whole):
            out[index] = self.pack_of(values[index * PACK_WIDTH :], PACK_WIDTH)
        if whole < len(out):
            out[whole] = self.pack_of(values[whole * PACK_WIDTH :], len(values) % PACK_WIDTH)

    @kernel
    def pack_of(self, values: Shown, count: int) -> Pack:
        pack = spread(0.0)
        for lane in range(count):
            pack = pack + self.units[lane] * values[lane]
        return pack

    @kernel
    def unload(self, packs: PackVector) -> Vector:
        """The entries, spare lanes included. Valid until the next call."""
        for index in range(len(packs)):
            store(packs[index], self.spill, index * PACK_WIDTH)
        return self.spill

    @kernel
    def total(self, pack: Pack) -> float:
        """The sum of the lanes."""
        lane = self.spill
        store(pack, lane, 0)
        first = (lane[0] + lane[1]) + (lane[2] + lane[3])
        return float(first + ((lane[4] + lane[5]) + (lane[6] + lane[7])))
