"""EM's loop as the estimators run it, with shortcuts that are kept only if the objective rises."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from lib._base.arrays import Floats, Ints
from lib._base.progress import track
from lib.mixture.fast.m_step import Model, Moments, Points, collapsed, variances
from lib.mixture.loop import State, em, gain_left

PLAIN_STEPS = 10  # easy fits end within these
TRIAL_STEPS = 15  # for a move to prove itself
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
    e_step, m_step, tol, max_iter, accelerate, moves = method
    enough, rough = tol * points.total, max(tol, ROUGH_TOL) * points.total
    models: list[Any] = []
    objectives: list[float] = []
    while True:
        step = Squarem(method) if accelerate and tol > 0 else m_step
        states = em(points, model, e_step, step, enough / len(points), max_iter - len(objectives))
        history, last_tried = [], -np.inf
        for state in track(islice(states, 0, None, 2), "EM iterations"):  # after each E step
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
    history, target = [], here.objective + gain
    m_step = Squarem(method) if method.accelerate else method.m_step
    for state in islice(em(points, model, method.e_step, m_step, 0, TRIAL_STEPS), 2, None, 2):
        history.append(state.objective)
        if state.objective > target:
            before, after = (collapsed(points, s.mixture).sum() for s in (here, state))
            return state.mixture if after <= before else None
        if 10 * gain_left(history) < target - state.objective:
            break
    return None


@dataclass
class Squarem:
    """An M step that, once EM proves slow, looks two steps ahead and leaps along their curve.

    This is SQUAREM (Varadhan and Roland, 2008), on the moments.
    """

    method: Method
    calls: int = 0
    reach: float = 4.0  # the longest leap allowed, in steps

    def __call__(self, points: Points, moments: Moments) -> Model:
        e_step, m_step, *_ = self.method
        model = m_step(points, moments)
        self.calls += 1
        if self.calls <= PLAIN_STEPS:
            return model
        second, _ = e_step(points, model)
        third, objective = e_step(points, model := m_step(points, second))
        target, stride = _extrapolate([moments, second, third], model, self.reach)
        landed, reached = e_step(points, leap := m_step(points, target))
        if reached > objective and leap.factors.floored.sum() <= model.factors.floored.sum():
            self.reach = max(self.reach, 4 * stride)
            return m_step(points, landed)
        self.reach = max(2.0, stride / 4)
        return m_step(points, third)


def _extrapolate(path: list[Moments], model: Model, reach: float) -> tuple[Moments, float]:
    """Where a path of three is heading, and how many steps ahead that is (at most `reach`)."""
    parts, total = list(zip(*path, strict=True)), model.counts.sum()
    speeds = [b - a for a, b, _ in parts]
    bends = [c - 2 * b + a for a, b, c in parts]
    deviations = np.sqrt(variances(model.factors.covariances))

    def length(counts: Floats, means: Floats, _: Floats) -> float:
        """The size of a change, with each mean measured in its component's deviations."""
        each = np.square(means / deviations).sum(axis=1)
        return float(np.sqrt(model.counts @ each / total + np.square(counts / total).sum()))

    stride = min(reach, max(1.0, length(*speeds) / (length(*bends) + 1e-100)))
    counts, means, spreads = (
        start + 2 * stride * speed + stride**2 * bend
        for start, speed, bend in zip(path[0], speeds, bends, strict=True)
    )
    counts = np.maximum(counts, path[-1].counts / 10)
    return Moments(counts * total / counts.sum(), means, spreads), stride
