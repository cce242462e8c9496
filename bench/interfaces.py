"""One call of upsert, timed through each interface that can make it."""

import json
import shlex
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench import service
from bench.processes import Command, run
from bench.setting import Setting

Options = dict[str, str | bool]  # by their flags' names

_OPTIONS_OF_A_RUN = {"dry-run", "report", "changes", "log-table", "writers", "before", "after", "check"}

_TIMED_CALL = """
import json, sys, time
packages, command, operands, options = json.load(sys.stdin)
sys.path.insert(0, packages)
import upsert
started = time.perf_counter()
getattr(upsert, command)(*operands, **options)
print(time.perf_counter() - started)
"""


@dataclass(frozen=True)
class Call:
    command: str
    operand: Path | None
    options: Options
    is_piped: bool = False

    @property
    def operands(self) -> list[str]:
        return [str(self.operand)] if self.operand else []


def _job_file(setting: Setting, options: Options) -> Path:
    def lines(at_top: bool) -> str:
        chosen = (pair for pair in options.items() if (pair[0] in _OPTIONS_OF_A_RUN) == at_top)
        return "".join(f"{name} = {json.dumps(value)}\n" for name, value in chosen)

    job = setting.work / "feature.toml"
    job.write_text(f"{lines(True)}[[load]]\n{lines(False)}")
    return job


def _command(setting: Setting, url: str, call: Call) -> float:
    flags = (f"--{name}" if value is True else f"--{name}={value}" for name, value in call.options.items())
    words = [str(setting.upsert), call.command, *(["-"] if call.is_piped else call.operands), "--db", url, "--json"]
    words += flags
    if call.is_piped:
        words = ["sh", "-c", f"cat {shlex.quote(str(call.operand))} | {shlex.join(words)}"]
    return run(Command(words)).seconds


def _job(setting: Setting, url: str, call: Call) -> float:
    job = _job_file(setting, call.options | ({"file": str(call.operand)} if call.operand else {}))
    return _command(setting, url, Call("run", job, {}))


def _http(setting: Setting, url: str, call: Call) -> float:
    assert call.operand
    options = {name: value for name, value in call.options.items() if name != "dry-run"}
    job = _job_file(setting, options | {"name": "t"})
    with service.serving_job(setting, url, job) as server:
        return run(server.post(call.operand, "&dry_run=true" if "dry-run" in call.options else "")).seconds


def _python(setting: Setting, url: str, call: Call) -> float:
    """Leaves out the start of Python itself."""
    options = {name.replace("-", "_"): value for name, value in call.options.items()} | {"db": url}
    order = [str(setting.upsert.parent / "python"), call.command, call.operands, options]
    return float(run(Command([sys.executable, "-I", "-c", _TIMED_CALL], json.dumps(order))).stdout)


def _is_load(call: Call) -> bool:
    return call.command == "load" and not call.is_piped


def _can_be_posted(call: Call) -> bool:
    """The service keeps a run's report itself."""
    is_file = call.operand is not None and call.operand.is_file()
    return _is_load(call) and is_file and "report" not in call.options


@dataclass(frozen=True)
class Interface:
    seconds: Callable[[Setting, str, Call], float]
    can_make: Callable[[Call], bool]


INTERFACES = {
    "command": Interface(_command, lambda call: True),
    "job": Interface(_job, _is_load),
    "http": Interface(_http, _can_be_posted),
    "python": Interface(_python, lambda call: not call.is_piped),
}
