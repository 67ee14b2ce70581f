"""Names for the kinds of array that pass between the packages."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
# BGR (height, width, 3) or grey (height, width). OpenCV's stubs do not keep the element type.
Image: TypeAlias = NDArray[Any]
