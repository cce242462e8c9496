"""Calls beside the host's threads, signals and connections."""

import concurrent.futures
import contextlib
import os
import signal
import sqlite3
import subprocess
import sys
import threading
import time
import unittest
import unittest.mock

import pyarrow as pa

import upsert
from fixture import IS_POSTGRES, URL, Case, connect, load, sql

FRAME = pa.table({"k": [1, 2], "v": [10, 20]})


def children():
    tasks = f"/proc/{os.getpid()}/task"
    found = []
    for task in os.listdir(tasks):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError), open(f"{tasks}/{task}/children") as file:
            found += file.read().split()
    return found


@contextlib.contextmanager
def table_locked():
    with contextlib.closing(connect()) as connection:
        connection.execute("begin; lock table t" if IS_POSTGRES else "begin immediate")
        yield


class Host(Case):
    def setUp(self):
        super().setUp()
        sql("create table t (k integer primary key, v integer)")

    def tearDown(self):
        self.assertEqual(children(), [])

    def test_two_threads_load_at_once(self):
        both_are_reading = threading.Barrier(2, timeout=60)

        def load_from(start):
            def batches():
                both_are_reading.wait()
                yield pa.record_batch({"k": range(start, start + 3000), "v": [start] * 3000})

            return load(pa.RecordBatchReader.from_batches(FRAME.schema, batches()))

        with concurrent.futures.ThreadPoolExecutor(2) as pool:
            reports = list(pool.map(load_from, [0, 2000]))
        self.assertEqual(sorted((report.inserts, report.changed) for report in reports), [(2000, 1000), (3000, 0)])
        self.assertEqual(sql("select count(*) from t"), [(5000,)])

    def test_a_stream_is_read_on_the_thread_that_made_it(self):
        def batches():
            for k, v in cursor:
                yield pa.record_batch({"k": [k], "v": [v]})

        with contextlib.closing(sqlite3.connect(":memory:")) as connection:
            cursor = connection.execute("select 1, 10 union all select 2, 20")
            self.assertEqual(load(pa.RecordBatchReader.from_batches(FRAME.schema, batches())).inserts, 2)

    def test_ctrl_c_ends_the_wait_for_a_lock(self):
        def interrupt():
            while not children():
                time.sleep(0.01)
            os.kill(os.getpid(), signal.SIGINT)

        started = time.monotonic()
        with table_locked(), self.assertRaises(KeyboardInterrupt):
            threading.Thread(target=interrupt).start()
            load(FRAME, wait=600)
        self.assertLess(time.monotonic() - started, 60)
        self.assertEqual(load(FRAME).inserts, 2)

    def test_ctrl_c_in_the_code_of_a_stream_is_still_ctrl_c(self):
        def batches():
            yield from FRAME.to_batches()
            signal.raise_signal(signal.SIGINT)

        self.assertRaises(KeyboardInterrupt, load, pa.RecordBatchReader.from_batches(FRAME.schema, batches()))
        self.assertEqual(sql("select * from t"), [])

    def test_ctrl_c_rolls_back_what_was_written(self):
        def interrupt(progress):
            if progress.doing == "writing":
                signal.raise_signal(signal.SIGINT)

        # The last row takes minutes to write, so the load cannot end before it is interrupted.
        frame = pa.table({"k": range(100_000), "v": range(100_000)})
        if IS_POSTGRES:
            sql("create or replace function slow() returns trigger language plpgsql "
                "as 'begin perform pg_sleep(600); return new; end'")
            sql("create trigger slow before insert on t for each row when (new.k = 99999) execute function slow()")
        else:
            sql("create trigger slow after insert on t when new.k = 99999 begin select count(*) from t, t u; end")
        self.assertRaises(KeyboardInterrupt, load, frame, progress=interrupt)
        self.assertEqual(sql("select count(*) from t"), [(0,)])

    def test_the_hosts_lock_survives_a_call(self):
        with table_locked():
            self.refusal(5, FRAME, wait=0.1)
            (self.folder / "in.csv").write_text("k,v\n1,1\n")
            words = ["load", self.folder / "in.csv", "--db", URL, "--table", "t", "--wait", "0.1"]
            other_process = subprocess.run([sys.executable, "-m", "upsert_command", *words], capture_output=True)
            self.assertEqual(other_process.returncode, 5)

    def test_a_chdir_does_not_move_the_runs_files(self):
        def records():
            yield {"k": 1}
            os.chdir("elsewhere")
            yield {"k": "two"}

        (self.folder / "elsewhere").mkdir()
        (self.folder / "in.csv").write_text("k\n3\n")
        for can_keep_folder in {False, upsert._bridge.can_keep_folder()}:
            sandbox = unittest.mock.patch("upsert._bridge.can_keep_folder", return_value=can_keep_folder)
            with contextlib.chdir(self.folder), sandbox:
                db = URL if IS_POSTGRES else "sqlite:///" + os.path.relpath(URL)
                self.assertEqual(load([records(), "in.csv"], db=db, rejects="bad.jsonl", max_rejects=1).selects, 3)
            (self.folder / "bad.jsonl").unlink()

    def test_a_sighup_that_the_host_handles_spares_the_workers(self):
        def hang_up():
            with table_locked():
                is_locked.set()
                while not (workers := children()):
                    time.sleep(0.01)
                for process in [os.getpid(), *map(int, workers)]:
                    os.kill(process, signal.SIGHUP)

        heard, is_locked = [], threading.Event()
        self.addCleanup(signal.signal, signal.SIGHUP, signal.signal(signal.SIGHUP, lambda *_: heard.append(1)))
        threading.Thread(target=hang_up).start()
        is_locked.wait()
        self.assertEqual((load(FRAME).inserts, heard), (2, [1]))

    def start_host_that_forks(self, statement):
        """Once its load holds the locks, it forks a child that lives as long as its standard input is open."""
        script = f"""if True:
            import os, sys, upsert
            def fork(progress):
                if progress.table == "t" and not forked:
                    forked.append(os.fork())
                    if not forked[0]:
                        sys.stdin.read()
                        os._exit(0)
                    print("forked", flush=True)
            forked = []
            records = (dict(k=k, v=1) for k in range(50_000))  # A small load reports no progress.
            upsert.load(records, db={URL!r}, table="t", after={statement!r}, progress=fork)
            print("loaded", flush=True)"""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        host = subprocess.Popen([sys.executable, "-c", script], text=True, **pipes)
        self.assertEqual(host.stdout.readline(), "forked\n")
        return host

    def test_a_fork_keeps_no_locks_of_a_dead_host(self):
        endless = "with recursive n(i) as (select 1 union all select 1 from n) select count(*) from n"
        with self.start_host_that_forks("select pg_sleep(600)" if IS_POSTGRES else endless) as host:
            host.kill()
            self.assertEqual(load(FRAME, wait=30).inserts, 2)

    def test_a_fork_does_not_hold_up_the_call(self):
        count = "with recursive n(i) as (select 1 union all select i + 1 from n where i < 3e6) select count(*) from n"
        with self.start_host_that_forks("select pg_sleep(0.5)" if IS_POSTGRES else count) as host:
            self.assertEqual(host.stdout.readline(), "loaded\n")

    def test_ctrl_c_in_a_generator_of_dicts_is_still_ctrl_c(self):
        def records():
            yield {"k": 1}
            signal.raise_signal(signal.SIGINT)

        self.assertRaises(KeyboardInterrupt, load, records())
        self.assertEqual(sql("select * from t"), [])

    def test_calls_leave_no_descriptor_open(self):
        load(FRAME)
        before = os.listdir("/proc/self/fd")
        load([FRAME, [{"k": 3}], iter([FRAME])], keep_rows=True)
        self.refusal(2, FRAME, table="missing")
        self.assertEqual(os.listdir("/proc/self/fd"), before)


unittest.main()
