"""Expand a formula's tree into terms: a * b is a + b + a:b.

A term is a set of factors, so a:b and b:a are one term. The intercept is the empty set.
"""

from copy import deepcopy
from typing import Any, NamedTuple

from formulae import expr, terms
from formulae.token import Token

from course.models.formula_syntax import CallReader, predictor_name

INTERCEPT = "_cons"
MOST_COLUMNS = 1000

Term = frozenset[int]
CONSTANT: Term = frozenset()


class Call(terms.Call):
    """formulae's own comparison of two calls can raise."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Call) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)


class GroupTerm(NamedTuple):
    """As in (1 + x | subject); or, with effects that are not correlated, (1 + x || subject)."""

    columns: tuple[str, ...]  # that tell the groups apart
    tree: Any  # a formula with no outcome, for what differs between them
    is_correlated: bool


class Expansion:
    def __init__(self, tree: Any) -> None:
        self.groups: list[GroupTerm] = []
        self.factors: list[Any] = []  # in the order of their first mention
        self.is_interval = _is_interval(tree.left)
        sides = tree.left.args if self.is_interval else _summands(tree.left)
        self.outcomes = [self._outcome(node) for node in sides if not _is_number(node, 0)]
        # Main effects come first, because each term is coded to add only what is new.
        self.terms = sorted(self._expand(self._without_groups(tree.right)), key=len)

    def fresh_terms(self) -> list[Any]:
        """As formulae takes them. It keeps data in a factor, so each use gets copies."""
        made = []
        for term in self.terms:
            factors = [deepcopy(self.factors[k]) for k in sorted(term)]
            if len(factors) > 1 and any(_is_offset(factor) for factor in factors):
                raise ValueError("an offset cannot be part of an interaction")
            made.append(terms.Term(*factors) if factors else terms.Intercept())
            if not factors:
                made[-1].name = INTERCEPT  # a column may be named Intercept
        return made

    def _without_groups(self, node: Any) -> Any:
        if not _is_sum(node):
            return node
        left = self._without_groups(node.left)
        inside: Any = getattr(node.right, "expression", None)
        bar = inside.operator.lexeme if isinstance(inside, expr.Binary) else ""
        if bar not in ("|", "||") or node.operator.lexeme == "-":
            return expr.Binary(left, node.operator, node.right)
        tree = expr.Binary(expr.Literal(0), Token("TILDE", "~"), _after_one(inside.left))
        self.groups += [GroupTerm(columns, tree, bar == "|") for columns in _levels(inside.right)]
        return left

    def _outcome(self, node: Any) -> Any:
        if isinstance(node, expr.Variable):
            return terms.Variable(node.name.lexeme, node.level.value if node.level else None)
        if not isinstance(node, expr.Call):
            raise ValueError("the outcome must be a column, or a call such as log(y) or I(y / n)")
        return Call(CallReader(node).resolve())

    def _expand(self, node: Any) -> list[Term]:
        if isinstance(node, expr.Grouping):
            return self._expand(node.expression)
        if isinstance(node, expr.Variable):
            return self._factor(terms.Variable(predictor_name(node)))
        if isinstance(node, expr.Call):
            return self._factor(Call(CallReader(node).resolve()))
        if _is_number(node, 1):
            return [CONSTANT]
        if not isinstance(node, expr.Binary):
            raise ValueError(
                "a term must be a column or a call, not a number, a sign or quoted text. Put "
                "arithmetic inside I(), as in I(x / 100), and a name with spaces in backticks"
            )
        found = list(dict.fromkeys(self._combine(node)))
        if len(found) > MOST_COLUMNS:
            raise ValueError(f"it has more than {MOST_COLUMNS:,} terms")
        return found

    def _combine(self, node: Any) -> list[Term]:
        sign = node.operator.lexeme
        if sign in ("|", "||"):
            raise ValueError("a group term goes in brackets and is added, as in x + (1 | subject)")
        left = self._expand(node.left)
        if sign == "**":
            return _power(left, node.right)
        if sign == "+" and _means_no_intercept(node.right):
            return [term for term in left if term != CONSTANT]
        right = self._expand(node.right)
        if sign == "+":
            return left + right
        if sign == "-" and set(right) - {CONSTANT} <= set(left):
            return [term for term in left if term not in right]
        if sign == "-":
            raise ValueError("- takes out a term that is not there. For a difference, use I(a - b)")
        if sign not in (":", "*", "/") or CONSTANT in left + right:
            raise ValueError(f"arithmetic goes inside I(), as in I(a {sign} b)")
        if sign == "/":
            return left + _cross([CONSTANT.union(*left)], right)
        return _cross(left, right) if sign == ":" else left + right + _cross(left, right)

    def _factor(self, factor: Any) -> list[Term]:
        if factor not in self.factors:
            self.factors.append(factor)
        return [frozenset([self.factors.index(factor)])]


def _is_sum(node: Any) -> bool:
    return isinstance(node, expr.Binary) and node.operator.lexeme in ("+", "-")


def _after_one(node: Any) -> Any:
    """Like a whole formula, a group term has an intercept unless it says "0 +"."""
    if _is_sum(node):
        return expr.Binary(_after_one(node.left), node.operator, node.right)
    return expr.Binary(expr.Literal(1), Token("PLUS", "+"), node)


def _levels(node: Any) -> list[tuple[str, ...]]:
    """school/class is two groupings: the schools, and the classes within them, school:class."""
    if isinstance(node, expr.Variable):
        return [(predictor_name(node),)]
    if not (isinstance(node, expr.Binary) and node.operator.lexeme in ("/", ":")):
        raise ValueError("the groups after | must be a column, or columns joined by / or :")
    outer = _levels(node.left)
    inner = [outer[-1] + columns for columns in _levels(node.right)]
    return (outer if node.operator.lexeme == "/" else outer[:-1]) + inner


def _is_interval(node: Any) -> bool:
    if not (isinstance(node, expr.Call) and node.callee.name.lexeme == "interval"):
        return False
    if len(node.args) != 2:
        raise ValueError("an interval has two limits: interval(lower, upper)")
    return True


def _summands(node: Any) -> list[Any]:
    is_sum = isinstance(node, expr.Binary) and node.operator.lexeme == "+"
    return [*_summands(node.left), node.right] if is_sum else [node]


def _cross(left: list[Term], right: list[Term]) -> list[Term]:
    return [a | b for a in left for b in right]


def _power(base: list[Term], exponent: Any) -> list[Term]:
    """(a + b + c) ** 2 is every term and every pair. So x ** 2 would be x, which nobody means."""
    order = getattr(exponent, "value", None)
    if len(base) < 2 or not isinstance(order, int) or order < 1:
        raise ValueError("for a power, write I(x ** 2)")
    found = base
    for _ in range(min(order, len(base)) - 1):
        if len(found) <= MOST_COLUMNS:
            found = list(dict.fromkeys(found + _cross(found, base)))
    return found


def _is_number(node: Any, value: int) -> bool:
    return isinstance(node, expr.Literal) and node.value == value


def _means_no_intercept(node: Any) -> bool:
    is_negated = isinstance(node, expr.Unary) and node.operator.lexeme == "-"
    return _is_number(node.right, 1) if is_negated else _is_number(node, 0)


def _is_offset(factor: Any) -> bool:
    return isinstance(factor, Call) and factor.call.callee == "offset"
