"""EM's loop as the estimators run it, with shortcuts that are kept only if the objective rises."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from lib._base.arrays import Ints
from lib._base.progress import track
from lib.mixture.fast.m_step import Model, Moments, Points, collapsed
from lib.mixture.loop import State, em, gain_left

PLAIN_STEPS = 10  # easy fits end within these
TRIAL_STEPS = 25  # for a move to prove itself
HORIZON = 12  # a trial is dropped if, at its present pace, it needs more iterations than this
ROUGH_TOL = 1e-4  # near enough to an optimum to tell whether a move beats it

# Other models to climb from, each with the gain that would make it worth keeping.
Moves = Callable[[Points, State], Iterable[tuple[Model, float]]]


class Method(NamedTuple):
    """How to climb: the two steps, when to stop, and which shortcuts to take."""

    e_step: Callable[[Points, Any], tuple[Any, float]]
    m_step: Callable[[Points, Any], Any]
    tol: float
    max_iter: int
    accelerate: bool = False
    moves: Moves | None = None


class Run(NamedTuple):
    """One climb: its models (all, or just the last), their objectives, and whether it settled."""

    models: list[Any]
    objectives: list[float]
    converged: bool

    def reordered(self, order: Ints) -> "Run":
        return self._replace(models=[model.reordered(order) for model in self.models])


def climb(points: Points, model: Any, method: Method, keep_all: bool = False) -> Run:
    """Run EM from the model. As it settles, go on from any move that pays."""
    tol, max_iter, moves = method.tol, method.max_iter, method.moves
    enough, rough = tol * points.total, max(tol, ROUGH_TOL) * points.total
    models: list[Any] = []
    objectives: list[float] = []
    while True:
        done = len(objectives)
        states = _iterations(points, model, method, max_iter - done, PLAIN_STEPS - done)
        history, last_tried = [], -np.inf
        for state in track(states, "EM iterations"):
            models[len(models) if keep_all else 0 :] = [state.mixture]
            history.append(state.objective)
            objectives.append(state.objective)
            due = gain_left(history) < rough and state.objective > last_tried + 10 * rough
            if moves and due and tol > 0 and len(objectives) <= max_iter:
                last_tried = state.objective
                trials = (_trial(points, state, *move, method) for move in moves(points, state))
                if model := next(filter(None, trials), None):
                    break
        else:
            return Run(models, objectives, gain_left(history) < enough)


def best_run(points: Points, runs: list[Run]) -> Run:
    """Collapse can raise a likelihood without limit, so it is judged before the objective."""

    def merit(run: Run) -> tuple[int, float]:
        objective = round(run.objectives[-1] / points.total, 9)  # never decided by rounding
        return -collapsed(points, run.models[-1]).sum(), objective

    return max(runs, key=merit)


def _trial(points: Points, here: State, model: Model, gain: float, method: Method) -> Model | None:
    """Climb from the model until it beats `here` by the gain, or plainly cannot."""
    before, target = -np.inf, here.objective + gain
    states = _iterations(points, model, method, TRIAL_STEPS)
    for _, reached, _, objective in islice(states, 1, None):
        if objective > target:
            sound = collapsed(points, reached).sum() <= collapsed(points, here.mixture).sum()
            return reached if sound else None
        if objective + HORIZON * (objective - before) < target:
            break
        before = objective
    return None


def _iterations(
    points: Points, model: Any, method: Method, max_iter: int, plain: int = 0
) -> Iterator[State]:
    """The state of `em` after each E step. No leap is tried in the first `plain` iterations."""
    steps = Momentum(method, plain) if method.accelerate and method.tol > 0 else method
    tol = method.tol * points.total / len(points)
    return islice(em(points, model, steps.e_step, steps.m_step, tol, max_iter), 0, None, 2)


class Momentum:
    """EM's two steps, where the M step leaps on in the direction that the moments last moved.

    This is Nesterov's acceleration, with restarts. The longer the run-up, the longer the leap. One
    that does not raise the objective, or that puts more on the floor, gives way to the plain step.
    """

    def __init__(self, method: Method, plain: int) -> None:
        self.method, self.run_up = method, -max(plain, 1)  # the first step shows no direction yet
        self.model: Any = None
        self.moments: Any = None
        self.result: Any = None

    def e_step(self, points: Points, model: Model) -> tuple[Moments, float]:
        if model is not self.model:  # a leap has had its E step already
            self.model, self.result = model, self.method.e_step(points, model)
        return self.result

    def m_step(self, points: Points, moments: Moments) -> Model:
        floored, objective = np.count_nonzero(self.model.factors.on_floor), self.result[1]
        before, self.moments, self.run_up = self.moments, moments, self.run_up + 1
        if self.run_up > 0:
            carry = self.run_up / (self.run_up + 2)
            counts, *rest = (b + carry * (b - a) for a, b in zip(before, moments, strict=True))
            counts = np.maximum(counts, moments.counts / 10)
            leap = self.method.m_step(points, Moments(counts * points.total / counts.sum(), *rest))
            sound = np.count_nonzero(leap.factors.on_floor) <= floored
            if sound and self.e_step(points, leap)[1] > objective:
                return leap
            self.run_up = 0
        return self.method.m_step(points, moments)
