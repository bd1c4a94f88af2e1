"""How much a conjugate model knows, counted in observations, and the same data at another size."""

import math
from typing import TYPE_CHECKING, Any

from course import errors

if TYPE_CHECKING:
    from course.conjugate import Conjugate
    from course.conjugate.quantity import Quantity

SIZES = ("trials", "exposure", "n")
SUMS = ("successes", "total", "ss")
MOST = 1e12


def within_reach(n: float) -> float:
    """A size of data at which a posterior can still be worked out and drawn."""
    if errors.number("n", n) > MOST:
        raise errors.InputError(f"n can be at most {MOST:g}, but it is {n:g}. Lower it.")
    return n


def size_quantity(model: "Conjugate") -> "Quantity":
    """The statistic that says how much data there are."""
    return next(quantity for quantity in model.statistics if quantity.name in SIZES)


def data_size(model: "Conjugate") -> float:
    return getattr(model.data, size_quantity(model).name)


def statistics(model: "Conjugate") -> dict[str, float]:
    """The data, as keywords of `update`."""
    return {quantity.name: getattr(model.data, quantity.name) for quantity in model.statistics}


def data_text(model: "Conjugate") -> str:
    """The data in symbols, such as "k = 9, n = 12"."""
    values = statistics(model)
    return ", ".join(f"{q.symbol} = {values[q.name]:,.7g}" for q in model.statistics)


def resized(model: "Conjugate", n: float) -> "Conjugate":
    """The posterior had there been `n` data with the same rate, mean, variance or maximum.

    A count is rounded to the nearest whole number.
    """
    size, before = size_quantity(model), data_size(model)
    n = size.check(within_reach(n), "n")
    if n == 0:
        return model.prior
    if n == before:
        return model
    values = statistics(model) | {size.name: n}
    for quantity in model.statistics:
        if quantity.name in SUMS:
            # Squares about the sample's own mean have n − 1 degrees of freedom.
            lost = 1 if "mean" in values else 0
            scaled = values[quantity.name] * (n - lost) / (before - lost or 1)
            values[quantity.name] = math.floor(scaled + 0.5) if quantity.whole else scaled
    return model.prior.update(**values)


def unrounded(model: "Conjugate", n: float) -> "Conjugate":
    """The belief that `resized` gives, but with fractions of a count, so that it moves smoothly."""
    if not any(q.whole and q.name in SUMS for q in model.statistics):
        return resized(model, n)
    share, before = n / data_size(model), model.prior.hyper  # counts are just added to the prior's
    hyper: dict[str, Any] = {
        name: value + share * (model.hyper[name] - value) for name, value in before.items()
    }
    return type(model)(**hyper)


def faithful_sizes(model: "Conjugate") -> list[float]:
    """Round sizes about the data's own, less those at which rounding a count would distort it."""
    size, whole = data_size(model), size_quantity(model).whole
    least, power = 0 if whole else math.floor(math.log10(size)) - 2, math.ceil(math.log10(size))
    digits = (1, 1.3, 1.6, 2, 2.5, 3, 4, 5, 6, 8)
    sizes = {float(f"{d}e{p}") for p in range(least, power + 2) for d in digits}
    candidates = sorted({size, *(round(n) if whole else n for n in sizes)})
    estimate = model.estimate()
    estimates = {n: resized(model, n).estimate() for n in candidates}
    return [n for n in candidates if math.isclose(estimates[n], estimate, rel_tol=0.07)]


def prior_worth(model: "Conjugate") -> float:
    """How much data would take the family's improper prior to one as sure as `model`."""
    empty = model.improper(**{q.name: model.hyper[q.name] for q in model.known})
    one = empty.update([1.0])
    nothing, unit, own = (_certainty(belief) for belief in (empty, one, model))
    return (own - nothing) / (unit - nothing)


def _certainty(model: "Conjugate") -> float:
    """The hyperparameter that grows by the same step with each observation."""
    hyper = model.hyper
    if "beta" in hyper:
        return hyper["alpha"] + hyper["beta"]
    if "var" in hyper:
        return 1 / hyper["var"]
    if size_quantity(model).name == "exposure":
        return hyper["rate"]
    return hyper["alpha"] if "alpha" in hyper else hyper["shape"]
