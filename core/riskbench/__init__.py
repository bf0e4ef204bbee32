"""Compare insurance models fairly. The public API is listed in `__init__.pyi`."""

import lazy_loader

# Names load on first use, so the window and `--help` start without pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
