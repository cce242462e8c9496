"""The functions, their arguments, their reports and their errors."""

import datetime
import inspect
import pickle
import re
import subprocess
import sys
import unittest

import pandas as pd
import pyarrow as pa

import upsert
from fixture import STOCKS, URL, Case, load, sql


class Stocks(Case):
    def setUp(self):
        super().setUp()
        for statement in (STOCKS / "stocks.sql").read_text().split(";")[:-1]:
            sql(statement)
        self.frame = pd.read_csv(STOCKS / "stocks_update_1.csv")
        self.target = {"db": URL, "table": "stocks", "key": ["date", "trans", "symbol"]}

    def count(self):
        return sql("select count(*) from stocks")[0][0]

    def test_a_dry_run_and_then_a_load(self):
        report = upsert.load(self.frame, **self.target, dry_run=True)
        self.assertEqual((report.selects, report.inserts, report.updates, report.status), (12, 5, 7, "dry-run"))
        self.assertEqual(report.loads[0].preview[0]["op"], "update")
        self.assertEqual(self.count(), 7)
        report = upsert.load(self.frame, **self.target)
        self.assertRegex(str(report), r"^stocks selects:12 inserts:5 updates:7 .*\ncommitted in .*: 7 -> 12 rows$")
        self.assertEqual(self.count(), 12)

    def test_diff_apply_undo_and_export(self):
        changes = upsert.diff(self.frame, **self.target, changes=self.folder / "changes.jsonl").changes
        self.assertEqual(upsert.apply(changes, db=URL).inserts, 5)
        exported = upsert.export(db=URL, table="stocks", to=self.folder / "out.csv")
        self.assertEqual(exported.data["export"]["rows"], 12)
        self.assertEqual(upsert.diff(self.folder / "out.csv", **self.target).unchanged, 12)
        upsert.undo(changes, db=URL)
        self.assertEqual(self.count(), 7)

    def test_a_job_with_variables(self):
        job = self.folder / "job.toml"
        job.write_text('[[load]]\nfile = "${IN}"\ntable = "stocks"\nkey = ["date", "trans", "symbol"]\n')
        self.assertEqual(upsert.run(job, db=URL, var={"IN": STOCKS / "stocks_update_1.xlsx"}).inserts, 5)

    def test_inspect_finds_a_key(self):
        inspection = upsert.inspect(self.frame)
        self.assertEqual(inspection.records, 12)
        self.assertIn(["date", "symbol"], inspection.keys)
        self.assertIn("[[load]]", str(inspection))
        self.assertRaises(upsert.Error, upsert.inspect, self.folder / "missing.csv")

    def test_a_notebook_gets_the_page_with_users_text_as_text(self):
        self.frame.loc[0, "symbol"] = '"><script>x</script>'
        shown = upsert.diff(self.frame, **self.target)._repr_html_()
        self.assertIn("RHAT", shown)
        self.assertEqual(re.findall("<[^ >]*", shown), ["<iframe", "</iframe"])


