"""The Palmary service and its client."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from palmary.client import Client, Fault, PalmaryError

__all__ = ["Client", "Fault", "PalmaryError"]


def __getattr__(name: str) -> object:
    """Load the client when it is first used, since the service and most commands do without."""
    if name not in __all__:
        raise AttributeError(f"module 'palmary' has no attribute {name!r}")
    return getattr(import_module("palmary.client"), name)
