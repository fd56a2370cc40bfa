import json
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import lib
from lib import gaussian, kmeans, standardize
from lib.exercises import (
    Lab,
    Wrong,
    close,
    coding,
    compare,
    conclusion,
    expect,
    expect_error,
    expect_frequencies,
    numeric,
    require,
    same_partition,
)
from lib.exercises.exercise import Seeds
from lib.exercises.lab import pack
from lib.exercises.running import Namespace
from lib.exercises.values import decode, encode


def judge(check, answer, seconds=10, secret="", **rules):
    work = Namespace({check.__name__: answer}, seconds)
    return coding(**rules)(check).judge(work, Seeds(secret=secret))


def total(f, rng):
    cases = [(np.arange(9.0),), (np.array([1.0, 2.0]),)]
    compare(f, np.sum, cases, "Not the sum.", {"This is the mean.": np.mean})


@pytest.mark.parametrize(
    ("got", "want"),
    [
        (np.True_, True),
        (Fraction(1, 4), 0.25),
        (np.array([[3]]), 3.0),
        (range(3), np.arange(3)),
        (pd.DataFrame([[1, 2]]), [[1, 2]]),
        ((np.eye(2), 1), [[[1, 0], [0, 1]], 1]),
        ({("a", np.int64(1)): np.float32(0.5)}, {("a", 1): 0.5}),
        (["b", "a"], {"a", "b"}),
        (" Yes", "yes"),
    ],
)
def test_any_form_of_a_right_value_is_close(got, want):
    assert close(decode(json.loads(json.dumps(encode(got)))), want)


@pytest.mark.parametrize(
    ("got", "want"),
    [(1, [1, 1]), ([[1], [2]], [1, 2]), ("1", 1), (None, 0), (np.nan, 0), ([], 0), ({}, {1: 2})],
)
def test_nothing_is_broadcast_or_converted_into_a_pass(got, want):
    assert not close(got, want)


def test_records_keep_their_fields():
    @dataclass
    class Fit:
        mean: float
        size: int

    plain = decode(encode(Fit(0.5, 2)))
    assert plain == (0.5, 2) and plain.size == 2


def test_partitions_ignore_names_but_not_merges_or_splits():
    assert same_partition(["b", "b", "a"], [0, 0, 1])
    assert not any(same_partition(got, [0, 0, 1]) for got in ([0, 0, 0], [0, 1, 2], [0, 0], 0))


def test_the_smallest_failing_input_is_shown_with_its_hint():
    assert str(judge(total, np.mean)) == (
        "wrong. This is the mean.\n"
        "Called:   total(np.array([1.0, 2.0]))\nReturned: 1.5\nExpected: 3.0"
    )


def test_a_typed_answer_is_never_given_away():
    exercise = conclusion()(lambda answer: expect(answer, 1234))
    verdict = exercise.judge(Namespace({"answer": 1}), Seeds())
    assert verdict.status == "wrong" and "1234" not in str(verdict)


def test_an_object_that_equals_everything_fails():
    class Anything:
        def __eq__(self, other):
            return True

    assert judge(lambda f, rng: require(f() == 3, "No."), lambda: Anything()).status == "wrong"


def test_an_endless_loop_times_out_even_if_it_catches_exceptions():
    def spin(x):
        while True:
            try:
                sum(range(1000))
            except Exception:
                continue

    assert judge(total, spin, seconds=0.05).status == "timed out"


def test_only_listed_library_functions_may_be_called():
    def through_lib(x):
        return kmeans.update(x, np.zeros(len(x)), 1) * len(x)

    assert "lib.kmeans" in judge(total, through_lib).detail
    assert judge(total, through_lib).status == "refused"
    assert judge(total, through_lib, allow=[kmeans.update]).status == "passed"
    assert judge(total, np.sum).status == "passed"
    assert judge(total, np.sum, forbid=[np.sum]).status == "refused"


@pytest.mark.parametrize("method", ["fit", "fit_predict"])
@pytest.mark.parametrize("name", ["KMeans", "GaussianMixture", "DBSCAN", "KMedoids"])
def test_an_estimator_is_judged_by_its_class_whatever_it_inherits(name, method):
    def borrowing(x):
        getattr(getattr(lib, name)(1), method)(x)
        return x.sum()

    assert judge(total, borrowing).status == "refused"
    assert judge(total, borrowing, allow=[lib.BayesianGaussianMixture]).status == "refused"
    assert judge(total, borrowing, allow=[getattr(lib, name)]).status == "passed"


@pytest.mark.parametrize("function", [standardize, gaussian.fit_gaussian, kmeans.squared_errors])
def test_an_input_check_neither_hides_a_function_nor_spoils_its_permission(function):
    def borrowing(x):
        function(*([x, [0] * len(x), [0]] if function is kmeans.squared_errors else [x]))
        return x.sum()

    assert function.__name__ in judge(total, borrowing).detail
    assert judge(total, borrowing, allow=[kmeans.update]).status == "refused"
    assert judge(total, borrowing, allow=[function]).status == "passed"


def test_a_library_function_that_the_check_hands_over_may_be_called():
    def check(f, rng):
        expect(f(kmeans.assign), [0])

    assert judge(check, lambda assign: assign([[0]], [[1]])).status == "passed"


