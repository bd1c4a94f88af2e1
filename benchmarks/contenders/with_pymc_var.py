"""A conjugate VAR of three series in PyMC, sampled by nutpie. The variant is its mass matrix.

The table has Y and then X, with the prior as extra rows. FAMILY is the power N in the posterior
|Ω|^((N − 4) / 2) exp(−tr(Eᵀ E Ω) / 2), where E = Y − X B and Ω = Σ⁻¹ = W Wᵀ.
"""

import numpy as np
import nutpie
import protocol
import pymc
import pytensor.tensor as tensor

Y, X = np.split(np.loadtxt(protocol.TABLE, delimiter=",", skiprows=1), [3], axis=1)
with pymc.Model() as model:
    B = pymc.Flat("B", shape=(X.shape[1], 3))
    log_diagonal, below = pymc.Flat("log_diagonal", shape=3), pymc.Flat("below", shape=3)
    W = tensor.diag(np.exp(log_diagonal))[np.tril_indices(3, -1)].set(below)
    powers = float(protocol.FAMILY) - np.arange(3)  # with the Jacobian of Ω
    pymc.Potential("posterior", powers @ log_diagonal - (((Y - X @ B) @ W) ** 2).sum() / 2)
compiled = nutpie.compile_pymc_model(model)


def sample(seed: int) -> np.ndarray:
    options = {"adaptation": protocol.VARIANT, "progress_bar": False}
    run = nutpie.sample(compiled, draws=2500, chains=4, cores=1, seed=seed, **options).posterior
    return np.dstack(
        [run[name].values.reshape(4, 2500, -1) for name in ("B", "log_diagonal", "below")]
    )


protocol.race(lambda: None, sample)
