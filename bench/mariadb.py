"""A private MariaDB server, driven through its own client."""

import contextlib
import getpass
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.processes import Command, run


@dataclass(frozen=True)
class Mariadb:
    socket: Path

    def client(self, program: str, *words: str) -> list[str]:
        return [program, "--no-defaults", "--user=root", "--skip-ssl", f"--socket={self.socket}", *words]

    def execute(self, script: str) -> str:
        return run(Command(self.client("mariadb", "--skip-column-names"), script)).stdout.strip()

    def is_up(self) -> bool:
        return subprocess.run(self.client("mariadb-admin", "ping"), capture_output=True).returncode == 0


@contextlib.contextmanager
def server(folder: Path) -> Iterator[Mariadb]:
    """Listens only on a socket in `folder`, which also keeps the data."""
    folder.mkdir(mode=0o700, exist_ok=True)
    options = ["--no-defaults", f"--datadir={folder / 'data'}", f"--user={getpass.getuser()}", "--skip-name-resolve"]
    if not (folder / "data").exists():
        run(Command(["mariadb-install-db", *options, "--auth-root-authentication-method=normal", "--skip-test-db"]))
    mariadb = Mariadb(folder / "socket")
    program = shutil.which("mariadbd", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"])) or "mariadbd"
    options += [f"--socket={mariadb.socket}", "--skip-networking", "--innodb-buffer-pool-size=512M"]
    with (folder / "log").open("w") as log, subprocess.Popen([program, *options], stderr=log) as process:
        try:
            while not mariadb.is_up():
                if process.poll() is not None:
                    raise SystemExit(f"MariaDB did not start: see {log.name}")
                time.sleep(0.05)
            yield mariadb
        finally:
            process.terminate()
