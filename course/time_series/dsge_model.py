"""A DSGE model: its variables, its steady state, and its equations made linear there.

With w the states and then the controls, as deviations, the equations become A E(w') = B w.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy
from scipy import optimize

from course import errors
from course.time_series import dsge_equations
from course.time_series.dsge_equations import Equation, ahead, now, parameter
from course.time_series.dsge_solution import NoSolutionError

TOLERANCE = 1e-10
TRIES = 30


@dataclass(frozen=True)
class Roles:
    shocked: list[str]  # states with a shock
    carried: list[str]  # states with none, such as capital
    observed: list[str]
    unobserved: list[str]

    @classmethod
    def marked(cls, equations: list[Equation]) -> "Roles":
        """In a linear model each equation is for the variable on its left, and gives its role."""
        roles = cls([], [], [], [])
        for equation in equations:
            marks, name = set(equation.marks), equation.subject
            is_state = "state" in marks
            if (
                is_state != equation.left.has(ahead(name))
                or ("unobserved" if is_state else "noshock") in marks
            ):
                raise errors.InputError(
                    f'In ({equation.text}): a state\'s is like "F.z = ..., state", perhaps '
                    'with noshock; and a control\'s like "x = ...", perhaps with unobserved.'
                )
            if is_state:
                (roles.carried if "noshock" in marks else roles.shocked).append(name)
            else:
                (roles.unobserved if "unobserved" in marks else roles.observed).append(name)
        return roles

    @property
    def states(self) -> list[str]:
        return self.shocked + self.carried

    @property
    def variables(self) -> list[str]:
        return self.states + self.observed + self.unobserved


class Dsge:
    def __init__(
        self, equations: str | Sequence[str], roles: Roles | None = None, *, in_logs: bool = True
    ) -> None:
        """With `roles`, the equations may be nonlinear; deviations are relative if `in_logs`."""
        self.equations = dsge_equations.read(equations)
        self.is_linear, self.in_logs = roles is None, roles is not None and in_logs
        self.roles = roles or Roles.marked(self.equations)
        self.parameters = list(dict.fromkeys(p for e in self.equations for p in e.parameters))
        self._check()

        names = self.roles.variables
        current, later = [now(name) for name in names], [ahead(name) for name in names]
        residuals = sympy.Matrix([equation.left - equation.right for equation in self.equations])
        slopes = sympy.Matrix.vstack(residuals.jacobian(later), -residuals.jacobian(current))
        at_rest = dict(zip(later, current, strict=True))
        if self.is_linear:
            self._check_linear(residuals, slopes, current + later)
        elif self.in_logs:
            slopes *= sympy.diag(*current)
        arguments = [[parameter(name) for name in self.parameters], current]

        def as_function(matrix: Any) -> Any:
            entries = [entry.xreplace(at_rest) for entry in matrix]
            return sympy.lambdify(arguments, entries, "math", dummify=True, cse=True)

        self._slopes, self._residuals = as_function(slopes), as_function(residuals)
        self._rest = np.full(len(names), 0.0 if self.is_linear else 1.0)

    def settle(self, values: list[float], guess: Mapping[str, float]) -> None:
        """Search widely for the steady state at these parameters. Later searches start from it."""
        first, rng = self._rest.copy(), np.random.default_rng(0)
        for name, value in guess.items():
            place = self.roles.variables.index(
                errors.one_of("A variable", name, self.roles.variables)
            )
            first[place] = (errors.positive if self.in_logs else errors.number)(name, value)
        for attempt in range(TRIES):
            start = first * np.exp(min(attempt, 1) * rng.standard_normal(len(first)))
            if (found := self._root(values, start, "lm")) is not None:
                self._rest = found
                return
        raise self._no_steady_state()

    def steady_state(self, values: list[float]) -> np.ndarray:
        if self.is_linear or np.abs(self._off(values, self._rest)).max() < TOLERANCE:
            return self._rest
        if (found := self._root(values, self._rest, "hybr")) is None:
            raise self._no_steady_state()
        return found

    def linearised(self, values: list[float]) -> np.ndarray:
        """A and B."""
        try:
            entries = np.array(self._slopes(values, self.steady_state(values).tolist()), float)
        except NoSolutionError:
            raise
        except (ArithmeticError, TypeError, ValueError):
            raise NoSolutionError(
                "undefined", "an equation is undefined, as a division by 0 is"
            ) from None
        return entries.reshape(2, len(self._rest), -1)

    def _off(self, values: list[float], levels: np.ndarray) -> np.ndarray:
        try:
            return np.array(self._residuals(values, levels.tolist()), float)
        except (ArithmeticError, TypeError, ValueError):  # such as the log of a negative number
            return np.full(len(levels), 1e10)

    def _root(self, values: list[float], start: np.ndarray, method: str) -> np.ndarray | None:
        there, back = (np.log, np.exp) if self.in_logs else (np.positive, np.positive)
        with np.errstate(all="ignore"):
            found = optimize.root(
                lambda u: self._off(values, back(u)), there(start), method=method, tol=1e-13
            )
        # In logs, equations such as y = c + i also balance as everything nears 0.
        is_real = not self.in_logs or np.abs(found.x).max() < 15
        return back(found.x) if is_real and np.abs(found.fun).max() < TOLERANCE else None

    def _no_steady_state(self) -> NoSolutionError:
        kind = " with every variable above 0, which a model in logs needs" * self.in_logs
        return NoSolutionError("no steady state", f"no steady state was found{kind}")

    def _check(self) -> None:
        roles, used = self.roles, {name for e in self.equations for name in e.variables}
        if not self.is_linear and any(equation.marks for equation in self.equations):
            raise errors.InputError(
                "With observed=, say what each variable is by the options alone."
            )
        if twice := [name for name in roles.variables if roles.variables.count(name) > 1]:
            raise errors.InputError(f"{twice[0]} has two equations or two roles. It needs one.")
        if unknown := sorted(used - set(roles.variables)):
            raise errors.InputError(
                f"{unknown[0]} has no {'equation' if self.is_linear else 'role'}. If it is a "
                f"parameter, write {{{unknown[0]}}}."
            )
        if idle := sorted(set(roles.variables) - used):
            raise errors.InputError(f"{idle[0]} is in none of the equations.")
        if len(self.equations) != len(used):
            raise errors.InputError(
                f"There are {len(self.equations)} equations for {len(used)} variables."
            )
        if not 0 < len(roles.observed) <= len(roles.shocked):
            raise errors.InputError(
                f"{len(roles.observed)} variable(s) are observed, for {len(roles.shocked)} "
                "shock(s). A likelihood needs an observed variable, and a shock for each one."
            )

    def _check_linear(self, residuals: Any, slopes: Any, symbols: list[Any]) -> None:
        for k, equation in enumerate(self.equations):
            is_curved = slopes[k :: len(self.equations), :].has(*symbols)
            if is_curved or residuals[k].xreplace(dict.fromkeys(symbols, sympy.S.Zero)) != 0:
                raise errors.InputError(
                    f"({equation.text}) is not linear, or has a constant. Write it in deviations "
                    "from the steady state, or name the variables' roles for a nonlinear model."
                )
