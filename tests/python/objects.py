"""Python's own objects as sources and as databases, and the rows that a report keeps."""

import collections
import contextlib
import datetime
import enum
import gzip
import http.client
import io
import json
import math
import pickle
import random
import socket
import struct
import types
import unittest
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import sqlalchemy as sa

import upsert
from fixture import IS_POSTGRES, URL, Case, connect, load, sql


class Table(Case):
    def setUp(self):
        super().setUp()
        sql("create table t (k integer primary key, v text default 'new', n integer)")

    def rows(self):
        return sql("select * from t order by k")


class Colour(enum.StrEnum):
    RED = "red"


class Mappings(Table):
    def test_an_absent_field_keeps_its_value_and_none_clears_it(self):
        sql("insert into t values (1, 'mug', 5), (2, 'tray', 6)")
        load(iter([{"k": 1, "n": 7}, types.MappingProxyType({"k": 2, "v": None}), collections.OrderedDict(k=3)]))
        self.assertEqual(self.rows(), [(1, "mug", 7), (2, None, 6), (3, "new", None)])

    def test_a_dict_that_is_used_again_is_read_as_it_was_given(self):
        def records(record):
            for record["k"] in range(5000):
                yield record

        self.assertEqual(load(records({})).inserts, 5000)

    def test_each_type_has_its_spelling(self):
        spellings = [
            (Decimal("12345678901234567890.10"), "12345678901234567890.10"), (2**70, str(2**70)), (1.0, "1.0"),
            (datetime.datetime(2026, 5, 1, 10, tzinfo=datetime.UTC), "2026-05-01 10:00:00+00:00"),
            (datetime.date(2026, 5, 1), "2026-05-01"), (datetime.timedelta(hours=-36), "-36:00:00"),
            (datetime.timedelta(seconds=10.5), "00:00:10.5"), (uuid.UUID(int=1), str(uuid.UUID(int=1))),
            (Colour.RED, "red"), (np.int8(3), "3"), (np.float32(0.1), "0.1"), (np.float64(0.5), "0.5"),
            (np.datetime64("2026-05-01T10:00", "ns"), "2026-05-01 10:00:00"), (pd.NaT, None), (pd.NA, None),
            ('é"\\\n\u2028', 'é"\\\n\u2028'), ({1: (True, Decimal("1.50"))}, '{"1":[true,1.50]}'),
        ]
        load({"k": k, "v": value} for k, (value, _) in enumerate(spellings))
        self.assertEqual([v for _, v, _ in self.rows()], [text for _, text in spellings])

    def test_floats_and_bytes_arrive_exactly(self):
        sql(f"create table u (k integer primary key, x double precision, b {'bytea' if IS_POSTGRES else 'blob'})")
        chance = random.Random(1)
        floats = [struct.unpack("d", chance.randbytes(8))[0] for _ in range(300)]
        floats += [chance.uniform(-1, 1) * 10 ** chance.randint(-6, 18) for _ in range(300)]
        rows = [(k, x, chance.randbytes(3)) for k, x in enumerate(floats) if math.isfinite(x)]
        load([dict(zip("kxb", row)) for row in rows], table="u")
        self.assertEqual(sql("select * from u order by k"), rows)

    def test_bad_values_are_bad_rows_at_their_positions(self):
        error = self.refusal(3, [{"k": 1}, {"k": 2, "v": "\ud83d"}, {"k": 2.0**53}, (4, "a")])
        self.assertEqual([(each.file, each.line) for each in error.problems], [("<records>", n) for n in (2, 3, 4)])

    def test_an_object_with_no_spelling_must_be_ignored(self):
        records = [{"k": 1, "state": [object()]}]
        self.assertIn('field "state"', str(self.refusal(3, records)))
        self.assertEqual(load(records, ignore="state").inserts, 1)
        records[0]["state"] = records
        self.assertIsInstance(self.refusal(3, records).__cause__, RecursionError)

    def test_an_enum_that_is_no_text_or_number_is_refused(self):
        self.assertIn("`.name`", str(self.refusal(3, [{"k": 1, "v": enum.Enum("Size", {"S": "small"}).S}])))

    def test_they_take_paths_and_no_other_files_layout(self):
        (self.folder / "in.data").write_bytes("k,v\n2,é\n".encode("cp1252"))
        sources = [[{"k": 1, "to": {"city": "Köln"}}], self.folder / "in.data"]
        load(sources, rename={"to.city": "v"}, format="csv", encoding="cp1252")
        self.assertEqual(self.rows(), [(1, "Köln", None), (2, "é", None)])

    def test_a_wrong_argument_is_found_before_they_are_read(self):
        records = iter([{"k": 1}, {"k": 2}])
        self.refusal(2, records, max_rejects=1)
        self.assertEqual(list(records), [{"k": 2}])


