"""One file a model. Each is imported on first use, which keeps torch away from linear models."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
