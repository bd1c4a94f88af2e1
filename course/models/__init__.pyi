from .comparison import compare as compare
from .fitting import fit as fit
from .model import Model as Model
from .result import Fit as Fit