class Streams(Table):
    def test_an_iterators_exception_is_the_cause_and_nothing_changes(self):
        def failing(items):
            yield from items
            raise trouble

        trouble = ConnectionError("no next page")
        for items in ([], ({"k": k} for k in range(9000)), [pa.table({"k": [1]})]):
            self.assertIs(self.refusal(3, failing(items)).__cause__, trouble)
        self.assertEqual(self.rows(), [])

    def test_nothing_is_an_empty_source_which_a_sync_refuses(self):
        sql("insert into t (k) values (1)")
        for empty in (list, lambda: iter(()), pd.DataFrame, pl.DataFrame, lambda: pl.LazyFrame(schema={"k": int})):
            self.assertEqual(load(empty()).selects, 0)
            self.assertEqual(load([pa.table({"k": [1]}), empty()]).selects, 1)
            self.refusal(4, empty(), mode="sync")
            self.refusal(3, [pa.table({"k": [1]}), empty()], mode="sync")

    def test_frames_of_an_iterable_may_differ_and_be_many(self):
        chunks = pd.read_csv(io.StringIO("k,n\n" + "".join(f"{k},{k % 3 or ''}\n" for k in range(40))), chunksize=2)
        self.assertEqual(load(chunks).inserts, 40)
        self.assertEqual(sql("select sum(n), count(n) from t"), [(39, 26)])
        error = self.refusal(3, iter([pa.table({"k": [1]}), pa.table({"k": ["2", "x"]})]))
        self.assertEqual(error.problems[0][2:4], ("<frames> #2", 2))

    def test_a_lazy_frame(self):
        frame = pl.LazyFrame({"k": ["1", "2", "x"]})
        self.refusal(3, frame.cast(pl.Int64))
        self.assertEqual(load(frame.head(2).cast(pl.Int64)).inserts, 2)

    def test_a_binary_file_is_read_by_its_name_or_the_format(self):
        path = self.folder / "in.jsonl.gz"
        path.write_bytes(gzip.compress(b'{"k": 1}\n'))
        with open(path, "rb") as packed, gzip.open(path) as unpacked, gzip.open(path, "rt") as text:
            self.assertEqual(load([packed, unpacked]).selects, 2)
            self.assertRaisesRegex(TypeError, "binary mode", load, text)
        self.assertEqual(load(io.BytesIO(b"k\n2\n"), format="csv").inserts, 1)
        self.assertEqual(self.refusal(2, io.BytesIO(b"k\n2\n")).problems[0].code, "unknown-format")
        self.assertEqual(load(self.folder.glob("*.gz")).selects, 1)

    def test_a_response_that_is_cut_changes_nothing(self):
        ours, theirs = socket.socketpair()
        with ours, http.client.HTTPResponse(ours) as response:
            with theirs:
                theirs.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\nk\n1\n")
            response.begin()
            self.assertIsInstance(self.refusal(3, response, format="csv").__cause__, http.client.IncompleteRead)

    def test_other_objects_are_refused(self):
        for source in (b"k\n1\n", [(1, "a")], iter(["in.csv"]), 7):
            self.assertRaises(TypeError, load, source)


