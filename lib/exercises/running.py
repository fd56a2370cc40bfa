"""Running a student's code: within a time limit, and watching whose work it calls."""

import copy
import inspect
import io
import linecache
import signal
import sys
import threading
import traceback
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field
from types import FrameType, FunctionType, ModuleType
from typing import Any, Protocol

import numpy as np

from lib.exercises import verdicts
from lib.exercises.values import decode, encode
from lib.exercises.verdicts import Miss, Wrong

SECONDS = 10.0
PRINTED_CHARACTERS = 2000
CHECKS_MODULE = "lab_checks"
# Judged by what it calls: an inherited `fit_predict` is as forbidden as the `fit` behind it.
PLUMBING = ("lib.exercises.", "lib._base.")


@dataclass(frozen=True)
class Rules:
    """The dotted names that an answer may not call, and the exceptions to them."""

    forbid: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()


def dotted(things: Iterable[Any]) -> tuple[str, ...]:
    """The full names of functions, classes or modules."""
    return tuple(map(_full_name, things))


def _full_name(thing: Any) -> str:
    if isinstance(thing, str | ModuleType):
        return getattr(thing, "__name__", str(thing))
    plain = inspect.unwrap(thing)
    # NumPy reports the public module of a function, but a running one shows where it was written.
    module = getattr(plain, "__globals__", {}).get("__name__", plain.__module__)
    return f"{module}.{plain.__qualname__}"


def _running_name(frame: FrameType) -> str:
    """The full name of a frame's function. `lib`'s input checks go by the function they wrap."""
    code, module = frame.f_code, str(frame.f_globals.get("__name__"))
    if module.startswith("lib."):
        for enclosed in map(frame.f_locals.get, code.co_freevars):
            if isinstance(enclosed, FunctionType):
                return _full_name(enclosed)
    return f"{module}.{code.co_qualname}"


class Work(Protocol):
    """A student's work, in this process or in a sandbox. Both methods raise `Miss`."""

    def value(self, name: str) -> Any: ...

    def call(self, name: str, args: Sequence[Any], kwargs: dict[str, Any], rules: Rules) -> Any: ...


class TimeUp(BaseException):
    """Not an `Exception`, so that a student's `except Exception` does not swallow it."""


def timed_out(seconds: float) -> Miss:
    hint = f"It was stopped after {seconds:g} s. Look for a loop that never ends."
    return Miss(verdicts.TIMED_OUT, hint)


def out_of_memory() -> Miss:
    hint = "It asked for too much memory. Look for a huge array, or a list that keeps growing."
    return Miss(verdicts.OUT_OF_MEMORY, hint)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise `TimeUp` after this much processor time, which a busy machine does not use up."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    if not (hasattr(signal, "setitimer") and on_main_thread):
        yield  # as on Windows or in a browser, where the stop button does the job
        return

    def ring(signum: int, frame: FrameType | None) -> None:
        raise TimeUp

    handler = signal.signal(signal.SIGPROF, ring)
    timer = signal.setitimer(signal.ITIMER_PROF, seconds, 0.5)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, *timer)
        signal.signal(signal.SIGPROF, handler)


class Printout(io.TextIOBase):
    """Keeps the start of what is printed, so that an endless loop of prints fills no memory."""

    kept = ""

    def write(self, text: str) -> int:
        self.kept += text[: PRINTED_CHARACTERS + 1 - len(self.kept)]
        return len(text)

    def __str__(self) -> str:
        cut = len(self.kept) > PRINTED_CHARACTERS
        return self.kept[:PRINTED_CHARACTERS].rstrip() + "\n... and more" * cut


@contextmanager
def guarded(namespace: dict[str, Any], seconds: float) -> Iterator[Printout]:
    """Run a student's code quietly, and turn whatever goes wrong into a `Miss`."""
    try:
        quiet = warnings.catch_warnings(action="ignore")
        with quiet, redirect_stdout(printout := Printout()), time_limit(seconds):
            yield printout
    except Miss:
        raise
    except TimeUp:
        raise timed_out(seconds) from None
    except MemoryError:
        raise out_of_memory() from None
    except (Exception, SystemExit) as error:
        if isinstance(error, NotImplementedError) and not error.args:  # a library's gives a reason
            raise Miss(verdicts.NOT_ATTEMPTED) from None
        kind = type(error).__name__
        detail = f"{kind}: {str(error)[:500]}{_last_line(error, namespace)}"
        raise Miss(verdicts.ERROR, f"Your code raised {kind}.", detail) from None


