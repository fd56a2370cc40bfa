"""The three kinds of exercise, and how each judges a student's work."""

import hashlib
import inspect
import unicodedata
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np

from lib.exercises.running import CHECKS_MODULE, Rules, Work, dotted
from lib.exercises.verdicts import NOT_ATTEMPTED, PASSED, WRONG, Blank, Miss, Verdict, Wrong, show

Check = Callable[..., None]

FORBIDDEN = ("lib", "sklearn", "scipy.cluster")
ALLOWED = ("lib.datasets", "lib.plots", "lib.synthetic")


def normal_id(student: object) -> str:
    """A student's ID without case or spaces."""
    return "".join(unicodedata.normalize("NFKC", str(student)).casefold().split())


class FrozenGenerator(np.random.RandomState):
    """NumPy's frozen generator, so a student and a grader on other versions draw alike."""

    integers = np.random.RandomState.randint


@dataclass(frozen=True)
class Seeds:
    """What sets an exercise's numbers and inputs. Only the grader has a `secret`."""

    student: str = ""
    term: str = ""
    secret: str = ""

    @property
    def lacks_id(self) -> bool:
        """A course needs an ID. Someone learning alone has no term and needs none."""
        return bool(self.term) and not normal_id(self.student)

    def seed(self, *words: str) -> list[int]:
        text = repr((normal_id(self.student), normal_id(self.term), *words))
        return list(hashlib.sha256(text.encode()).digest())


@dataclass(frozen=True)
class Exercise:
    """A check with its settings. It takes its name from the check's function."""

    check: Check
    points: float = 1
    rules: Rules | None = None  # only a coding exercise has rules
    draw: Callable[[FrozenGenerator], dict[str, Any]] | None = (
        None  # only a numeric one has numbers
    )

    @property
    def name(self) -> str:
        return self.check.__name__

    @property
    def variables(self) -> list[str]:
        """The names in the student's notebook that hold the answer."""
        if self.rules:
            return [self.name]
        return list(inspect.signature(self.check).parameters)[1 if self.draw else 0 :]

    def numbers(self, seeds: Seeds) -> dict[str, Any]:
        if self.draw is None:
            raise ValueError(f"{self.name} is not a numeric exercise, so it has no numbers.")
        return self.draw(FrozenGenerator(seeds.seed(self.name)))

    def judge(self, work: Work, seeds: Seeds) -> Verdict:
        """Only a check that runs to its end gives a pass."""
        function = _Function(work, self.name, self.rules or Rules())
        try:
            with warnings.catch_warnings(action="ignore"):
                if self.rules:
                    seed = seeds.seed(self.name, seeds.secret)
                    self.check(function, np.random.default_rng(seed))
                else:
                    self._check_answers(work, seeds)
        except Miss as miss:
            status, hint = miss.verdict.status, miss.verdict.hint
            if status == NOT_ATTEMPTED or not function.calls:
                return miss.verdict
            expected = miss.expected if isinstance(miss, Wrong) else None
            return Verdict(status, hint, function.story(expected, miss.verdict.detail))
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            hint = "The answer does not have the form that the exercise asks for."
            reason = f"The check stopped at {type(error).__name__}: {str(error)[:200]}"
            return Verdict(WRONG, hint, function.story(None, reason))
        return Verdict(PASSED)

    def _check_answers(self, work: Work, seeds: Seeds) -> None:
        """Judge the answers given so far. While one is missing, there is no pass."""
        answers, missing = [], []
        for name in self.variables:
            try:
                answers.append(work.value(name))
            except Miss as miss:
                if miss.verdict.status != NOT_ATTEMPTED:
                    raise
                answers.append(Blank(miss))
                missing.append(miss)
        if missing and len(missing) == len(answers):
            raise missing[0]
        if self.draw:
            if seeds.lacks_id:
                raise Miss(NOT_ATTEMPTED, "The numbers come from STUDENT_ID, which is empty.")
            answers.insert(0, SimpleNamespace(**self.numbers(seeds)))
        try:
            self.check(*answers)
        except TypeError:  # such as arithmetic on a blank
            if missing:
                raise missing[0] from None
            raise
        if missing:
            raise Miss(NOT_ATTEMPTED, f"Right so far. {missing[0].verdict.hint}")


class _Function:
    """A student's function as a check sees it. It remembers the last call, to report it."""

    def __init__(self, work: Work, name: str, rules: Rules) -> None:
        self.work, self.name, self.rules = work, name, rules
        self.calls = 0
        self.arguments: tuple[tuple[Any, ...], dict[str, Any]] = (), {}
        self.returned: list[Any] = []

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self.calls, self.arguments, self.returned = self.calls + 1, (args, kwargs), []
        named = {key: _branch(value) for key, value in kwargs.items()}
        self.returned = [self.work.call(self.name, list(map(_branch, args)), named, self.rules)]
        return self.returned[0]

    def story(self, expected: Any, ending: str) -> str:
        args, kwargs = self.arguments
        listed = [*map(show, args), *(f"{key}={show(value)}" for key, value in kwargs.items())]
        lines = [f"Called:   {self.name}({', '.join(listed)})"] if self.calls else []
        lines += [f"Returned: {show(value)}" for value in self.returned]
        lines += [] if expected is None else [f"Expected: {show(expected)}"]
        return "\n".join([*lines, ending]).strip()


def _branch(value: Any) -> Any:
    """Arguments are copied, so each call needs a new generator or it would repeat the last."""
    if isinstance(value, np.random.Generator):
        return np.random.default_rng(value.integers(2**63))
    return value


def coding(
    *, allow: Iterable[Any] = (), forbid: Iterable[Any] = (), points: float = 1
) -> Callable[[Check], Exercise]:
    """Mark `check(f, rng)` as the check of the student's function of the same name.

    The student may not call `lib`, scikit-learn or `scipy.cluster`. `allow` and `forbid` adjust
    that, and list functions, classes or modules' dotted names.
    """
    rules = Rules(FORBIDDEN + dotted(forbid), ALLOWED + dotted(allow))
    return lambda check: Exercise(check, points, rules=rules)


def numeric(
    draw: Callable[[FrozenGenerator], dict[str, Any]], *, points: float = 1
) -> Callable[[Check], Exercise]:
    """Mark `check(given, *answers)` as the check of a problem whose numbers `draw(rng)` makes.

    The parameters after `given` are named after the student's variables.
    """
    return lambda check: Exercise(check, points, draw=draw)


def conclusion(*, points: float = 1) -> Callable[[Check], Exercise]:
    """Mark `check(*answers)` as the check of the student's variables of the same names."""
    return lambda check: Exercise(check, points)


def load_exercises(checks: str) -> dict[str, Exercise]:
    """The exercises that the source of a checks file defines, in order."""
    variables: dict[str, Any] = {"__name__": CHECKS_MODULE}
    exec(compile(checks, "<checks>", "exec", dont_inherit=True), variables)
    found = [value for value in variables.values() if isinstance(value, Exercise)]
    found.sort(key=lambda exercise: exercise.check.__code__.co_firstlineno)
    return {exercise.name: exercise for exercise in found}
