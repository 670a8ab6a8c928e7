"""Warm the matcher up, and say so if that means a long wait."""

from numba.core import event

from palmary import logs
from palmary_models.matching.warmup import warm_up


class _Announcer(event.Listener):  # type: ignore[misc]
    """Hears of each kernel that numba does not find in its cache."""

    announced = False

    def on_start(self, _: object) -> None:
        if not self.announced:
            self.announced = True
            logs.event("compiling", note="This takes a minute. Later starts use the result.")

    def on_end(self, _: object) -> None:
        pass


def warm_up_aloud() -> None:
    """Load the kernels, and log it if they have to be compiled first."""
    with event.install_listener("numba:compile", _Announcer()):
        warm_up()
