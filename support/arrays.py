"""The type of every NumPy array here. Docstrings give the element type and the shape."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
