"""Every type of Arrow, and the frames of each library."""

import datetime as dt
import random
import unittest
import uuid
from decimal import Decimal, localcontext

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import upsert

from fixture import IS_POSTGRES, Case, load, sql

LONG = "longer than a view's twelve bytes, é"
MOMENT = dt.datetime(1969, 12, 31, 23, 59, 58)
ID = uuid.UUID("12345678-9abc-def0-1234-56789abcdef0")


def typed(kind, *pairs):
    """An array of the pairs' values and a null, with the text that each must give."""
    return pa.array([value for value, _ in pairs] + [None], kind), [text for _, text in pairs] + [None]


def as_extension(kind, case):
    return pa.ExtensionArray.from_storage(kind, case[0]), case[1]


def parquet_types():
    for bits in (8, 16, 32, 64):
        yield typed(f"int{bits}", *((n, str(n)) for n in (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)))
        yield typed(f"uint{bits}", (0, "0"), (2**bits - 1, str(2**bits - 1)))
    yield typed(pa.null(), (None, None))
    yield typed(pa.bool_(), (True, "true"), (False, "false"))
    yield typed(pa.float16(), (np.float16(-1.5), "-1.5"), (np.float16(2**-24), "5.9604645e-08"))
    yield typed(pa.float32(), (1.1, "1.1"), (-np.inf, "-Infinity"))
    yield typed(pa.float64(), (0.1 + 0.2, "0.30000000000000004"), (1e300, "1e+300"))
    for kind, digits in ((pa.decimal32, 9), (pa.decimal64, 18), (pa.decimal128, 38), (pa.decimal256, 76)):
        texts = ["-" + "9" * (digits - 3) + ".999", "0.000", "-0.010", "1000.000"]
        yield typed(kind(digits, 3), *((Decimal(text), text) for text in texts))
    for kind in (pa.string(), pa.large_string(), pa.string_view()):
        yield typed(kind, (" a ", " a "), ("", ""), ("twelve bytes", "twelve bytes"), (LONG, LONG))
    for kind in (pa.binary(), pa.large_binary(), pa.binary_view(), pa.binary(13)):
        yield typed(pa.list_(kind), ([b"\xff" * 13], '["\\\\x' + "ff" * 13 + '"]'))
    for kind in (pa.date32(), pa.date64()):
        yield typed(kind, (dt.date(1969, 12, 31), "1969-12-31"), (dt.date(2024, 2, 29), "2024-02-29"))
    for unit in ("s", "ms", "us", "ns"):
        yield typed(pa.timestamp(unit), (MOMENT, "1969-12-31 23:59:58"))
        yield typed(pa.timestamp(unit, "Asia/Tokyo"), (MOMENT, "1969-12-31 23:59:58+00:00"))
        yield typed((pa.time32 if unit in ("s", "ms") else pa.time64)(unit), (MOMENT.time(), "23:59:58"))
        yield typed(pa.duration(unit), (dt.timedelta(hours=-36), "-36:00:00"))
    for kind in (pa.list_, pa.large_list, pa.list_view, pa.large_list_view):
        yield typed(kind(pa.int32()), ([1, None], "[1,null]"), ([], "[]"), ([3], "[3]"))
    yield typed(pa.map_(pa.int8(), pa.bool_()), ([(1, True), (2, None)], '{"1":true,"2":null}'), ([], "{}"))
    nested = pa.struct({"day": pa.date32(), "tags": pa.list_(pa.dictionary(pa.int8(), pa.string()))})
    full, empty = '{"day":"1970-01-02","tags":["x"]}', '{"day":null,"tags":null}'
    yield typed(nested, ({"day": 1, "tags": ["x"]}, full), ({}, empty))
    for index in (pa.int8(), pa.uint16(), pa.int64()):
        yield typed(pa.dictionary(index, pa.string()), ("b", "b"), ("a", "a"), ("b", "b"))
    yield as_extension(pa.uuid(), typed(pa.binary(16), (ID.bytes, str(ID))))
    yield as_extension(pa.bool8(), typed(pa.int8(), (2, "true"), (0, "false")))
    yield as_extension(pa.json_(), typed(pa.string(), ('{"a":1}', '{"a":1}')))


