"""`upsert serve` on a free port of loopback, with curl as its client."""

import contextlib
import http.client
import json
import os
import secrets
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from bench.processes import Command, Run, run
from bench.setting import Setting
from bench.shapes import Shape


@dataclass(frozen=True)
class Service:
    pid: int
    address: str  # host:port
    token: str

    def request(self, method: str, target: str, body: bytes | BinaryIO | None = None) -> bytes:
        """Ends the benchmark unless the status is 200."""
        with contextlib.closing(http.client.HTTPConnection(self.address, timeout=3600)) as connection:
            connection.request(method, target, body, {"Authorization": f"Bearer {self.token}"})
            response = connection.getresponse()
            answer = response.read()
        if response.status != 200:
            raise SystemExit(f"{method} {target} ended with {response.status}: {answer.decode()}")
        return answer

    def post(self, file: Path, query: str = "") -> Command:
        flags = ["--silent", "--fail-with-body", "--noproxy", "*", "--oauth2-bearer", self.token, "--request", "POST"]
        target = f"http://{self.address}/loads/t?file={file.name}{query}"
        return Command(["curl", *flags, "--upload-file", str(file), target])


@contextlib.contextmanager
def serving(
    setting: Setting, url: str, shape: Shape | None, flags: Sequence[str] = (), tables: Sequence[str] = ("t",)
) -> Iterator[Service]:
    """Offers the load of `Setting.load` for each table."""
    job = setting.work / "served.toml"
    how = f"key = {json.dumps(shape.key)}" if shape else "mode = 'append'"
    job.write_text("".join(f"[[load]]\ntable = '{table}'\n{how}\n" for table in tables))
    with serving_job(setting, url, job, flags) as service:
        yield service


@contextlib.contextmanager
def serving_job(setting: Setting, url: str, job: Path, flags: Sequence[str] = ()) -> Iterator[Service]:
    """The service leads a session, which its loads share."""
    token = secrets.token_hex()
    words = [str(setting.upsert), "serve", str(job), "--db", url, "--listen", "127.0.0.1:0", "--quiet", *flags]
    environment = os.environ | {"UPSERT_TOKEN": token}
    with subprocess.Popen(words, env=environment, stdout=subprocess.PIPE, text=True, start_new_session=True) as child:
        try:
            greeting = child.stdout.readline() if child.stdout else ""
            if not greeting:
                raise SystemExit("upsert serve did not start")
            yield Service(child.pid, greeting.strip().partition("//")[2], token)
        finally:
            child.terminate()


def post_watched(setting: Setting, file: Path, url: str, shape: Shape, flags: Sequence[str]) -> Run:
    """The memory is that of the service and its load together."""
    with serving(setting, url, shape, flags) as service:
        return run(service.post(file), watch_memory=True, session=service.pid)
