"""The models: an entry for each command that takes `bayes:`, and each likelihood of `bayesmh`."""

from dataclasses import dataclass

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


def named(entries: list[Entry], name: str) -> Entry:
    return next(entry for entry in entries if entry.name == name)