def other_types():
    """Those that Parquet cannot hold, or that Arrow cannot read back from it if they have nulls."""
    yield typed(pa.list_(pa.string(), 2), (["a", '"'], r'["a","\""]'), ([None, ""], '[null,""]'))
    yield typed(pa.decimal128(5, -2), (Decimal("1.2E+4"), "12000"), (Decimal(0), "0"))
    interval = pa.month_day_nano_interval()
    yield typed(interval, ((14, 1, 10**9), "14 mons 1 day 00:00:01"), ((-1, 2, 0), "-1 mons +2 days"))
    codes, members = pa.array([1, 0, 1], pa.int8()), [pa.array([5, 6, 7]), pa.array(["a", "b", None])]
    yield pa.UnionArray.from_sparse(codes, members), ["a", "6", None]
    yield pa.UnionArray.from_dense(codes, pa.array([1, 2, 2], pa.int32()), members), ["b", "7", None]
    for ends in (pa.int16(), pa.int32(), pa.int64()):
        texts = ["a", "a", None, "b", "b", "b"]
        yield pc.run_end_encode(pa.array(texts), run_end_type=ends), texts
    yield pa.DictionaryArray.from_arrays(pa.array([200], pa.uint8()), pa.array(range(201))), ["200"]


class Types(Case):
    def check(self, cases, send):
        """Loads each array as a column of one table, sliced and in two chunks, into columns of text."""
        cases = list(cases)
        rows = 10
        columns = {"k": pa.array(range(rows))}
        expected = {}
        for number, (array, texts) in enumerate(cases):
            repeated = pa.concat_arrays([array] * 20)
            columns[f"c{number}"] = pa.chunked_array([repeated.slice(1, 3), repeated.slice(9, rows - 3)])
            expected[f"c{number} {array.type}"] = (texts * 20)[1:4] + (texts * 20)[9:rows + 6]
        sql(f"create table t (k integer primary key, {', '.join(f'c{n} text' for n in range(len(cases)))})")
        load(send(pa.table(columns)), exact_keys=True)  # The largest floats would be taken for rounded ids.
        stored = list(zip(*sql("select * from t order by k")))[1:]
        self.assertEqual(dict(zip(expected, map(list, stored))), expected)

    def test_as_a_frame(self):
        self.check([*parquet_types(), *other_types()], lambda table: table)

    def test_as_a_parquet_file(self):
        def as_file(table):
            pq.write_table(table.combine_chunks(), self.folder / "in.parquet")
            return self.folder / "in.parquet"

        self.check(parquet_types(), as_file)

    def test_decimals_agree_with_python(self):
        chance = random.Random(23)
        with localcontext(prec=80):
            values = [Decimal(chance.randint(-(10**n), 10**n)).scaleb(-20) for n in range(76) for _ in range(4)]
        sql("create table t (k integer primary key, v text)")
        load(pa.table({"k": range(len(values)), "v": pa.array(values, pa.decimal256(76, 20))}))
        self.assertEqual(sql("select v from t order by k"), [(f"{value:.20f}",) for value in values])

    def test_a_large_batch_keeps_its_order_whatever_the_size_of_its_rows(self):
        rows = 60_000
        notes = ["x" * 100_000 if 30_000 <= row < 30_030 else str(row) for row in range(rows)]
        sql("create table t (k integer primary key, n integer, v text)")
        report = load(pa.table({"k": np.arange(rows) % 40_000, "n": range(rows), "v": notes}))
        self.assertEqual((report.inserts, report.duplicates), (40_000, 20_000))
        self.assertEqual(sql("select min(n), count(distinct n), max(length(v)) from t"), [(20_000, 40_000, 100_000)])

    def test_a_value_that_cannot_be_read_is_a_bad_row_unless_it_is_ignored(self):
        sql("create table t (k integer primary key, v text)")
        broken = pa.array([b"\xff"]).view(pa.string())
        for frame, message in [
            (pd.DataFrame({"k": [1], "v": pd.period_range("2024-01", periods=1, freq="M")}), "pandas.Period"),
            (pl.DataFrame({"k": [1], "v": pl.Series([1], dtype=pl.Int128)}), "cannot be read"),
            (pa.table({"k": [1], "v": broken}), "not valid UTF-8"),
        ]:
            self.assertIn(message, self.refusal(3, frame).problems[0].message)
            self.assertEqual(load(frame, ignore="v", dry_run=True).inserts, 1)

    def test_the_addresses_of_python_objects_are_not_loaded(self):
        frame = pl.DataFrame({"k": [1], "v": pl.Series([object()], dtype=pl.Object)})
        self.assertIn('column "v" holds Python objects', str(self.refusal(3, frame, create=True)))

    def test_an_index_outside_its_dictionary_is_refused(self):
        column = pa.DictionaryArray.from_arrays([7], ["a"], safe=False)
        self.assertIn("does not fit its type", str(self.refusal(3, pa.table({"k": [1], "v": column}), create=True)))


