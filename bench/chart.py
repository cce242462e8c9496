"""Results as an SVG bar chart: a panel for each database, a group of bars for each workload."""

import html
import itertools
from collections.abc import Iterator, Sequence

from bench.race import DUCKDB, FLOOR, SQL, UPSERT, Result

_PANEL, _NAMES, _LONGEST_BAR, _BAR = 440, 130, 200, 18
_COLOURS = {SQL: "#8c959f", DUCKDB: "#bf8700", FLOOR: "#d0d7de"}
_OUR_COLOUR = "#0969da"


def _text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y + _BAR - 6:.0f}" {attributes}>{html.escape(words)}</text>'


def _rows(results: Sequence[Result], left: int) -> Iterator[str]:
    """Each row is drawn at y = 0. A group has its own scale, since workloads differ a hundredfold."""
    yield _text(left + 12, 0, results[0].engine, 'font-size="15" font-weight="bold"')
    several_shapes = len({result.shape for result in results}) > 1
    for result in results:
        yield ""
        title = f"{result.workload}, {result.shape}" if several_shapes else result.workload
        yield _text(left + 12, 0, title, 'font-weight="bold"')
        for name, seconds in result.seconds.items():
            length = _LONGEST_BAR * seconds / max(result.seconds.values())
            ratio = f" ({seconds / result.seconds[UPSERT]:.1f}x)" if name in (SQL, DUCKDB) else ""
            yield (
                _text(left + _NAMES - 6, 0, name, 'text-anchor="end"')
                + f'<rect x="{left + _NAMES}" width="{length:.1f}" height="{_BAR - 3}" rx="2" '
                + f'fill="{_COLOURS.get(name, _OUR_COLOUR)}"/>'
                + _text(left + _NAMES + length + 6, 0, f"{seconds:.2f} s{ratio}")
            )


def svg(results: Sequence[Result]) -> str:
    by_engine = itertools.groupby(results, lambda result: result.engine)
    panels = [list(_rows(list(group), number * _PANEL)) for number, (_, group) in enumerate(by_engine)]
    width, height = _PANEL * len(panels), _BAR * (max(map(len, panels)) + 2)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
            'font-family="sans-serif" font-size="12" fill="#1f2328">',
            "<title>Seconds for each workload; shorter is better</title>",
            '<rect width="100%" height="100%" rx="6" fill="white"/>',
            *(
                f'<g transform="translate(0 {_BAR * number})">{row}</g>'
                for panel in panels
                for number, row in enumerate(panel, 1)
                if row
            ),
            "</svg>\n",
        ]
    )