def _last_line(error: BaseException, namespace: dict[str, Any]) -> str:
    for frame, number in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_globals is namespace:
            line = linecache.getline(frame.f_code.co_filename, number or 0).strip()
            return f"\nin the line: {line[:200]}" if line else ""
    return ""


@contextmanager
def refusing(rules: Rules) -> Iterator[None]:
    """Refuse code that enters a forbidden function, under whatever name it was imported."""
    forbid = tuple(f"{name}." for name in rules.forbid)
    allow = tuple(f"{name}." for name in rules.allow)
    inside: FrameType | None = None  # what a listed function calls in turn is its own affair
    borrowed: list[str] = []

    def watch(frame: FrameType, event: str, arg: Any) -> None:
        nonlocal inside
        if event == "return" and frame is inside:
            inside = None
        elif event == "call" and inside is None:
            code, module = frame.f_code, frame.f_globals.get("__name__")
            name = f"{_running_name(frame)}."
            if module == CHECKS_MODULE or code.co_name in ("<module>", "__getattr__"):
                inside = frame
            elif name.startswith(forbid) and not name.startswith(PLUMBING):
                inside = frame
                generated = code.co_filename.startswith("<")  # such as a dataclass's __init__
                owner = f"{_full_name(type(frame.f_locals.get('self')))}."  # if it is inherited
                if not (generated or name.startswith(allow) or owner.startswith(allow)):
                    borrowed.append(name[:-1])

    previous = sys.getprofile()
    sys.setprofile(watch)
    try:
        yield
    finally:
        sys.setprofile(previous)
        if borrowed:
            hint = "This exercise asks for your own version, not a library's."
            raise Miss(verdicts.REFUSED, hint, f"Your code calls {borrowed[0]}.")


@dataclass
class Namespace:
    """Work whose variables are at hand, as they are in the student's own notebook."""

    variables: dict[str, Any]
    seconds: float = SECONDS
    printed: list[Printout] = field(default_factory=list)  # one for each call

    def value(self, name: str) -> Any:
        with guarded(self.variables, self.seconds):
            return decode(encode(self._find(name)))

    def call(self, name: str, args: Sequence[Any], kwargs: dict[str, Any], rules: Rules) -> Any:
        function = self._find(name)
        if not callable(function):
            raise Wrong(f"`{name}` is no longer a function. Does another cell reuse the name?")
        handed = [x for x in (*args, *kwargs.values()) if isinstance(x, FunctionType)]
        rules = Rules(rules.forbid, rules.allow + dotted(handed))
        given, named = copy.deepcopy((args, kwargs))
        with guarded(self.variables, self.seconds) as printout:
            self.printed.append(printout)
            with refusing(rules):
                result = function(*given, **named)
                if isinstance(result, Iterator):  # a generator does its work only now
                    result = [decode(encode(item)) for item in result]
            result = decode(encode(result))
        if not all(map(_unchanged, [*args, *kwargs.values()], [*given, *named.values()])):
            raise Wrong("Your function changes an input that it was given. Work on a copy.")
        return result

    def _find(self, name: str) -> Any:
        if name not in self.variables:
            raise Miss(verdicts.NOT_ATTEMPTED, f"`{name}` is not defined. Has its cell been run?")
        if self.variables[name] is ...:
            raise Miss(verdicts.NOT_ATTEMPTED, f"`{name}` has no answer yet.")
        return self.variables[name]


def _unchanged(before: Any, after: Any) -> bool:
    if isinstance(before, np.ndarray) and before.dtype.kind != "O":
        return before.shape == after.shape and before.tobytes() == after.tobytes()
    if isinstance(before, list | tuple):
        return len(before) == len(after) and all(map(_unchanged, before, after))
    return True
