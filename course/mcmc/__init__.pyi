from . import targets as targets
from .chains import Chains as Chains
from .sampling import sample as sample
from .target import Target as Target
