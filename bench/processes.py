"""Runs whole processes, and measures their time and their memory."""

import contextlib
import os
import shlex
import subprocess
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Command:
    words: list[str]
    stdin: str = ""


@dataclass(frozen=True)
class Run:
    seconds: float
    stdout: str
    peak_mib: float  # 0 unless the run was watched


def _session_pss_mib(leader: int) -> float:
    """PSS divides a shared page among its users, so that a sum over processes counts it once."""
    kib = 0
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(ProcessLookupError, FileNotFoundError):
            if os.getsid(int(pid)) == leader:
                lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
                kib += sum(int(line.split()[1]) for line in lines if line.startswith("Pss:"))
    return kib / 1024


def run(command: Command, watch_memory: bool = False, session: int | None = None) -> Run:
    """Ends the benchmark if the command fails. Watching takes some of a core, so it spoils the time.

    The memory is that of the command's own processes, or of those in `session`.
    """
    samples = [0.0]
    pipe = subprocess.PIPE
    started = time.perf_counter()
    child = subprocess.Popen(command.words, stdin=pipe, stdout=pipe, stderr=pipe, text=True, start_new_session=True)
    with child:

        def watch() -> None:
            while child.returncode is None:
                samples.append(_session_pss_mib(session or child.pid))
                time.sleep(0.01)

        if watch_memory:
            threading.Thread(target=watch, daemon=True).start()
        try:
            stdout, stderr = child.communicate(command.stdin)
        finally:
            child.terminate()  # Ctrl-C does not reach another session.
    seconds = time.perf_counter() - started
    if child.returncode != 0:
        raise SystemExit(f"exit {child.returncode} from {shlex.join(command.words)}\n{command.stdin}\n{stdout}{stderr}")
    return Run(seconds, stdout, max(samples))


def seconds_of(commands: Sequence[Command]) -> float:
    return sum(run(command).seconds for command in commands)
