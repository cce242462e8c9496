"""Makes a data frame ready to be handed over as an Arrow stream."""

import datetime
import decimal
import importlib
import sys
import uuid
from collections.abc import Collection
from typing import Any

from upsert._json import is_nested, texts_of_cells

_EXTENSION = "ARROW:extension:name"
_JSON = "arrow.json"
_UNREADABLE = "upsert.python_object"


def as_arrow(frame: Any, ignored: Collection[str]) -> Any:
    """An object with `__arrow_c_stream__` that has the frame's own values. `ignored` columns need not be readable."""
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if pandas is not None and isinstance(frame, pandas.DataFrame):
        return _from_pandas(frame, pandas)
    if polars is not None and isinstance(frame, (polars.DataFrame, polars.LazyFrame)):
        # Polars would hand over the addresses of such objects, and nothing in the stream would tell them from bytes.
        for name in [name for name, kind in frame.lazy().collect_schema().items() if kind == polars.Object]:
            if name not in ignored:
                raise TypeError(f'column "{name}" holds Python objects, which cannot be read; cast it or ignore it')
            frame = frame.with_columns(polars.lit(None).alias(name))
        if isinstance(frame, polars.LazyFrame):
            batches = frame.collect_batches() if hasattr(frame, "collect_batches") else None
            return batches if hasattr(batches, "__arrow_c_stream__") else frame.collect()  # An older one cannot stream.
    return frame


def _from_pandas(frame: Any, pandas: Any) -> Any:
    """PyArrow would give a column of objects the type of its first cell, and each dict the keys of all the others."""
    pyarrow = importlib.import_module("pyarrow")
    objects = {}
    rest = frame.copy(deep=False)
    for place, dtype in enumerate(frame.dtypes):
        if pandas.api.types.is_object_dtype(dtype) or dtype.kind == "c" or isinstance(dtype, pandas.SparseDtype):
            objects[place] = frame.iloc[:, place].astype(object)
            rest.isetitem(place, False)
    # A RangeIndex would otherwise be only in the metadata, which is not trusted in a stream.
    name = frame.index.name
    is_named = name is not None and str(name).lower() not in {str(column).lower() for column in frame.columns}
    table = pyarrow.Table.from_pandas(rest, preserve_index=True if is_named else None)
    for place, series in objects.items():
        field, array = _column_of_objects(series.mask(series.isna(), None).tolist(), pyarrow)
        table = table.set_column(place, field.with_name(table.field(place).name), array)
    return table


def _column_of_objects(cells: list[Any], pyarrow: Any) -> tuple[Any, Any]:
    """A field and its array. Cells of several types become a union, in which each keeps its own."""
    types = set(map(type, cells)) - {type(None)}
    if len(types) <= 1 and not any(issubclass(each, (datetime.datetime, datetime.time)) for each in types):
        return _array_of(cells, pyarrow)

    codes: dict[tuple[type, bool], int] = {}
    members: list[list[Any]] = []
    chosen, offsets = [], []
    for cell in cells:
        code = codes.setdefault((type(cell), getattr(cell, "tzinfo", None) is None), len(codes))
        if code == len(members):
            members.append([])
        chosen.append(code)
        offsets.append(len(members[code]))
        members[code].append(cell)
    if len(codes.keys() - {(type(None), True)}) == 1:
        return _array_of(cells, pyarrow)
    fields, arrays = zip(*(_array_of(member, pyarrow) for member in members), strict=True)
    union = pyarrow.dense_union(fields)
    buffers = [None, pyarrow.array(chosen, "int8").buffers()[1], pyarrow.array(offsets, "int32").buffers()[1]]
    return pyarrow.field("", union), pyarrow.Array.from_buffers(union, len(cells), buffers, children=arrays)


def _array_of(cells: list[Any], pyarrow: Any) -> tuple[Any, Any]:
    """A field and its array, for cells that are None or of one type."""

    def of_texts(texts: list[str | None], extension: str | None) -> tuple[Any, Any]:
        array = pyarrow.array(texts, pyarrow.large_string())
        return pyarrow.field("", array.type, metadata=extension and {_EXTENSION: extension}), array

    def spelt(spell: Any, extension: str | None = None) -> tuple[Any, Any]:
        return of_texts([None if cell is None else spell(cell) for cell in cells], extension)

    first = next((cell for cell in cells if cell is not None), None)
    try:
        if is_nested(first):
            return of_texts(texts_of_cells(cells), _JSON)
        if isinstance(first, datetime.time) and first.tzinfo is not None:  # PyArrow would drop the offset.
            return spelt(str)
        array = pyarrow.array(cells)
        return pyarrow.field("", array.type), array
    except (pyarrow.ArrowException, OverflowError, RecursionError, TypeError, ValueError):
        if isinstance(first, (int, decimal.Decimal, uuid.UUID)):  # It is too wide for Arrow, or unknown to it.
            return spelt(str)
        return spelt(lambda _: "", _UNREADABLE)
