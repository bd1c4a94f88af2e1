"""How strongly a chain remembers its past."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from course import errors


def autocorrelation(x: ArrayLike, lags: int = 40) -> np.ndarray:
    """The correlation of draws 0, 1, ..., `lags` steps apart, for each chain in `x`.

    A chain that never moves has autocorrelation 1 at every lag.
    """
    draws = np.atleast_1d(np.asarray(x, dtype=float))
    length = draws.shape[-1]
    lags = errors.whole("lags", lags)
    if lags >= length:
        raise errors.InputError(f"lags must be under the chain's length, {length}, but is {lags}.")
    if not np.isfinite(draws).all():
        raise errors.InputError("The draws hold missing or infinite values.")
    centred = draws - draws.mean(axis=-1, keepdims=True)
    # Padding keeps the end of the chain from wrapping round to its start.
    padded = fft.next_fast_len(length + lags, real=True)
    power = np.abs(fft.rfft(centred, padded)) ** 2
    covariance = fft.irfft(power, padded)[..., : lags + 1]
    moves = np.ptp(draws, axis=-1, keepdims=True) > 0
    return np.divide(covariance, covariance[..., :1], out=np.ones_like(covariance), where=moves)
