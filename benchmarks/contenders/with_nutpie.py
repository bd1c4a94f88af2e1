"""The variant is nutpie's kind of mass matrix: diag or low_rank."""

from typing import Any

import arviz
import nutpie
import protocol
import pymc

y, X = protocol.arrays()
with pymc.Model() as model:
    beta = pymc.Normal("beta", sigma=100, shape=X.shape[1])
    pymc.Bernoulli("y", logit_p=X @ beta, observed=y)
compiled = nutpie.compile_pymc_model(model)


def run(seed: int) -> Any:
    options = {"adaptation": protocol.VARIANT, "progress_bar": False}
    return nutpie.sample(compiled, draws=2500, chains=4, cores=1, seed=seed, **options)


protocol.race(lambda: str(arviz.summary(run(0))), lambda seed: run(seed).posterior["beta"].values)
