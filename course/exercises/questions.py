"""The kinds of question.

A declaration holds no answers, only ways to compute them from `d`, the question's numbers.
"""

import contextlib
import copy
import itertools
import sys
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.random import RandomState

from course import errors
from course.exercises import comparing, identity, monte_carlo, reading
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
        _require_function(answer)
        random = _unseen_in_grading(random)
        failure = None
        for _ in range(self.cases):
            inputs = self.inputs(random)
            d = SimpleNamespace(**inputs)
            try:
                self._compare(_call(answer, inputs.values()), d)
            except WrongAnswerError as hint:
                shown = ", ".join(f"{name}={errors.brief(value)}" for name, value in inputs.items())
                failure = f"{hint} (It was called with {shown}.)"
                if self._tells_slips_apart(d):
                    break
        if failure:
            raise WrongAnswerError(failure)

    def _tells_slips_apart(self, d: SimpleNamespace) -> bool:
        """Where two slips give one answer, as τ and 1/τ do at τ = 1, the hint would be a guess."""
        pairs = itertools.combinations([np.ravel(slip(d)) for slip in self.slips.values()], 2)
        return not any(comparing.agrees(one, other, self.decimals).all() for one, other in pairs)


def _require_function(answer: Any) -> None:
    reading.require_answer(answer)
    if not callable(answer):
        raise WrongAnswerError("Hand in the function itself: its name, with no brackets after it.")


def _seed(random: RandomState) -> int:
    return random.randint(2**31 - 1)


def _unseen_in_grading(random: RandomState) -> RandomState:
    """Marks are given on inputs that no hint has shown."""
    return RandomState(_seed(random)) if identity.being_graded() else random


def _call(function: Callable[..., Any], arguments: Iterable[Any]) -> Any:
    # nbgrader gives no marks to a cell that writes to stderr, even for a right answer.
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(sys.stdout):
        try:
            result = function(*copy.deepcopy(list(arguments)))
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


@dataclass(frozen=True, kw_only=True)
class Sampler(Question):
    """A function `sampler(*arguments, start, size, rng)` that returns `size` draws.

    `inputs` draws the problem, `d`. `exact` gives each parameter's exact marginal, by name and in
    the order of the columns; each needs a `ppf`. With several parameters, `start` draws them
    jointly, and `derived` can test how they vary together: it maps a further name, last in
    `exact`, to a function of `d` and the parameters. `slips` maps a hint to a wrong sampler.
    """

    inputs: Draw
    arguments: Callable[[SimpleNamespace], Sequence[Any]] = lambda d: list(vars(d).values())
    exact: Callable[[SimpleNamespace], Mapping[str, Any]]
    start: Callable[[SimpleNamespace, np.random.Generator], Any] | None = None
    derived: Mapping[str, Callable[..., np.ndarray]] = field(default_factory=dict)
    slips: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    runs: int = 30
    size: int = 2000
    min_efficiency: float = 0.02

    def judge(self, answer: Any, random: RandomState) -> None:
        _require_function(answer)
        random = _unseen_in_grading(random)
        d, seed = SimpleNamespace(**self.inputs(random)), _seed(random)
        runs = self.run(answer, d, seed)
        if runs.is_biased():
            raise WrongAnswerError(self._diagnose(runs, d, seed))
        if runs.effective_draws() < self.min_efficiency * self.size:
            raise WrongAnswerError(
                f"Your chain barely moves: its {self.size:,} draws are worth about "
                f"{runs.effective_draws():.0f} independent ones, too few to show that it is right. "
                "Check the length of the steps, and that an accepted candidate is kept."
            )

    def run(self, sampler: Callable[..., Any], d: SimpleNamespace, seed: int) -> monte_carlo.Runs:
        """Call the sampler `runs` times, each from its own draw of the exact posterior."""
        arguments, rng = self.arguments(d), np.random.default_rng(seed)
        chains = []
        for start, own in zip(self.starts(d, rng), rng.spawn(self.runs), strict=True):
            draws = _call(sampler, [*arguments, start, self.size, own])
            chains.append(reading.read_draws(draws, self.size, np.size(start)))
        return self.score(np.array(chains), d)

    def starts(self, d: SimpleNamespace, rng: np.random.Generator) -> list[Any]:
        """One draw of the exact posterior for each run."""
        if self.start:
            return [self.start(d, rng) for _ in range(self.runs)]
        (only,) = self.exact(d).values()
        return only.ppf(rng.random(self.runs)).tolist()

    def score(self, chains: np.ndarray, d: SimpleNamespace) -> monte_carlo.Runs:
        """Compare an array of shape (runs, size, parameters) with the exact posterior."""
        parameters = list(np.moveaxis(chains, -1, 0))
        with np.errstate(all="ignore"):  # A wrong sampler may leave the support.
            derived = [formula(d, *parameters) for formula in self.derived.values()]
        pairs = zip(parameters + derived, self.exact(d).values(), strict=True)
        return monte_carlo.Runs(np.hstack([monte_carlo.average_scores(*pair) for pair in pairs]))

    def _diagnose(self, runs: monte_carlo.Runs, d: SimpleNamespace, seed: int) -> str:
        quantity, way = runs.worst()
        finding = f"Your draws of {list(self.exact(d))[quantity]} are {way}, by more than chance."
        distances = {}
        for hint, slip in self.slips.items():
            with contextlib.suppress(WrongAnswerError):  # A slip that overflows matches nothing.
                distances[hint] = runs.distance(self.run(slip, d, seed))
        if distances and min(distances.values()) < runs.limit():
            return f"{finding} {min(distances, key=distances.__getitem__)}"
        return f"{finding} Try it on a posterior that you know, and compare each step."


@dataclass(frozen=True, kw_only=True)
class Tuning(Question):
    """A setting with many right values, such as a proposal's scale or a burn-in.

    `demands` maps a hint to a test of `(setting, d)`; the first test to fail gives its hint.
    `read` turns the answer into the setting, or raises `WrongAnswerError`.
    """

    demands: Mapping[str, Callable[[Any, SimpleNamespace], Any]]
    read: Callable[[Any], Any] = lambda answer: float(reading.read_numbers(answer, 1)[0])

    def judge(self, answer: Any, random: RandomState) -> None:
        reading.require_answer(answer)
        setting, d = self.read(answer), self.numbers(random)
        for hint, is_met in self.demands.items():
            if not is_met(setting, d):
                raise WrongAnswerError(hint)
