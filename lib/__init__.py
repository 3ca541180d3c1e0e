"""Latent Factors: the library behind the course.

`__init__.pyi` lists the public names. Each is imported on first use, so `import lib` is instant.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
