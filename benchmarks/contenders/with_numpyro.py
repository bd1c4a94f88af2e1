"""The variant is the kind of mass matrix: diag or dense. A whole chain is compiled beforehand."""

import jax
import numpy as np
import numpyro
import protocol
from numpyro import distributions, infer

numpyro.enable_x64()
y, X = protocol.arrays()


def model() -> None:
    beta = numpyro.sample("beta", distributions.Normal(np.zeros(X.shape[1]), 100))
    numpyro.sample("y", distributions.BernoulliLogits(X @ beta), obs=y)


@jax.jit
def chain(key: jax.Array) -> jax.Array:
    kernel = infer.NUTS(model, dense_mass=protocol.VARIANT == "dense")
    draws = 2500 if len(y) < 1000 else 1000
    mcmc = infer.MCMC(kernel, num_warmup=1000, num_samples=draws, progress_bar=False)
    mcmc.run(key)
    return mcmc.get_samples()["beta"]


def sample(seed: int) -> np.ndarray:
    return np.array([chain(key) for key in jax.random.split(jax.random.key(seed), 4)])


protocol.race(lambda: None, sample)
