"""Several real processes on one PostgreSQL."""

import os
import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psutil
import pytest

from demo.server import Server
from tests.support.calls import ASYNC, Gallery, eventually, finished, refusal

pytestmark = pytest.mark.faults

# Loaded by the service and by each worker. It notes every use of the network, and lets none happen.
WATCHER = """
import os, sys

def watch(event, arguments):
    if event in {"socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"}:
        if "127.0.0.1" not in repr(arguments[:1] if "get" in event else arguments[1:]):
            note(f"{event} {arguments}")
            raise OSError("blocked by the test")

def note(line):
    with open(os.environ["NETWORK_LOG"], "a") as log:
        print(line, file=log)

note("watching")
sys.addaudithook(watch)
"""


@pytest.fixture
def nodes(tmp_path, model_dir, postgres):
    """Two that share nothing but a new database, started at the same moment."""
    shared = {
        "database_url": postgres.new_database(),
        "admin_key": secrets.token_hex(16),
        "encryption_key": secrets.token_hex(32),
    }
    starting = [Server(tmp_path / name, model_dir=model_dir, workers=1, **shared) for name in "ab"]
    with ExitStack() as running:
        for node in starting:
            running.callback(node.kill)
        yield [running.enter_context(node) for node in starting]


def test_what_one_node_acknowledges_holds_in_the_others_next_answer(nodes, person):
    here = Gallery.create(nodes[0].http)
    there = here.through(nodes[1].http)

    for number in (1, 7, 10):
        here.enroll(f"p{number}", person(number).enroll).raise_for_status()
        assert there.identify(person(number).probe).json()["subject_id"] == f"p{number}"
        there.delete(f"p{number}").raise_for_status()
        assert here.identify(person(number).probe).json()["candidates"] == []

    with ThreadPoolExecutor() as threads:
        clip = person(35).enroll
        raced = threads.map(lambda gallery, name: gallery.enroll(name, clip), (here, there), "ab")
    assert sorted(response.status_code for response in raced) == [201, 409]

    here.change_profile("classic").raise_for_status()
    answer = there.identify(person(35).probe).json()
    assert (answer["profile"], len(answer["candidates"])) == ("classic", 1)

    key = nodes[0].http.post("/v1/keys", json={"name": "kiosk", "rights": ["match"]}).json()
    kiosk = nodes[1].client(key["secret"])
    assert kiosk.get("/v1/status").status_code == 200
    nodes[0].http.delete(f"/v1/keys/{key['id']}")
    assert refusal(kiosk.get("/v1/status")) == (401, "unauthorized")


def test_the_jobs_of_a_node_that_never_returns_take_effect_once_within_a_minute(nodes, person):
    doomed, survivor = nodes
    gallery = Gallery.create(doomed.http)
    clips = {f"p{number}": person(number).enroll for number in range(1, 25)}
    jobs = [gallery.enroll(name, clip, headers=ASYNC) for name, clip in clips.items()]
    eventually(lambda: doomed.events("job ended"))

    doomed.kill()

    gallery = gallery.through(survivor.http)

    def all_enrolled_and_still_answering():
        assert gallery.identify(person(1).probe).status_code == 200
        return len(gallery.enrollment_counts()) == len(clips)

    eventually(all_enrolled_and_still_answering, seconds=60, pause=1)
    assert {finished(survivor.http, job)["status"] for job in jobs} == {"succeeded"}
    assert gallery.enrollment_counts() == dict.fromkeys(clips, 1)


def test_the_service_and_its_workers_connect_only_to_the_database(
    start_server, postgres, person, tmp_path, monkeypatch
):
    database_url, log = postgres.new_database(), tmp_path / "network.txt"
    (tmp_path / "sitecustomize.py").write_text(WATCHER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("NETWORK_LOG", str(log))
    monkeypatch.setenv("HOME", str(tmp_path))  # no earlier opt-out from any library's reporting
    monkeypatch.delenv("CI", raising=False)  # OpenVINO keeps quiet where this is set
    server = start_server(database_url=database_url)
    gallery = Gallery.create(server.http)

    finished(server.http, gallery.enroll("ada", person(10).enroll, headers=ASYNC))
    assert gallery.identify(person(10).probe).json()["subject_id"] == "ada"

    # The watcher sees only Python's sockets, so look at the native libraries' too.
    service, own_port = psutil.Process(server.process.pid), server.http.base_url.port
    peers = {
        tuple(connection.raddr)
        for process in (service, *service.children(recursive=True))
        for connection in process.net_connections()
        if connection.laddr.port != own_port
    }
    assert peers == {("127.0.0.1", postgres.port)}
    server.process.terminate()
    server.process.wait(30)
    lines = log.read_text().splitlines()
    assert len(lines) >= 2
    assert set(lines) == {"watching"}
