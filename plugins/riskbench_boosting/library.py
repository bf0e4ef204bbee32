"""LightGBM, without the second that it spends importing scikit-learn for wrappers unused here."""

import sys

if "sklearn" in sys.modules or "lightgbm" in sys.modules:
    from lightgbm import Booster, Dataset
else:
    sys.modules["sklearn"] = None  # type: ignore[assignment]
    try:
        from lightgbm import Booster, Dataset
    finally:
        # Forgotten, so that another plugin's import gets the whole library.
        for name in [n for n in sys.modules if n.partition(".")[0] in ("sklearn", "lightgbm")]:
            del sys.modules[name]

__all__ = ["Booster", "Dataset"]