def test_an_expected_error_must_be_of_the_right_kind():
    def check(f, rng):
        expect_error(f, ("x",), ValueError, "Reject it.")

    assert [judge(check, f).status for f in (float, str, abs)] == ["passed", "wrong", "error"]


def test_each_call_gets_new_random_numbers_and_the_secret_changes_them():
    def draws(secret):
        seen = []
        judge(lambda f, rng: seen.extend([f(rng), f(rng)]), lambda rng: rng.random(), secret=secret)
        return seen

    assert draws("a") == draws("a") and len({*draws("a"), *draws("b")}) == 4


def test_frequencies_pass_right_samplers_and_diagnose_wrong_ones():
    chances, rng = [0.7, 0.3, 0], np.random.default_rng(0)
    for _ in range(300):
        expect_frequencies(rng.choice(3, 500, p=chances), chances, "Off.")
    with pytest.raises(Wrong, match="Uniform"):
        expect_frequencies(rng.choice(2, 500), chances, "Off.", {"Uniform.": [0.5, 0.5, 0]})
    with pytest.raises(Wrong, match="Off"):
        expect_frequencies([0, 0, 1, 2], chances, "Off.")


def test_numbers_follow_the_id_and_term_but_not_case_spaces_or_the_secret():
    exercise = numeric(lambda rng: {"n": rng.integers(10**9)})(lambda given: None)
    mine = exercise.numbers(Seeds("ab12", "2027-spring"))
    assert exercise.numbers(Seeds(" AB\u00a012\t", "2027-Spring", "secret")) == mine
    assert exercise.numbers(Seeds("ab13", "2027-spring")) != mine
    assert exercise.numbers(Seeds("ab12", "2027-autumn")) != mine


def test_the_lab_points_to_an_earlier_exercise_that_fails(capsys):
    checks = "from lib.exercises import coding, expect\n" + "".join(
        f"@coding()\ndef {name}(f, rng): expect(f(), 1)\n" for name in ("first", "second")
    )
    lab = Lab(pack(checks), variables={"first": lambda: 0, "second": lambda: 0})
    lab.check("first")
    lab.check("second")
    assert "If this builds on first" in capsys.readouterr().out
    assert not lab.ready("first")
    with pytest.raises(ValueError, match="no exercise 'third'"):
        lab.check("third")


def a_lab(checks, **variables):
    header = "from lib.exercises import coding, conclusion, expect, require\n"
    return Lab(pack(header + checks), variables=variables)


TWICE = "@coding()\ndef twice(f, rng):\n    for x in (1, 2, 3): expect(f(x), 2 * x, 'Use `*`.')\n"


def test_a_check_shows_what_the_reported_call_printed(capsys):
    a_lab(TWICE, twice=lambda x: print("x is", x) or x + 1).check("twice")
    assert capsys.readouterr().out.endswith("Your code printed:\n    x is 2\n")
    a_lab(TWICE, twice=lambda x: print("x is", x) or 2 * x).check("twice")
    assert capsys.readouterr().out.endswith("Your code printed:\n    x is 1\n")
    a_lab(TWICE, twice=lambda x: [print("x" * 99) for _ in range(9999)]).check("twice")
    assert len(capsys.readouterr().out) < 3000


def test_in_a_notebook_code_is_set_as_code_and_a_students_text_stays_text(monkeypatch):
    shown = []
    monkeypatch.setattr("builtins.display", shown.append, raising=False)
    a_lab(TWICE, twice=lambda x: print("<img src=x>") or 0).check("twice")
    html = shown[0]._repr_html_()
    assert "Use <code>*</code>." in html and "&lt;img" in html and "<img" not in html


@pytest.mark.parametrize(
    "second", ["expect(b, 2)", "require(b > 1, 'No.')", "require(b == 2, 'No.')", "pass"]
)
def test_the_answers_given_so_far_are_judged_but_earn_no_pass(second):
    checks = f"@conclusion()\ndef pair(a, b):\n    expect(a, 1, 'Not a.')\n    {second}\n"
    assert a_lab(checks, a=5, b=...).verdict("pair").hint == "Not a."
    waiting = a_lab(checks, a=1, b=...).verdict("pair")
    assert waiting.status == "not attempted" and "`b` has no answer yet" in waiting.hint
    assert a_lab(checks, a=1, b=2).verdict("pair").status == "passed"


def test_an_answer_may_draw_with_the_books_plots():
    from lib import plots

    def drawing(x):
        plots.curve(Figure().subplots(), range(len(x)), x)
        return x.sum()

    assert judge(total, drawing).status == "passed"


def test_an_answer_that_was_right_at_its_check_keeps_its_point(capsys):
    variables = {"J": 1}
    checks = "from lib.exercises import *\n@conclusion()\ndef last(J): expect(J, 1)"
    lab = Lab(pack(checks), variables=variables)
    lab.check("last")
    variables["J"] = 2
    lab.summary()
    assert capsys.readouterr().out.endswith("1 of 1 points\n")
    lab.check("last")
    lab.summary()
    assert capsys.readouterr().out.endswith("0 of 1 points\n")
