"""The kinds of question.

A declaration holds no answers, only ways to compute them from `d`, the question's numbers.
"""

import contextlib
import copy
import sys
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.random import RandomState

from course import errors
from course.exercises import comparing, identity, reading
from course.exercises.reading import WrongAnswerError

Draw = Callable[[RandomState], dict[str, Any]]
Formula = Callable[[SimpleNamespace], Any]


@dataclass(frozen=True, kw_only=True)
class Question(ABC):
    """What every kind shares. `data` draws the student's personal numbers, if there are any."""

    data: Draw | None = None

    def numbers(self, random: RandomState) -> SimpleNamespace:
        """The `d` that the declaration's formulas are given."""
        return SimpleNamespace(**(self.data(random) if self.data else {}))

    @abstractmethod
    def judge(self, answer: Any, random: RandomState) -> None:
        """Raise `WrongAnswerError` with a hint, unless the answer is right."""


@dataclass(frozen=True, kw_only=True)
class Quantity(Question):
    """A number, or a few in a stated order. `slips` maps a hint to the mistake that earns it."""

    answer: Formula
    decimals: int
    slips: Mapping[str, Formula] = field(default_factory=dict)

    def judge(self, answer: Any, random: RandomState) -> None:
        self._compare(answer, self.numbers(random))

    def _compare(self, answer: Any, d: SimpleNamespace) -> None:
        right = np.ravel(self.answer(d)).astype(float)
        given = reading.read_numbers(answer, right.size)
        if not comparing.agrees(given, right, self.decimals).all():
            slips = {hint: slip(d) for hint, slip in self.slips.items()}
            raise WrongAnswerError(comparing.diagnose(given, right, slips, self.decimals))


@dataclass(frozen=True, kw_only=True)
class Function(Quantity):
    """A function, called on `cases` draws of `inputs`, in the order that `inputs` lists them."""

    inputs: Draw
    cases: int = 20

    def judge(self, answer: Any, random: RandomState) -> None:
        reading.require_answer(answer)
        if not callable(answer):
            raise WrongAnswerError(
                "Hand in the function itself: its name, with no brackets after it."
            )
        if identity.being_graded():  # on inputs that no hint has shown
            random = RandomState(random.randint(2**31 - 1))
        for _ in range(self.cases):
            inputs = self.inputs(random)
            try:
                self._compare(_call(answer, inputs), SimpleNamespace(**inputs))
            except WrongAnswerError as hint:
                shown = ", ".join(f"{name}={errors.brief(value)}" for name, value in inputs.items())
                raise WrongAnswerError(f"{hint} (It was called with {shown}.)") from None


def _call(function: Callable[..., Any], inputs: dict[str, Any]) -> Any:
    # nbgrader gives no marks to a cell that writes to stderr, even for a right answer.
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(sys.stdout):
        try:
            result = function(*copy.deepcopy(list(inputs.values())))
        except NotImplementedError:
            raise WrongAnswerError(reading.UNANSWERED) from None
        except Exception as error:
            raise WrongAnswerError(
                f"Your function raised {type(error).__name__}: {error}."
            ) from None
    if result is None:
        raise WrongAnswerError("Your function returns nothing. End it with `return`, not `print`.")
    return result


@dataclass(frozen=True)
class Claim:
    """One option of a `Choice`: a test of whether it is true, and the hint for when it is not."""

    holds: Formula
    hint: str


@dataclass(frozen=True, kw_only=True)
class Choice(Question):
    """Lettered statements, of which one is true."""

    claims: Mapping[str, Claim]

    def judge(self, answer: Any, random: RandomState) -> None:
        reading.require_answer(answer)
        letter = answer.strip(" ().").casefold() if isinstance(answer, str) else None
        if letter is None or letter not in self.claims:
            listed = ", ".join(f'"{option}"' for option in self.claims)
            raise WrongAnswerError(
                f"Answer with one letter in quotes ({listed}); you gave {errors.brief(answer)}."
            )
        if not self.claims[letter].holds(self.numbers(random)):
            raise WrongAnswerError(self.claims[letter].hint)
