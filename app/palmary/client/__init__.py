"""Call a Palmary service from Python."""

from palmary.client.errors import PalmaryError
from palmary.client.recognition import Client
from palmary.problems import Fault

__all__ = ["Client", "Fault", "PalmaryError"]