class Libraries(Case):
    def check_against_parquet(self, frame, write):
        """The frame and its Parquet file make the same table, and neither finds a change in the other's."""
        file = self.folder / "in.parquet"
        write(str(file))
        load(frame, create=True)
        load(file, table="u", create=True)
        self.assertEqual(sql("select * from t order by k"), sql("select * from u order by k"))
        for report in (load(file), load(frame, table="u")):
            self.assertEqual(report.unchanged, 2)
        return sql("select * from t order by k")

    def test_pandas(self):
        frame = pd.DataFrame({
            "k": [1, 2],
            "real": [1.5, np.nan],
            "at": pd.to_datetime(["2024-01-31 10:00", None]),
            "zoned": pd.to_datetime(["2024-01-31 10:00", None]).tz_localize("Europe/Berlin"),
            "count": pd.array([7, None], "Int64"),
            "kind": pd.Categorical(["a", None]),
            "text": ["a", np.nan],
            "nested": [{"a": [1]}, None],
        })
        self.assertEqual(self.check_against_parquet(frame, frame.to_parquet)[1], (2, *[None] * 7))

    def test_polars(self):
        frame = pl.DataFrame({
            "k": [1, 2],
            "text": [LONG, None],
            "kind": pl.Series(["a", "b"], dtype=pl.Categorical),
            "choice": pl.Series(["a", None], dtype=pl.Enum(["b", "a"])),
            "price": [Decimal("1.50"), None],
            "at": [MOMENT, None],
            "bytes": [b"\0\xff", None],
            "pair": pl.Series([[1, 2], [3, None]], dtype=pl.Array(pl.Int8, 2)),
            "nested": [{"a": [1]}, None],
            "nothing": [None, None],
        })
        first = self.check_against_parquet(frame, frame.write_parquet)[0]
        pair = [1, 2] if IS_POSTGRES else "[1,2]"  # PostgreSQL gets a column of jsonb.
        self.assertEqual((first[1], first[3], first[6], first[7]), (LONG, "a", b"\0\xff", pair))

    def test_duckdb(self):
        relation = duckdb.sql(f"""select range + 1 as k, 12.50::decimal(9, 2) as price, date 'infinity' as until,
            'b'::enum('a', 'b') as choice, map {{'a': [range]}} as nested, timestamp '{MOMENT}' as moment
            from range(2)""")
        relation.write_parquet(str(self.folder / "in.parquet"))
        self.assertEqual(load(relation, create=True).inserts, 2)
        self.assertEqual(load(self.folder / "in.parquet").unchanged, 2)
        stored = sql("select cast(until as text), choice, nested from t where k = 1")
        self.assertEqual(stored, [("infinity", "b", {"a": [0]} if IS_POSTGRES else '{"a":[0]}')])

    def test_a_sync_refuses_a_used_up_reader_among_other_frames(self):
        load(pa.table({"k": range(100)}), create=True)
        reader, rest = pa.table({"k": range(5)}).to_reader(), pa.table({"k": range(5, 100)})
        reader.read_all()
        self.assertIn("frame is empty", str(self.refusal(3, [reader, rest], mode="sync")))
        self.assertEqual(load([rest.slice(0, 0), rest]).unchanged, 95)
        self.assertEqual(load([rest.slice(0, 0), rest], mode="sync", expect_rows=95).deletes, 5)

    def test_an_interval_reaches_a_column_of_its_type(self):
        sql(f"create table t (k integer primary key, v {'interval' if IS_POSTGRES else 'text'})")
        load(duckdb.sql("select 1 as k, interval '2 months 3 days 4 hours' as v"))
        self.assertEqual(sql("select cast(v as text) from t"), [("2 mons 3 days 04:00:00",)])


