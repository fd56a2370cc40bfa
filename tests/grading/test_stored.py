"""What instructors and students keep from each format works in this release.

Each `format-N/` holds the tiny lab as assigned and handed in, with its zip cut down to the modules
that it runs. Never make one again: a new format gets a new folder.
"""

from pathlib import Path

import nbformat
import pytest

from clusterbook.cli import main
from clusterbook.labtest.trials import run_notebook

pytestmark = pytest.mark.parametrize(
    "stored", sorted(Path(__file__).parent.glob("format-*")), ids=lambda path: path.name
)


def test_a_stored_assignment_gives_its_stored_grades(stored, run, tmp_path):
    run("grade", stored, stored / "submission.json", "--out", tmp_path, "--no-sandbox")
    rows = (tmp_path / "grades.csv").read_text("utf-8-sig").splitlines()
    assert rows == [
        "file,student,status,score,max_score,double,quadruple,apply,by_hand,big",
        "submission.json,ab12,graded,5,6,1,2,0,1,1",
    ]


def test_options_may_come_between_the_paths(stored, tmp_path):
    words = "grade", stored, "--out", tmp_path, "--no-sandbox", stored / "submission.json"
    assert main(list(map(str, words))) == 0
    assert "submission.json,ab12,graded,5" in (tmp_path / "grades.csv").read_text("utf-8-sig")


def test_a_stored_notebook_checks_itself_with_the_same_numbers(stored):
    _, printed = run_notebook(nbformat.read(stored / "submission.json", as_version=4))
    assert "✓ by_hand" in printed and printed.endswith("5 of 6 points\n")
