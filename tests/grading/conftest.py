"""A small lab that grades quickly, and ways to hand in answers to it."""

import csv
import json
import os

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from clusterbook import cli
from clusterbook.grading import assignment, sandbox

CHECKS = """
from collections import namedtuple
from lib.exercises import coding, compare, conclusion, expect, numeric

@coding()
def double(f, rng):
    mistakes = {"This squares.": lambda x: x**2}
    compare(f, lambda x: x + x, [(3,), (rng.integers(10**9),)], "Not twice x.", mistakes)

@coding(points=2)
def quadruple(f, rng):
    compare(f, lambda x: 4 * x, [(3,), (rng.integers(10**9),)])

@coding()
def apply(f, rng):
    expect(f(lambda x: x + 1, 4), 5)
    pair = f(lambda x: namedtuple("Pair", "left right")(x, 2), 1)  # records cross the wall
    expect(f(lambda pair: pair.right, pair), 2)

@numeric(lambda rng: {"n": rng.integers(10**9)})
def by_hand(given, successor):
    expect(successor, given.n + 1, same=lambda got, want: got == want)

@conclusion()
def big(forty):
    expect(forty, 40)
"""
SOURCE = [
    "import math",
    'from lib.exercises import Lab\nlab = Lab.from_file("checks/tiny.py")',
    "def double(x):\n    # BEGIN SOLUTION\n    return x * 2 + 0 * 7919\n    # END SOLUTION",
    "def quadruple(x):\n    # BEGIN SOLUTION\n    return double(double(x))\n    # END SOLUTION",
    "def apply(f, x):\n    # BEGIN SOLUTION\n    return f(*[x])\n    # END SOLUTION",
    'given = lab.numbers("by_hand")',
    "successor = 1 + given.n  # SOLUTION",
    "forty = quadruple(10)  # SOLUTION",
    "lab.summary()",
]


@pytest.fixture(scope="session")
def run():
    def run_command(*words):
        args = cli.parse([*map(str, words)])
        args.run(args)

    return run_command


@pytest.fixture(scope="session")
def write_lab():
    def write(folder, cells=SOURCE):
        (folder / "checks").mkdir(parents=True, exist_ok=True)
        (folder / "checks" / "tiny.py").write_text(CHECKS)
        why = new_markdown_cell("The worked answer.", metadata={"tags": ["solution"]})
        nbformat.write(new_notebook(cells=[*map(new_code_cell, cells), why]), folder / "tiny.ipynb")
        return folder / "tiny.ipynb"

    write.cells = SOURCE
    return write


@pytest.fixture(scope="session")
def source(tmp_path_factory, write_lab):
    return write_lab(tmp_path_factory.mktemp("source"))


@pytest.fixture(scope="session")
def homework(tmp_path_factory, run, source):
    folder = tmp_path_factory.mktemp("homework")
    run("assign", source, "--out", folder, "--term", "2027-spring")
    return folder


@pytest.fixture(scope="session")
def autograder(homework):
    with assignment.opened(homework) as opened:
        yield opened


@pytest.fixture(scope="session")
def bubblewrap():
    if fault := sandbox.fault():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"No sandbox: {fault}.")


def _text(cell):
    return "\n" + "".join(cell["source"])


@pytest.fixture(scope="session")
def notebook(homework):
    """The bytes of a right notebook, with some cells replaced by how a line of theirs starts."""

    def make(student="s1", replace=None, add=()):
        content = json.loads((homework / "solution" / "tiny.ipynb").read_bytes())
        changes = {"STUDENT_ID": f"STUDENT_ID = {student!r}"} | (replace or {})
        for start, code in changes.items():
            [cell] = [cell for cell in content["cells"] if f"\n{start}" in _text(cell)]
            cell["source"] = [code]
        content["cells"] += map(new_code_cell, add)
        return json.dumps(content, indent=1, ensure_ascii=False).encode()

    return make


@pytest.fixture(scope="session")
def read_grades():
    def read(results):
        with open(results / "grades.csv", encoding="utf-8-sig", newline="") as file:
            return {row["file"]: row for row in csv.DictReader(file)}

    return read