class PandasIndex(Case):
    def stored(self, frame, **options):
        sql("drop table if exists t")
        load(frame, create=True, **options)
        return sql("select * from t order by 1")

    def test_a_named_index_is_a_column(self):
        frame = pd.DataFrame({"v": ["a", "b", "c"]})
        self.assertEqual(self.stored(frame.set_axis(pd.Index([5, 9, 2], name="k"))), [("a", 5), ("b", 9), ("c", 2)])
        ranged = frame.set_axis(pd.RangeIndex(10, 4, -2, name="k"))
        self.assertEqual(self.stored(ranged), [("a", 10), ("b", 8), ("c", 6)])
        levels = frame.set_axis(pd.MultiIndex.from_product([[1], [1, 2, 3]], names=["j", "k"]))
        self.assertEqual(self.stored(levels, key=["j", "k"])[2], ("c", 1, 3))

    def test_row_numbers_are_not(self):
        frame = pd.DataFrame({"k": [3, 1, 2, 7]})
        self.assertEqual(self.stored(frame.sort_values("k")), [(1,), (2,), (3,), (7,)])

    def test_an_index_in_the_metadata_of_a_table_is_not(self):
        table = pa.Table.from_pandas(pd.DataFrame({"k": [3, 1, 2]}).rename_axis("id"))
        self.assertEqual(self.stored(table.sort_by("k")), [(1,), (2,), (3,)])


class PandasObjects(Case):
    def stored(self, declared, *cells, **options):
        sql("drop table if exists t")
        sql(f"create table t (k integer primary key, v {declared})")
        load(pd.DataFrame({"k": range(len(cells)), "v": pd.Series(cells, dtype=object)}), **options)
        return [row[0] for row in sql("select cast(v as text) from t order by k")]

    def test_each_cell_has_its_own_type(self):
        plus_two = dt.timezone(dt.timedelta(hours=2))
        noon = dt.datetime(2031, 2, 1, 12)
        self.assertEqual(
            self.stored("timestamp", noon.replace(tzinfo=plus_two), noon, noon.date(), pd.NaT),
            ["2031-02-01 10:00:00", "2031-02-01 12:00:00", "2031-02-01 00:00:00", None],
        )
        self.assertEqual(self.stored("text", "a", 7, 0.5, 2**70, None), ["a", "7", "0.5", str(2**70), None])

    def test_a_dict_keeps_its_own_keys(self):
        self.assertEqual(
            self.stored("text", {"a": 1}, {"a": "x", "b": [Decimal("1.10"), float("nan")]}, {}),
            ['{"a":1}', '{"a":"x","b":[1.10,null]}', "{}"],
        )

    def test_an_unknown_object_is_a_bad_row_unless_it_is_ignored(self):
        with self.assertRaisesRegex(upsert.Error, "Python object"):
            self.stored("text", "a", object())
        self.assertEqual(self.stored("text", "a", object(), ignore="v"), [None, None])

    def test_a_float_past_exact_integers_is_a_rounded_id(self):
        for declared in ("bigint", "text"):
            with self.assertRaisesRegex(upsert.Error, "rounded"):
                self.stored(declared, 2.0**53)
        self.assertEqual(self.stored("bigint", 2.0**53 - 1), [str(2**53 - 1)])
        self.assertEqual(self.stored("bigint", 2.0**60, exact_keys=True), [str(2**60)])


class NewColumns(Case):
    def test_decimals_are_numbers_if_all_fit(self):
        wide = [Decimal("9.5"), Decimal("10.25")]
        columns = {"k": [1, 2], "a": pa.array(wide, pa.decimal128(38, 2)), "b": pa.array([9, 2**64 - 1], pa.uint64())}
        load(pa.table(columns), create=True)
        self.assertEqual(sql("select cast(max(a) as text) from t"), [("10.25",)])
        self.assertIn((str(2**64 - 1),), sql("select cast(b as text) from t"))

    def test_nested_values_and_durations_can_still_be_matched(self):
        table = pa.table({"tags": [["a"], []], "took": [dt.timedelta(hours=1), dt.timedelta(0)]})
        self.assertEqual(load(table, create=True, key=None, mode="sync").inserts, 2)
        self.assertEqual(load(table, key=None, mode="sync").unchanged, 2)

    def test_a_type_comes_from_all_the_frames(self):
        values = [pa.array([None], pa.string()), pa.array([9], pa.int8()), pa.array([10.5])]
        load([pa.table({"k": [k], "v": each}) for k, each in enumerate(values)], create=True)
        self.assertEqual(sql("select cast(max(v) as text) from t"), [("10.5",)])


unittest.main()
