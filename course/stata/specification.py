"""The model that a command describes: its likelihood, variables, parameters and priors."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from course.priors import Prior
from course.stata import catalogue, distributions, expressions, parameters, terms
from course.stata.catalogue import Entry
from course.stata.dataset import Dataset
from course.stata.options import Options
from course.stata.syntax import Option, Span, Statement, clause

OFFSETS = {"offset": "offset({})", "exposure": "offset(log({}))"}


@dataclass
class Likelihood:
    entry: Entry
    options: Options  # where offset() and exposure() are
    named: dict[str, str] = field(default_factory=dict)  # the name of the parameter in each role
    fixed: dict[str, float] = field(default_factory=dict)
    starts: dict[str, float] = field(default_factory=dict)
    trials: Span | float | None = None
    shown: list[str] = field(default_factory=list)  # its arguments, for the model summary

    @classmethod
    def of_command(cls, entry: Entry, options: Options) -> "Likelihood":
        named = {role: role for role in entry.arguments}
        return cls(entry, options, named, shown=[parameters.braced(role) for role in named])

    @classmethod
    def read(cls, span: Span) -> "Likelihood":
        """The inside of bayesmh's likelihood()."""
        body, given = clause(span)
        found = [Option.of(body, tree) for tree in body.parse("options").children]
        if len(found) != 1:
            raise span.error("Give one likelihood, such as normal({var}) or logit.")
        entry = catalogue.likelihood(found[0].name)
        likelihood = cls(entry, Options(given, entry.options))
        inside = found[0].argument
        trees = inside.parse("expressions").children if inside and inside.text else []
        if len(trees) != len(entry.arguments):
            raise body.error(f"Write this likelihood as {entry.usage}.")
        for role, tree in zip(entry.arguments, trees, strict=True):
            likelihood._take(role, span, tree)
        return likelihood

    def _take(self, role: str, line: Span, tree: Any) -> None:
        place = line.at(tree)
        shown = "".join(place.text.split())
        if role == "trials":
            self.trials = place if tree.data == "name" else expressions.constant(line, tree)
        elif tree.data == "parameter":
            place = line.at(tree.children[0])
            name, equals, _ = (part.strip() for part in place.inside.text.partition("="))
            if not name.isidentifier() or name in self.named.values():
                raise place.error("Give this parameter a name of its own, such as {var}.")
            self.named[role], shown = name, parameters.braced(name)
            if equals:
                value = Span(line.line, line.line.index("=", place.start) + 1, place.end - 1)
                self.starts[name] = expressions.constants(value, 1)[0]
        elif role == "eta":
            raise place.error("This is the parameter to estimate, so name it: {theta}.")
        else:
            self.fixed[role] = expressions.constant(line, tree)
        self.shown.append(shown)


@dataclass
class Specification:
    likelihood: Likelihood
    design: terms.Design
    coefficients: list[str]
    names: list[str]
    trials: str | float | None
    priors: list[tuple[list[str], Prior, str]] = field(default_factory=list)

    @classmethod
    def of(
        cls,
        likelihood: Likelihood,
        statement: Statement,
        data: Dataset,
        rows: np.ndarray,
        *,
        constant: bool,
    ) -> "Specification":
        likelihood.options.refuse_together(*OFFSETS)
        extra = {
            template: data.find(word)
            for name, template in OFFSETS.items()
            if (word := likelihood.options.get(name))
        }
        trials: str | float | None
        if isinstance(likelihood.trials, Span):
            extra[""] = data.find(likelihood.trials)  # a column that is no term of the formula
            trials = data.names[extra[""]]
        else:
            trials = likelihood.trials
        design = terms.design(statement.body, data, rows, constant=constant, extra=extra)
        if "eta" not in likelihood.named:
            names = design.coefficients + list(likelihood.named.values())
            return cls(likelihood, design, design.coefficients, names, trials)
        if len(design.coefficients) > 1 or not constant:
            raise statement.body.error(
                f"{likelihood.entry.name} takes an outcome and nothing else."
            )
        return cls(
            likelihood, design, [], [likelihood.named["eta"]], 1 if trials is None else trials
        )

    def add_priors(self, arguments: list[Span]) -> None:
        for argument in arguments:
            found = distributions.read_prior(
                argument, self.names, self.likelihood.named.get("sigma2")
            )
            left = self.without_prior
            for name in found[0]:
                if name not in left:
                    raise argument.error(f"{parameters.braced(name)} already has a prior.")
                left.remove(name)
            self.priors.append(found)

    @property
    def without_prior(self) -> list[str]:
        covered = {name for members, _, _ in self.priors for name in members}
        return [name for name in self.names if name not in covered]

    def keywords(self) -> dict[str, Any]:
        """The model, as `course.fit` takes it."""
        family = self.likelihood.entry.family
        has_trials = family in ("binomial", "proportion")
        usual = all(role == name for role, name in self.likelihood.named.items())
        usual = usual and not any("." in name for name in self.coefficients)
        return {
            "family": family,
            "priors": {self._key(members): prior for members, prior, _ in self.priors},
            "trials": self.trials if has_trials else None,
            "fixed": self.likelihood.fixed or None,
            "names": None if usual else self.names,
        }

    def _key(self, members: list[str]) -> str | tuple[str, ...]:
        if len(members) == 1:
            return members[0]
        return f"{self.design.outcome}:" if members == self.coefficients else tuple(members)
