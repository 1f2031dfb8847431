"""What turns samples into probabilities. Names load on first use, so live decoding needs no torch."""

import sys

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

# A model that version 0.1 pickled whole names its classes by the modules that held them then.
for _former_module in ("batch_norm", "habituation", "network"):
    sys.modules[f"{__name__}.{_former_module}"] = sys.modules[__name__]