class KeptRows(Case):
    def setUp(self):
        super().setUp()
        key, blob = ("serial", "bytea") if IS_POSTGRES else ("integer", "blob")
        sql(f"create table t (id {key} primary key, k text unique, n integer, b {blob})")
        sql("insert into t (k, n) values ('same', 1), ('changed', 1)")
        self.records = [{"k": "same", "n": 1}, {"k": "changed", "n": 2}, {"k": "new", "b": b"\0"}, {"k": "a", "n": "x"}]

    def test_a_report_gives_them_as_often_as_asked_and_in_other_processes(self):
        report = load(self.records, keep_rows=True, max_rejects=1)
        for each in (report, report, pickle.loads(pickle.dumps(report))):
            update, insert = each.changed_rows()
            self.assertEqual((update["op"], update["before"]["n"], update["after"]["k"]), ("update", 1, "changed"))
            self.assertEqual([insert["after"][name] for name in ("id", "k", "b")], [3, "new", b"\0"])
            [rejected] = each.rejected_rows()
            self.assertEqual((rejected["line"], rejected["record"]), (4, self.records[3]))
            self.assertEqual([(each["column"], each["code"]) for each in rejected["problems"]], [("n", "not-a-number")])

    def test_a_job_and_a_preview_keep_them_too(self):
        (self.folder / "in.jsonl").write_text(json.dumps({"k": "x" * 100, "b": "\\x" + "ab" * 99_999}))
        (self.folder / "job.toml").write_text('[[load]]\nfile = "in.jsonl"\ntable = "t"\nkey = "k"\n')
        [change] = upsert.run(self.folder / "job.toml", db=URL, dry_run=True, keep_rows=True).changed_rows()
        self.assertEqual(len(change["after"]["b"]), 99_999)

    def test_a_report_that_has_none_says_so(self):
        self.assertRaisesRegex(ValueError, "keep_rows", load(self.records[:1]).changed_rows)
        self.assertRaises(ValueError, self.refusal(3, self.records, keep_rows=True).report.rejected_rows)

    def test_a_table_is_read_as_a_stream(self):
        frame = pl.DataFrame(upsert.read(db=URL, table="t", scope={"k": "same"}))
        self.assertEqual(frame.rows(), [(1, "same", 1, None)])
        self.assertEqual(load(upsert.read(db=URL, table="t")).unchanged, 2)
        self.assertRaises(upsert.Error, upsert.read, db=URL, table="missing")


class Databases(Table):
    def setUp(self):
        super().setUp()
        self.url = sa.make_url(URL).set(drivername="postgresql+psycopg") if IS_POSTGRES else f"sqlite:///{URL}"
        self.entry = {"ENGINE": "django.db.backends.sqlite3", "NAME": URL, "OPTIONS": {"timeout": 5}}
        if IS_POSTGRES:
            with connect() as connection:
                info = connection.info
                self.entry = {"ENGINE": "django.db.backends.postgresql", "NAME": info.dbname, "USER": info.user,
                              "PASSWORD": "a b+/@#?'", "HOST": info.host, "PORT": info.port, "OPTIONS": {"pool": True}}

    def engine(self, **options):
        engine = sa.create_engine(self.url, **options)
        self.addCleanup(engine.dispose)
        return engine

    def test_an_engine_its_url_and_an_entry_of_django(self):
        for k, db in enumerate((self.engine(), self.engine().url, self.entry)):
            self.assertEqual(load([{"k": k}], db=db).inserts, 1)
            self.assertEqual(upsert.diff(from_db=db, from_query="select * from t", db=URL, table="t").unchanged, k + 1)

    def test_an_open_connection_is_refused(self):
        with self.engine().connect() as wrapped, contextlib.closing(connect()) as plain:
            for db in (wrapped, plain):
                self.assertRaisesRegex(TypeError, "transaction of its own", load, [{"k": 1}], db=db)

    def test_an_engine_leads_to_the_table_that_it_would_use_itself(self):
        translating = self.engine(execution_options={"schema_translate_map": {None: "other"}})
        self.assertRaises(ValueError, load, [{"k": 1}], db=translating)
        if not IS_POSTGRES:
            self.assertIn("memory", str(self.refusal(2, [{"k": 1}], db=sa.create_engine("sqlite://"))))
            return
        sql('create schema "a b"; create table "a b".t (k integer); create schema c; create table c.t (k integer)')
        by_event = self.engine(isolation_level="AUTOCOMMIT", pool_size=1, max_overflow=0)
        sa.event.listen(by_event, "connect", lambda connection, _: connection.execute('set search_path = "a b"'))
        with by_event.connect():
            load([{"k": 1}], db=by_event)
        load([{"k": 2}], db=self.engine(connect_args={"options": "-c search_path=c"}))
        self.assertEqual((sql('select k from "a b".t'), sql("select k from c.t"), self.rows()), ([(1,)], [(2,)], []))


unittest.main()
