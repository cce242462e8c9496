"""The tables that are measured. A row is a function of its number, so that every run sees the same data."""

import datetime
import functools
import random
import string
import uuid
from collections.abc import Callable
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Shape:
    name: str
    types: dict[str, str]  # of the file's columns, in words that SQLite, PostgreSQL and DuckDB all know
    key: tuple[str, ...]
    line: Callable[[int, int], str]  # a row's number and its revision, which raises `qty` -> a line of CSV
    indexed: bool = True
    shuffled: bool = True
    stamped: bool = False  # the table also has a column `touched`, for --stamp
    partitions: tuple[str, int] | None = None  # in PostgreSQL, the column whose hash chooses one, and their number
    clustered: bool = False  # the key is the primary key, and in SQLite the table is WITHOUT ROWID

    @property
    def columns(self) -> str:
        return ", ".join(self.types)

    @property
    def key_columns(self) -> str:
        return ", ".join(self.key)

    @property
    def definition(self) -> str:
        return ", ".join(f"{name} {kind}" for name, kind in self.types.items())

    @property
    def header(self) -> str:
        return ",".join(self.types) + "\n"

    def values_of(self, table: str) -> list[str]:
        return [f"{table}.{name}" for name in self.types if name not in self.key]


_random = random.Random(1)
SYMBOLS = sorted({"".join(_random.choices(string.ascii_uppercase, k=4)) for _ in range(800)})[:750]
_WORDS = ["".join(_random.choices(string.ascii_lowercase, k=_random.randint(3, 9))) for _ in range(2000)]
_NOTES = [" ".join(_random.sample(_WORDS, 3)) for _ in range(900)]
_NOTES += ['"{}, {} ""{}"""'.format(*_random.sample(_WORDS, 3)) for _ in range(109)]
_PARAGRAPHS = [", ".join(_random.sample(_WORDS, 60)) for _ in range(997)]
_MEASURES = [
    ",".join(f"{_random.randrange(9999)},{_random.randrange(9999) / 100},{word}" for word in _random.sample(_WORDS, 31))
    for _ in range(991)
]


@functools.cache
def _day(number: int) -> str:
    return (datetime.date(2006, 1, 1) + datetime.timedelta(number)).isoformat()


def _noise(number: int) -> int:
    return number * 2654435761 >> 7


def _trade_key(number: int) -> str:
    """Rises with `number`, so that a file that is not shuffled is sorted."""
    return f"{_day(number // 1500)},{'SELL' if number // 750 % 2 else 'BUY'},{SYMBOLS[number % 750]}"


def _trade_start(number: int, revision: int) -> str:
    noise = _noise(number)
    return f"{_trade_key(number)},{noise % 5000 + revision},{(noise % 99991 + revision) / 100},AC{noise % 49999:06}"


def _trade(number: int, revision: int) -> str:
    return f"{_trade_start(number, revision)},{_NOTES[number % 1009]}\n"


def _long_trade(number: int, revision: int) -> str:
    return f'{_trade_start(number, revision)},"{_PARAGRAPHS[number % 997]}. {_PARAGRAPHS[_noise(number) % 997]}."\n'


def _wide_trade(number: int, revision: int) -> str:
    return f"{_trade_start(number, revision)},{_NOTES[number % 1009]},{_MEASURES[number % 991]}\n"


def _order(number: int, revision: int) -> str:
    noise = _noise(number)
    clock = f"{noise % 24:02}:{noise % 59:02}:{noise % 53:02}"
    placed, shipped = f"{_day(number // 900)} {clock}", f"{_day(number // 900 + 3)} {clock}"
    amount = (noise % 9999991 + revision) / 100
    return f"{number},{noise % 99991},{noise % 50 + revision},{amount:.2f},{noise % 997 / 100:.2f},{placed},{shipped}\n"


def _reading(number: int, revision: int) -> str:
    noise, minute = _noise(number), number // 500
    at = f"{_day(minute // 1440)} {minute // 60 % 24:02}:{minute % 60:02}:00"
    values = f"{noise % 900 + revision},{noise % 9973 / 100},{'true' if noise % 7 else 'false'}"
    return f"dev-{number % 500:04},{at},{_WORDS[noise % 2000]}é,{values},{noise % 100}\n"


def _event(number: int, revision: int) -> str:
    noise = _noise(number)
    key = uuid.UUID(int=number * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128)
    payload = f'{{""user"":{noise % 999983},""page"":""/{_WORDS[noise % 2000]}"",""ms"":{noise % 4999 + revision}}}'
    origin = f"10.{noise % 7}.{noise % 251}.{noise % 241}"
    return f'{key},{noise % 50 + revision},{noise % 24:02}:{noise % 4 * 15:02}:00,{origin},"{payload}"\n'


_TRADES = Shape(
    "trades",
    {
        "date": "date",
        "trans": "text",
        "symbol": "text",
        "qty": "integer",
        "price": "double precision",
        "account": "text",
        "note": "text",
    },
    ("date", "trans", "symbol"),
    _trade,
)
_ORDERS = Shape(
    "orders",
    {
        "id": "bigint",
        "customer": "integer",
        "qty": "integer",
        "amount": "numeric(12, 2)",
        "tax": "numeric(6, 2)",
        "placed": "timestamp",
        "shipped": "timestamp",
    },
    ("id",),
    _order,
)
_READINGS = Shape(
    "readings",
    {
        "device": "text",
        "taken": "timestamp",
        "site": "text",
        "qty": "integer",
        "level": "numeric(6, 2)",
        "healthy": "boolean",
        "battery": "smallint",
    },
    ("device", "taken"),
    _reading,
    stamped=True,
)
# PostgreSQL alone knows the stored form of the last three. DuckDB cannot race here.
_EVENTS = Shape(
    "events", {"id": "uuid", "qty": "integer", "slot": "time", "origin": "inet", "payload": "jsonb"}, ("id",), _event
)
_MEASURE_TYPES = {f"m{number}": ("integer", "double precision", "text")[number % 3] for number in range(93)}

SHAPES = {
    shape.name: shape
    for shape in (
        _TRADES,
        _ORDERS,
        _READINGS,
        _EVENTS,
        replace(_TRADES, name="wide", types=_TRADES.types | _MEASURE_TYPES, line=_wide_trade),
        replace(_TRADES, name="long-text", line=_long_trade),
        replace(_TRADES, name="no-index", indexed=False),
        replace(_TRADES, name="sorted", shuffled=False),
        replace(_TRADES, name="stamped", stamped=True),
        replace(_TRADES, name="partitioned", partitions=("symbol", 60)),
        replace(_TRADES, name="clustered", clustered=True),
    )
}
