"""The one error that the client raises."""

from palmary.problems import Fault
from palmary.schemas import Problem

_FAULTS = {fault.type: fault for fault in Fault}


class PalmaryError(Exception):
    """A call failed. `problem` is the service's problem document, or one made in its place."""

    def __init__(self, problem: Problem, request_id: str | None = None) -> None:
        super().__init__(problem, request_id)
        self.problem = problem
        self.request_id = request_id

    def __str__(self) -> str:
        return self.problem.detail

    @property
    def fault(self) -> Fault | None:
        """The kind of error that the service reported, if it is the service that did."""
        return _FAULTS.get(self.problem.type)


def not_sent(detail: str) -> PalmaryError:
    """Make the error for an argument from which no request can be made."""
    return _own("not-sent", "The request could not be made", 0, detail)


def no_reply(detail: str) -> PalmaryError:
    """Make the error for a connection that failed or timed out."""
    return _own("no-reply", "The service did not answer", 0, detail)


def foreign_reply(status: int, detail: str) -> PalmaryError:
    """Make the error for a reply from something else, such as a proxy."""
    return _own("foreign-reply", "The reply is not Palmary's", status, detail)


def _own(name: str, title: str, status: int, detail: str) -> PalmaryError:
    kind = f"urn:palmary:client:{name}"
    return PalmaryError(Problem(type=kind, title=title, status=status, detail=detail))
