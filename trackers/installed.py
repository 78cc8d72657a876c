"""Says what to install where the harness was set up without PyTorch."""

from importlib.util import find_spec

from harness import InputError

NETWORK_PACKAGES = ("torch", "torchvision", "timm")


def require_torch() -> None:
    if missing := [name for name in NETWORK_PACKAGES if not find_spec(name)]:
        raise InputError(f"The built-in networks need PyTorch and timm. Run `pip install {' '.join(missing)}`.")
