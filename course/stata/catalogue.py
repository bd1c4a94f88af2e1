"""The models: an entry for each command that takes `bayes:`, and each likelihood of `bayesmh`."""

from collections.abc import Collection
from dataclasses import dataclass

from course.stata.syntax import Span, expand

OFFSET = "off|set()"
EXPOSURE = f"{OFFSET} e|xposure()"


@dataclass(frozen=True)
class Entry:
    spelling: str
    title: str
    family: str
    # For a command, its ancillary parameters. For a likelihood, what each argument is: one of
    # those, "trials", or "eta" for the parameter of a plain distribution.
    arguments: tuple[str, ...] = ()
    options: str = ""
    # The option that shows exp(coefficient), and the heading of that column.
    ratio: tuple[str, str] = ("eform", "exp(b)")
    shows_ratio: bool = False
    likelihood: str = ""  # how a command's likelihood is printed, if not by its own name
    has_gibbs: bool = False

    @property
    def name(self) -> str:
        return self.spelling.replace("|", "")

    @property
    def usage(self) -> str:
        """How a likelihood is written, such as dbinomial({theta}, n)."""
        examples = {"sigma2": "{var}", "df": "df", "trials": "n", "eta": "{theta}"}
        listed = ", ".join(examples[role] for role in self.arguments)
        return f"{self.name}({listed})" if listed else self.name


ODDS, RATES = ("or", "Odds ratio"), ("irr", "IRR")

COMMANDS = [
    Entry("reg|ress", "linear regression", "normal", ("sigma2",), has_gibbs=True),
    Entry("logit", "logistic regression", "logit", (), OFFSET, ODDS),
    Entry("logistic", "logistic regression", "logit", (), OFFSET, ODDS, True, "logit"),
    Entry("prob|it", "probit regression", "probit", (), OFFSET),
    Entry("poisson", "Poisson regression", "poisson", (), EXPOSURE, RATES),
]

LIKELIHOODS = [
    Entry("norm|al", "normal regression", "normal", ("sigma2",), OFFSET),
    Entry("t", "t regression", "student_t", ("sigma2", "df"), OFFSET),
    Entry("logit", "logistic regression", "logit", (), OFFSET),
    Entry("logis|tic", "logistic regression", "logit", (), OFFSET),
    Entry("probit", "probit regression", "probit", (), OFFSET),
    Entry("binom|ial", "binomial regression", "binomial", ("trials",), OFFSET),
    Entry("binlogit", "binomial regression", "binomial", ("trials",), OFFSET),
    Entry("poisson", "Poisson regression", "poisson", (), EXPOSURE),
    Entry("dbern|oulli", "Bernoulli model", "proportion", ("eta",)),
    Entry("dbinom|ial", "binomial model", "proportion", ("eta", "trials")),
    Entry("dpois|son", "Poisson model", "rate", ("eta",)),
    Entry("dexp|onential", "exponential model", "waiting_time", ("eta",)),
]


# Stata has these too. They are told apart from slips of the keyboard.
OTHER_COMMANDS = """
    hetregress tobit intreg truncreg mvreg cloglog hetprobit binreg biprobit ologit oprobit
    hetoprobit ziologit zioprobit mlogit mprobit clogit nbreg gnbreg tpoisson tnbreg zip zinb glm
    fracreg betareg streg heckman heckprobit heckoprobit xtreg xtlogit xtprobit xtologit xtoprobit
    xtmlogit xtnlogit xtpoisson xtnbreg mixed metobit meintreg melogit meprobit mecloglog meologit
    meoprobit mepoisson menbreg meglm mestreg var dsge dsgenl
"""
OTHER_LIKELIHOODS = "lognormal lnormal exponential mvnormal oprobit ologit llf"


def command(word: Span) -> Entry:
    return _find(word, "model for bayes:", COMMANDS, OTHER_COMMANDS)


def likelihood(word: Span) -> Entry:
    return _find(word, "likelihood", LIKELIHOODS, OTHER_LIKELIHOODS)


def refuse_unavailable(word: Span, others: str, available: Collection[str]) -> None:
    if word.text.lower() in others.split():
        raise word.error(
            f"Stata's {word.text} is not available here. These are: {', '.join(available)}."
        )


def _find(word: Span, kind: str, entries: list[Entry], others: str) -> Entry:
    by_name = {entry.name: entry for entry in entries}
    refuse_unavailable(word, others, by_name)
    return by_name[expand(word, kind, [entry.spelling for entry in entries])]
