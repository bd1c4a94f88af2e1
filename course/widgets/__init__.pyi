from .beta_binomial import conjugate as conjugate
from .tuning import mcmc_lab as mcmc_lab