class Arguments(Case):
    def setUp(self):
        super().setUp()
        sql("create table t (k integer primary key, v integer, day date)")
        self.frame = pa.table({"k": [1, 2], "v": [10, 20]})

    def test_each_flag_of_the_command_is_a_keyword_with_help(self):
        for name in ("load", "diff", "copy", "run", "apply", "undo", "export", "inspect"):
            usage = subprocess.check_output([sys.executable, "-m", "upsert_command", name, "--help"], text=True)
            flags = set(re.findall(r"^  --([a-z-]+)", usage, re.MULTILINE)) - {"help", "json", "quiet", "exit-code"}
            function = getattr(upsert, name)
            keywords = set(inspect.signature(function).parameters) - {"source", "progress", "keep_rows"}
            self.assertEqual({keyword.rstrip("_").replace("_", "-") for keyword in keywords}, flags, name)
            for keyword in keywords:
                self.assertRegex(function.__doc__, rf"\n +{keyword}: \S")

    def test_a_mapping_gives_assignments(self):
        load(pa.table({"k": [1], "amount": [5]}), rename={"amount": "v"}, set={"day": datetime.date(2024, 2, 29)})
        self.assertEqual(sql("select v, cast(day as text) from t"), [(5, "2024-02-29")])

    def test_each_item_of_a_list_is_one_name(self):
        report = load(self.frame, ignore=["k,v"], encoding="cp1252")
        self.assertEqual(sql("select k, v from t order by k"), [(1, 10), (2, 20)])
        self.assertLessEqual({"unmatched-name", "idle-option"}, {notice.code for notice in report.notice_details})

    def test_frames_and_files_in_a_list_are_one_load(self):
        (self.folder / "more.csv").write_text("k,v\n3,30\n")
        report = load([self.frame, self.folder / "more.csv", pa.table({"v": [40], "k": [4]})])
        self.assertEqual(report.inserts, 4)

    def test_a_wrong_argument_changes_nothing_and_leaves_the_stream_unread(self):
        def batches():
            self.fail("the stream was read")
            yield

        for options, message in [
            ({"mode": "merge"}, '`mode` "merge": expected one of'),
            ({"dry_run": "no"}, "`dry_run` is on or off"),
            ({"table": True}, "`table` needs a value"),
            ({"table": ["t", "u"]}, "`table` takes a single value"),
            ({"max_rejects": 3}, "`max_rejects` needs `rejects`"),
        ]:
            stream = pa.RecordBatchReader.from_batches(self.frame.schema, batches())
            self.assertIn(message, str(self.refusal(2, stream, **options)))
        self.assertRaises(TypeError, load, self.frame, dryrun=True)
        self.assertRaises(TypeError, load, self.frame, table=object())
        self.assertRaises(TypeError, load, self.frame, scope={"v": None})
        self.assertRaises(TypeError, load, {"k": [1]})
        self.assertRaises(ValueError, load, self.frame, table="t\0u")
        self.assertEqual(sql("select * from t"), [])

    def test_a_bad_row_is_an_error_that_can_cross_processes(self):
        error = pickle.loads(pickle.dumps(self.refusal(3, pa.table({"k": [1, 2], "v": ["7", "seven"]}))))
        self.assertEqual(error.problems[0][2:6], ("<frame>", 2, "v", "not-a-number"))
        self.assertEqual([name for name, _ in error.problems[0].remedies[0].options], ["null"])
        self.assertEqual(error.report.status, "failed")
        self.assertIn('<frame>:2: column "v": "seven"', str(error))
        self.assertEqual(sql("select * from t"), [])

    def test_bad_rows_of_a_frame_can_be_set_aside(self):
        rejects = self.folder / "rejects.jsonl"
        report = load(pa.table({"k": [1, 2], "v": ["7", "seven"]}), rejects=rejects, max_rejects=1)
        self.assertEqual((report.inserts, report.rejects), (1, 1))
        self.assertIn("seven", rejects.read_text())

    def test_a_stream_that_fails_midway_changes_nothing(self):
        def batches():
            yield from self.frame.to_batches()
            raise OSError("the link dropped")

        error = self.refusal(3, pa.RecordBatchReader.from_batches(self.frame.schema, batches()))
        self.assertRegex(error.problems[0].message, "after 2 rows: .*the link dropped$")
        self.assertEqual(sql("select * from t"), [])

    def test_what_is_not_a_table_is_refused(self):
        self.assertIn("not a table", str(self.refusal(3, pd.Series([1, 2]))))
        self.assertIn("no columns", str(self.refusal(3, pa.table({"k": [1]}).select([]))))
        unreadable = self.refusal(3, pd.DataFrame([[1, 2]], columns=["k", "k"]))
        self.assertIsInstance(unreadable.__cause__, ValueError)

    def test_notices_go_to_the_logger(self):
        with self.assertLogs("upsert", "WARNING") as logged:
            report = load(self.frame, ignore="100%s")
        self.assertEqual([record.getMessage() for record in logged.records], report.notices)
        self.assertIn("unmatched-name", [record.code for record in logged.records])


unittest.main()
