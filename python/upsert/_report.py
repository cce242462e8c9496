"""What a command returns or raises. These are views of the JSON that the library makes."""

import html
from collections.abc import Iterator
from typing import Any, NamedTuple

from upsert._kept_rows import KeptRows


class Progress(NamedTuple):
    table: str
    doing: str
    rows: int
    share: float | None
    """From 0 to 1, if it is known."""


class Remedy(NamedTuple):
    """Options that would mend a problem together. `text` says when that is right."""

    text: str
    options: list[tuple[str, str | bool | None]]
    """Each keyword with its value. False is to leave it out, and None is for a value of your choice."""


class Problem(NamedTuple):
    """A problem or a notice."""

    message: str
    hint: str | None
    file: str | None
    line: int | None
    """In a frame, the row, counting from 1."""
    column: str | None
    code: str
    """Unlike the message, it stays the same from one version to the next."""
    remedies: list[Remedy]


def _problem_of(data: dict[str, Any]) -> Problem:
    remedies = [
        Remedy(remedy["text"], [(each["option"].replace("-", "_"), each["value"]) for each in remedy["options"]])
        for remedy in data["remedies"]
    ]
    return Problem(*(data[name] for name in Problem._fields))._replace(remedies=remedies)


class Counts:
    """What became of the records. `selects` were read, and `updates` had a key that was in the table."""

    def __init__(self, loads: list[dict[str, Any]]) -> None:
        def total(name: str) -> int:
            return sum(int(load[name]) for load in loads)

        self.selects = total("selects")
        self.inserts = total("inserts")
        self.updates = total("updates")
        self.changed = total("changed")
        self.unchanged = total("unchanged")
        self.deletes = total("deletes")
        self.duplicates = total("duplicates")
        self.skipped = total("skipped")
        self.rejects = total("rejects")
        self.markers = total("markers")


class Load(Counts):
    """One table's part of a report. `preview` lists the first changes, if the run did not commit."""

    def __init__(self, data: dict[str, Any]) -> None:
        super().__init__([data])
        self.table: str = data["table"]
        self.rows_before: int | None = data["rows_before"]
        self.rows_after: int | None = data["rows_after"]
        self.preview: list[dict[str, Any]] = data.get("preview", [])


class Rendering:
    """Prints as its summary, and shows as a page in a notebook. `data` is all that `--json` would print."""

    def __init__(self, data: dict[str, Any], summary: str, page: str, kept: KeptRows | None = None) -> None:
        self.data = data
        self.summary = summary
        self.html = page
        self._kept = kept

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str | None:
        if not self.html:
            return None
        # The frame keeps the page's styles and the notebook's apart.
        return (
            f'<iframe title="The report of upsert" sandbox="allow-scripts" srcdoc="{html.escape(self.html)}" '
            'style="width: 100%; height: 32em; border: 0; resize: vertical"></iframe>'
        )


class Report(Rendering, Counts):
    """How a run ended. Its counts are the totals of its `loads`. `changes` is the changes file, if one was written."""

    def __init__(self, data: dict[str, Any], summary: str, page: str, kept: KeptRows | None = None) -> None:
        Rendering.__init__(self, data, summary, page, kept)
        Counts.__init__(self, data["loads"])
        self.status: str = data["status"]
        self.exit: int = data["exit"]
        self.seconds: float = data["seconds"]
        self.loads = [Load(load) for load in data["loads"]]
        self.notices: list[str] = data["notices"]
        self.notice_details = [_problem_of(notice) for notice in data["notice_details"]]
        self.problems = [_problem_of(problem) for problem in data["problems"]]
        self.changes: str | None = data.get("changes")

    def changed_rows(self) -> Iterator[dict[str, Any]]:
        """Each change, with its `op`, `table` and `line`, and its row `before` and `after`. It needs `keep_rows`."""
        return self._kept_rows().changed()

    def rejected_rows(self) -> Iterator[dict[str, Any]]:
        """Each `record` that was set aside, with its `file`, `line` and `problems`. It needs `keep_rows`."""
        return iter(self._kept_rows().rejects)

    def _kept_rows(self) -> KeptRows:
        if self._kept is None:
            raise ValueError("rows are kept only by a run that has keep_rows=True and succeeds")
        return self._kept


class Inspection(Rendering):
    """A first look at a file. `keys` are the sets of columns that tell its records apart, the best first."""

    def __init__(self, data: dict[str, Any], summary: str, page: str, kept: KeptRows | None = None) -> None:
        super().__init__(data, summary, page, kept)
        self.records: int = data["records"]
        self.keys: list[list[str]] = data["keys"]


class Error(Exception):
    """A run that failed. `exit` is the status of the command line. Unless that is 6, nothing was changed."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report
        self.exit = report.exit
        self.problems = report.problems
