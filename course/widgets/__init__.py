"""Live explorers for JupyterLab.

The public names are listed in `__init__.pyi`. Each is imported on first use, so that only the
MCMC lab waits for numba. No module here may share a name with a public function.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
