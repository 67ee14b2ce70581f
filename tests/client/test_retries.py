"""The client behind a proxy that fails in planned ways."""

import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from facemotion import Client, errors
from facemotion.client import UnexpectedAnswer, Unreachable
from facemotion.schemas.problems import to_problem


class FlakyProxy(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.arrivals.append(time.monotonic())
        body = self.rfile.read(int(self.headers["content-length"]))
        mishap = self.server.mishaps.pop(0) if self.server.mishaps else None
        if isinstance(mishap, errors.FacemotionError):
            problem = to_problem(mishap)
            self.answer(problem.status, problem.model_dump_json().encode())
        elif isinstance(mishap, int):
            self.answer(mishap, b"<html>a proxy's page</html>")
        else:
            response = self.server.service.post(self.path, content=body, headers=dict(self.headers))
            if mishap != "lose the answer":
                self.answer(response.status_code, response.content)

    def answer(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def proxy(server, client):
    with HTTPServer(("127.0.0.1", 0), FlakyProxy) as proxy:
        proxy.service, proxy.mishaps, proxy.arrivals = server.http, [], []
        proxy.url = f"http://127.0.0.1:{proxy.server_port}"
        threading.Thread(target=proxy.serve_forever, args=[0.01]).start()
        with Client(proxy.url, server.key, collection=client.collection, retries=2) as proxy.client:
            yield proxy
        proxy.shutdown()


def test_an_enrollment_whose_answer_is_lost_is_stored_once(proxy, client, person):
    proxy.mishaps = ["lose the answer", 502]
    enrollment = proxy.client.enroll("ada", person(10).enroll)
    assert len(proxy.arrivals) == 3
    assert list(client.list_enrollments("ada")) == [enrollment]


def test_a_key_whose_answer_is_lost_is_not_issued_again(proxy):
    proxy.mishaps = ["lose the answer"]
    with pytest.raises(Unreachable):
        proxy.client.create_key("kiosk", ["match"])
    assert len(proxy.arrivals) == 1


def test_any_call_waits_as_long_as_a_busy_service_asks(proxy):
    proxy.mishaps = [errors.Busy("Busy.", retry_after=1)]
    assert proxy.client.create_key("kiosk", ["match"]).name == "kiosk"
    assert proxy.arrivals[1] - proxy.arrivals[0] >= 1


@pytest.mark.parametrize(
    ("mishap", "raised", "tries"),
    [
        (504, Unreachable, 3),
        (200, UnexpectedAnswer, 1),
        (404, UnexpectedAnswer, 1),
        (errors.Throttled("Wait.", retry_after=300), errors.Throttled, 1),
    ],
)
def test_only_what_may_pass_is_retried_and_not_for_ever(proxy, mishap, raised, tries):
    proxy.mishaps = [mishap] * 5
    with pytest.raises(raised):
        proxy.client.identify(b"clip")
    assert len(proxy.arrivals) == tries


def test_calls_to_this_machine_bypass_the_environments_proxy(proxy, server, monkeypatch):
    monkeypatch.setenv("http_proxy", proxy.url)
    monkeypatch.setenv("no_proxy", "")
    with Client(server.url, server.key) as direct:
        assert direct.create_key("kiosk", ["match"]).name == "kiosk"
    assert proxy.arrivals == []
