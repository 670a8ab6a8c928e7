import httpx
import pytest

from palmary import Client, Fault, PalmaryError
from palmary.client import connection
from palmary.problems import ServiceError
from tests.service.harness import png


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(connection, "time", type("Clock", (), {"sleep": taken.append}))
    return taken


def refusal(fault, **members):
    problem = ServiceError(fault, "No.", **members).problem
    return httpx.Response(fault.status, content=problem.model_dump_json())


def attempts(outcome, call):
    """Count the requests of a call that always meets this reply or exception."""
    seen = []

    def answer(request):
        seen.append(request)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    with pytest.raises(PalmaryError) as caught:
        call(Client(key="secret", transport=httpx.MockTransport(answer)))
    return len(seen), caught.value


def test_an_enrolment_whose_reply_is_lost_is_stored_once(sqlite_server, gallery, client):
    class LosesTheFirstReply(httpx.HTTPTransport):
        replies = 0

        def handle_request(self, request):
            response = super().handle_request(request)
            self.replies += 1
            if self.replies == 1:
                response.close()
                raise httpx.ReadError("reset")
            return response

    transport = LosesTheFirstReply()
    with Client(
        sqlite_server.url, sqlite_server.api.key, gallery=gallery, transport=transport
    ) as flaky:
        stored = flaky.enrol("ana", png(1))
    assert transport.replies == 2
    assert client.subject("ana").samples == stored.samples


@pytest.mark.parametrize(
    ("outcome", "searches", "writes"),
    [
        (httpx.ConnectError("refused"), 4, 4),
        (refusal(Fault.OVERLOADED), 4, 4),
        (refusal(Fault.RATE_LIMITED, retry_after=2), 4, 4),
        (refusal(Fault.RATE_LIMITED, retry_after=60), 1, 1),
        (httpx.ReadTimeout("timed out"), 4, 1),
        (refusal(Fault.UNAVAILABLE), 4, 1),
        (httpx.Response(502, text="<html>"), 4, 1),
        (refusal(Fault.INTERNAL_ERROR), 1, 1),
        (refusal(Fault.FORBIDDEN), 1, 1),
    ],
)
def test_a_write_is_repeated_only_if_it_cannot_have_happened(outcome, searches, writes):
    assert attempts(outcome, lambda client: client.identify(b"x"))[0] == searches
    assert attempts(outcome, lambda client: client.create_key("a", ["enrol"]))[0] == writes
    assert attempts(outcome, lambda client: client.erase_subject("ana"))[0] == writes


def test_the_pause_is_as_long_as_the_service_asks(pauses):
    attempts(refusal(Fault.RATE_LIMITED, retry_after=2), Client.api_keys)
    assert pauses == [2, 2, 2]


@pytest.mark.parametrize(
    "reply",
    [httpx.Response(200, text="Log in"), httpx.Response(308, headers={"location": "https://x/"})],
)
def test_another_servers_reply_is_never_taken_for_success(reply):
    for call in (Client.api_keys, lambda client: client.erase_subject("ana")):
        count, error = attempts(reply, call)
        assert (count, error.problem.type) == (1, "urn:palmary:client:foreign-reply")


@pytest.mark.parametrize(
    "arguments", [("localhost:8000",), ("http://me:secret@host",), ("http://host", "sec\nsecret")]
)
def test_a_bad_address_or_key_is_refused_without_repeating_it(arguments):
    with pytest.raises(PalmaryError) as caught:
        Client(*arguments)
    assert "secret" not in str(caught.value)
