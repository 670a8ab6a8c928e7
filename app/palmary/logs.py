"""Logging: one JSON object a line, on standard error."""

import logging
import sys
import traceback
from contextlib import suppress
from datetime import UTC, datetime

from pydantic_core import to_json

from palmary.problems import OperatorError

_logger = logging.getLogger("palmary")


def event(name: str, level: int = logging.INFO, /, **fields: object) -> None:
    """Log an event. No field may hold a subject's id, an image, a template or a secret."""
    # Every search passes here, and a LogRecord would cost more than the rest of the line.
    if _logger.isEnabledFor(level):
        line = {"time": datetime.now(UTC), "level": logging.getLevelName(level), "event": name}
        # A full disk under the log must not fail the request.
        with suppress(OSError):
            sys.stderr.write(to_json(line | fields).decode() + "\n")


def failure(name: str, error: BaseException, /, **fields: object) -> None:
    """Log where an error arose, and its message only if that is known to quote no personal data."""
    frames = traceback.extract_tb(error.__traceback__)
    trace = [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames]
    if isinstance(error, OperatorError):
        fields["cause"] = str(error)
    event(name, logging.ERROR, error=type(error).__name__, trace=trace, **fields)


class _LibraryHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and record.exc_info[1]:
            failure(record.name, record.exc_info[1])
        else:
            event(record.name, record.levelno, message=record.getMessage())


def configure(level: str) -> None:
    """Set the level, and give libraries' warnings the same form."""
    logging.basicConfig(level=logging.WARNING, handlers=[_LibraryHandler()], force=True)
    logging.captureWarnings(True)
    _logger.setLevel(level.upper())
