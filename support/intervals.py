"""95% intervals of a mean."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

_Z = 1.959964
_MANY = 100  # values, from which Student's interval is as good as the normal one, which needs no SciPy


def student(freedom: ArrayLike) -> Any:
    """How many standard errors an interval reaches, when the error is itself estimated."""
    from scipy.special import stdtrit  # here, because SciPy is slow to import

    return stdtrit(freedom, 0.975)


def standard_errors(count: float) -> float:
    """How many standard errors the interval for a mean of `count` values reaches."""
    return float(student(count - 1)) if count < _MANY else _Z


def interval(
    mean: float, variance: float, count: int, low: float = 0.0, high: float = 1.0, *, few: bool = False
) -> tuple[float, float]:
    """For `count` independent values from `low` to `high`. With `few`, it is widened by Student's t.

    It is Wilson's interval, for the number of coin tosses that would vary as much as these values do. Unlike
    mean ± 1.96 errors, that stays within the bounds, and is not empty when all the values are alike.
    """
    span = high - low
    share, spread = min(max((mean - low) / span, 0.0), 1.0), variance / span**2
    if few and count > 1:
        spread *= float(student(count - 1) / _Z) ** 2
    varied = count > 1 and spread > 1e-12 and 0 < share < 1
    pull = _Z**2 / (share * (1 - share) / spread * (count - 1) if varied else count)
    centre = (share + pull / 2) / (1 + pull)
    reach = (pull * share * (1 - share) + pull**2 / 4) ** 0.5 / (1 + pull)
    return min(low + span * max(centre - reach, 0.0), mean), max(low + span * min(centre + reach, 1.0), mean)


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, values: ArrayLike) -> Self:
        """Student's interval, for two or more independent figures that are themselves means: of runs, say."""
        figures = np.asarray(values, float)
        mean = float(figures.mean())
        reach = float(student(len(figures) - 1) * figures.std(ddof=1) / len(figures) ** 0.5)
        return cls(mean, mean - reach, mean + reach)
