from .joint import normal_gamma as normal_gamma
from .updating import conjugate as conjugate
from .tuning import mcmc_lab as mcmc_lab
from .block_lab import blocking as blocking
from .stepper import mcmc_steps as mcmc_steps
