import pandas as pd
import protocol

import course
from course import priors

table = pd.read_csv(protocol.TABLE)
formula = "y ~ " + " + ".join(table.columns[1:])
chosen = {"y:": priors.Normal(0, var=10_000)}
if protocol.FAMILY == "normal":
    chosen = {"y:": priors.Normal(0, var=100), "sigma2": priors.InverseGamma(10, scale=10)}


def fit(seed: int) -> course.Fit:
    return course.fit(formula, table, protocol.FAMILY, chosen, seed=seed, threads=1)


protocol.race(lambda: str(fit(0).summary()), lambda seed: fit(seed).draws)
