"""A real `facemotion` process on loopback, for the demo, the tests and the benchmarks."""

import json
import os
import secrets
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, Self

import httpx

START_SECONDS = 120
STOP_SECONDS = 60
FACEMOTION = (sys.executable, "-m", "facemotion")


def environment(**settings: object) -> dict[str, str]:
    """This process's, with `settings` as its only `FACEMOTION_*` variables."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("FACEMOTION_")}
    return kept | {f"FACEMOTION_{name.upper()}": str(value) for name, value in settings.items()}


class Server:
    """Starts at once. `with` waits until it is ready, and stops it afterwards."""

    def __init__(
        self,
        data_dir: Path,
        command: str = "serve",
        program: Sequence[str] = FACEMOTION,
        **settings: object,
    ) -> None:
        self.data_dir = data_dir
        self.key = str(settings.setdefault("admin_key", secrets.token_hex(16)))
        self.settings = {"data_dir": data_dir, **settings}
        data_dir.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=data_dir, suffix=".log", delete=False) as log:
            self.log_file = Path(log.name)
            self.process = subprocess.Popen(
                [*program, command, "--port", "0"],
                env=environment(**self.settings),
                stdout=log,
                stderr=log,
            )

    def __enter__(self) -> Self:
        deadline = time.monotonic() + START_SECONDS
        while not (ready := self.events("ready")):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"The service did not start:\n{self.log_file.read_text()}")
            time.sleep(0.05)
        self.url: str = ready[0]["url"]
        self.http = self.client(self.key)
        return self

    def __exit__(self, *_: object) -> None:
        self.http.close()
        self.process.send_signal(signal.SIGTERM)
        try:
            self.process.wait(STOP_SECONDS)
        finally:
            self.kill()

    def client(self, key: str) -> httpx.Client:
        headers = {"Authorization": f"Bearer {key}"}
        return httpx.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def events(self, name: str) -> list[dict[str, Any]]:
        """Its log lines for one kind of event."""
        whole_lines = self.log_file.read_text().split("\n")[:-1]
        events = (json.loads(line) for line in whole_lines if line.startswith("{"))
        return [event for event in events if event["event"] == name]
