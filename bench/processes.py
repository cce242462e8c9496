"""Runs whole processes, and measures their time and their memory."""

import contextlib
import os
import resource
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
    cpu_seconds: float
    stdout: str
    peak_mib: float  # 0 unless the run was watched


def _session_pss_mib(leader: int) -> float:
    """PSS divides a shared page among its users, so that a sum over processes counts it once."""
    kib = 0
    for pid in pids():
        with contextlib.suppress(ProcessLookupError, FileNotFoundError):
            if os.getsid(pid) == leader:
                lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
                kib += sum(int(line.split()[1]) for line in lines if line.startswith("Pss:"))
    return kib / 1024


def _cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def status_of(pid: int) -> list[str]:
    """The fields of /proc/PID/stat that follow the command's name."""
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def pids() -> set[int]:
    return {int(name) for name in os.listdir("/proc") if name.isdigit()}


def cpu_seconds_of_family(parent: int) -> float:
    """What `parent` and its children, living or ended, have used so far."""
    while True:
        times = status_of(parent)[11:15]
        ticks = sum(map(int, times))
        for pid in pids():
            with contextlib.suppress(OSError):
                status = status_of(pid)
                ticks += int(status[11]) + int(status[12]) if int(status[1]) == parent else 0
        if status_of(parent)[11:15] == times:  # Otherwise a child has ended meanwhile, and may have been missed.
            return ticks / os.sysconf("SC_CLK_TCK")


def run(command: Command, watch_memory: bool = False, session: int | None = None) -> Run:
    """Ends the benchmark if the command fails. Watching takes some of a core, so it spoils the time.

    The memory is that of the command's own processes, or of those in `session`.
    """
    samples = [0.0]
    pipe = subprocess.PIPE
    started, cpu_before = time.perf_counter(), _cpu_seconds_of_children()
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
    return Run(seconds, _cpu_seconds_of_children() - cpu_before, stdout, max(samples))


def seconds_of(commands: Sequence[Command]) -> float:
    return sum(run(command).seconds for command in commands)
