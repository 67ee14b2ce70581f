"""Whether the faces of one upload are all one person's."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from facemotion.arrays import Floats
from facemotion.faces.description import unit


@dataclass(frozen=True)
class Split:
    """The two groups of faces that are least like each other."""

    minority: NDArray[np.bool_]
    likeness: float  # 1 for two groups that cannot be told apart

    @property
    def is_stray_frame(self) -> bool:
        """One odd face among many is more likely a bad detection than a person."""
        return bool(self.minority.sum() == 1 and len(self.minority) > 5)


def least_alike_groups(identities: Floats) -> Split:
    """Cut along the direction in which the faces differ most, wherever that parts them best."""
    count = len(identities)
    if count < 2:
        return Split(np.zeros(count, bool), 1.0)
    centred = identities - identities.mean(axis=0)
    order = np.argsort(np.linalg.eigh(centred @ centred.T)[1][:, -1])
    sums = np.cumsum(identities[order], axis=0)
    sizes = np.arange(1, count)
    between = np.sum(np.cumsum(centred[order], axis=0)[:-1] ** 2, axis=1) / (sizes * sizes[::-1])
    cut = int(np.argmax(between))  # Otsu's criterion
    first = np.isin(np.arange(count), order[: cut + 1])
    likeness = float(unit(sums[cut]) @ unit(sums[-1] - sums[cut]))
    return Split(first if 2 * first.sum() <= count else ~first, likeness)
