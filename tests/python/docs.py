"""Runs the `pycon` blocks of each page of the docs as one session, and the Django project that a page shows."""

import doctest
import os
import pathlib
import re
import subprocess
import sys
import unittest

ROOT = pathlib.Path(__file__).parents[2]


class Docs(unittest.TestCase):
    def test_the_examples_print_what_the_pages_show(self):
        os.symlink(ROOT / "samples", "samples")
        runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
        for page in sorted(ROOT.glob("docs/*.md")):
            session = "\n".join(re.findall(r"^```pycon\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL))
            runner.run(doctest.DocTestParser().get_doctest(session, {}, page.name, None, 0), out=sys.stderr.write)
        self.assertEqual(runner.failures, 0)
        self.assertGreater(runner.tries, 10)

    def test_the_django_project_is_as_shown_and_passes_its_tests(self):
        project = ROOT / "samples/django_shop"
        for file in project.glob("shop/*.py"):
            self.assertIn(file.read_text(), (ROOT / "docs/python.md").read_text())
        command = [sys.executable, "-B", "-m", "django", "test", "shop", "--settings=shop.settings"]
        run = subprocess.run([*command, "--pythonpath", project], capture_output=True, text=True)
        self.assertRegex(run.stderr, r"Ran 1 test.*\n\nOK\n")


unittest.main()
