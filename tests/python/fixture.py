"""What the Python cases share: the database that python_test.cpp names, without the tables of earlier cases."""

import contextlib
import logging
import os
import pathlib
import sqlite3
import tempfile
import unittest

import upsert

URL = os.environ["TEST_DATABASE"]
IS_POSTGRES = URL.startswith("postgresql:")
STOCKS = pathlib.Path(__file__).parents[2] / "samples/stocks"
logging.getLogger("upsert").addHandler(logging.NullHandler())


def connect():
    if IS_POSTGRES:
        import psycopg

        return psycopg.connect(URL, autocommit=True)
    return sqlite3.connect(URL, isolation_level=None)


def sql(statement):
    with contextlib.closing(connect()) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def load(source, **options):
    return upsert.load(source, **{"db": URL, "table": "t", "key": "k", **options})


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        for table in ("t", "u", "stocks"):
            sql(f"drop table if exists {table}")
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))

    def refusal(self, status, *arguments, **options):
        with self.assertRaises(upsert.Error) as caught:
            load(*arguments, **options)
        self.assertEqual(caught.exception.exit, status, caught.exception)
        return caught.exception
