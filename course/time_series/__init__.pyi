from .dsge_fit import DsgeFit as DsgeFit
from .dsge_fitting import dsge as dsge
from .minnesota import Minnesota as Minnesota
from .paths import Forecast as Forecast
from .paths import Responses as Responses
from .var_fit import VarFit as VarFit
from .var_fitting import choose_lags as choose_lags
from .var_fitting import var as var
