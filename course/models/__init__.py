"""Formula, data, family and priors become a log density; its draws become a `Fit`."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
