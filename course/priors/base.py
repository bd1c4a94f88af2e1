"""What every prior declares."""

import math
from typing import Any, ClassVar, NamedTuple

import numpy as np

from course import errors

LARGEST = 1e150  # so that a square is still a finite number


class Kernel(NamedTuple):
    """A log density up to its constant, in one of a few forms. Below, z = (x − a) / b.

    normal     −z² / 2
    t          −(c + 1) / 2 × log(1 + z² / c)
    laplace    −|z|
    lognormal  −log x − ((log x − a) / b)² / 2
    power      a log x − b x − c / x
    beta       a log x + b log(1 − x)
    half_t     −(log x) / 2 − (c + 1) / 2 × log(1 + x / (c b²))
    flat       0
    """

    form: str
    a: float = 0.0
    b: float = 0.0
    c: float = 0.0


class Prior:
    """An immutable prior. Its attributes are the arguments that make it again."""

    positional: ClassVar[tuple[str, ...]] = ()
    is_proper: ClassVar[bool] = True

    def _keep(self, **arguments: Any) -> None:
        for name, value in arguments.items():
            smallest = 0 if name in ("mean", "location", "lower", "upper") else 1 / LARGEST
            if isinstance(value, float) and not smallest <= abs(value) <= LARGEST:
                raise errors.InputError(
                    f"{name} is {value:g}, but its size must be from {smallest:g} to {LARGEST:g}. "
                    "Change the data's units, or use Flat() for no information at all."
                )
        vars(self).update(arguments)

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("A prior cannot be changed. Make a new one.")

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((type(self), *vars(self).values()))

    def __repr__(self) -> str:
        shown = [
            _show(value) if name in self.positional else f"{name}={_show(value)}"
            for name, value in vars(self).items()
        ]
        return f"{type(self).__name__}({', '.join(shown)})"


class ScalarPrior(Prior):
    """A prior for one parameter. Given to several, it holds for each of them independently."""

    @property
    def support(self) -> tuple[float, float]:
        return -math.inf, math.inf

    @property
    def kernel(self) -> Kernel:
        raise NotImplementedError

    @property
    def distribution(self) -> Any:
        """The same prior, as a frozen `scipy.stats` distribution."""
        if not self.is_proper:
            raise errors.ImproperError(
                f"{self!r} does not integrate to one: it is no distribution."
            )
        from scipy import stats  # slow to import, and sampling does not need it

        return self._freeze(stats)

    def _freeze(self, stats: Any) -> Any:
        raise NotImplementedError


class JointPrior(Prior):
    """A prior for several parameters together."""


def one_spread(prior: str, **spreads: float | None) -> tuple[str, float]:
    """The one of two ways to give a spread that the caller chose, and its value."""
    given = {name: value for name, value in spreads.items() if value is not None}
    if len(given) != 1:
        first, second = spreads
        raise errors.InputError(f"{prior} needs exactly one of {first}= and {second}=.")
    name, value = given.popitem()
    return name, errors.positive(name, value)


def only_scale(prior: str, unnamed: tuple[Any, ...], scale: float | None) -> float:
    refuse_unnamed(prior, unnamed, "scale")
    if scale is None:
        raise errors.InputError(f"{prior} needs scale=, a number above 0.")
    return errors.positive("scale", scale)


def refuse_unnamed(prior: str, unnamed: tuple[Any, ...], *names: str) -> None:
    if unnamed:
        choices = " or ".join(f"{name}={errors.brief(unnamed[0])}" for name in names)
        raise errors.InputError(
            f"Name the spread of {prior}, as {choices}: books and programs disagree on what a "
            "bare number there means."
        )


def _show(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_show, value))}]"
    # Both forms keep every digit, so that a printed prior is the one that was used.
    if value == 0 or 1e-4 <= abs(value) < 1e7:
        return np.format_float_positional(value, trim="-")
    return np.format_float_scientific(value, trim="-")
