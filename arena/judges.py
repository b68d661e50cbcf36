"""Measuring a policy while it trains. A judge may stop the run, and never feeds it."""

import math
from collections import deque
from statistics import fmean, stdev
from threading import Event
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from plyground.agents.environments import Environments
from plyground.agents.experience import Policy
from plyground.agents.trainer import Gain
from plyground.arena.exams import exam_of, sampled_exam
from plyground.arena.labels import every_position
from plyground.games import Game
from plyground.games.kernels import Floats

if TYPE_CHECKING:
    from plyground.games.control import ControlTask

SCOUT_EPISODES, CHECK_EPISODES, MOST_CHECK_EPISODES = 20, 100, 6400
LEAST_CHECK_STEPS = 20_000
"""A check in doubt may go on for this many steps, or for as many as training has taken."""


class Verdict(NamedTuple):
    metrics: dict[str, float]
    solved: bool | None = None


class Judge(Protocol):
    can_tell: bool
    """Whether it knows what it means to solve this task."""

    def follow(self, policy: Policy, gain: Gain, iteration: int) -> Verdict:
        """A quick look after an iteration."""

    def is_solved(self, policy: Policy, iteration: int) -> bool | None:
        """The full check."""


class GameJudge:
    """`strength` is how often the top move, with no search, is no mistake where one can be made.

    A game is solved when that holds in every position. A game too large to list is sampled instead.
    """

    def __init__(self, game: Game) -> None:
        everything = every_position(game)
        self.can_tell, self.streak = everything is not None, 0
        self.exam = exam_of(game, everything) if everything else sampled_exam(game)

    def follow(self, policy: Policy, gain: Gain, iteration: int) -> Verdict:
        strength = self.exam.score(policy)
        self.streak = self.streak + 1 if strength == 1 else 0
        # A policy that has only just become perfect may be so by luck, so the run goes on a little.
        settled = self.streak > max(2, iteration / 4)
        return Verdict({"strength": strength} if len(self.exam.good) else {}, settled if self.can_tell else None)

    def is_solved(self, policy: Policy, iteration: int) -> bool | None:
        return self.exam.score(policy) == 1 if self.can_tell else None


class ControlJudge:
    """`reward` is the mean of the latest training episodes. Once it is promising, fresh episodes decide."""

    def __init__(self, task: "ControlTask", seed: int, stop: Event | None = None) -> None:
        self.task, self.seed, self.can_tell = task, seed, task.threshold is not None
        self.stop = stop or Event()
        self.recent: deque[float] = deque(maxlen=20)
        self.worst, self.trained = math.inf, 0
        self.failed = False
        """Whether the present policy has had its check. A second try would give luck a second chance."""
        self.owed = 0
        """Steps of training to wait before the next check, so that checks never take most of a run."""
        self.environments = Environments(task, CHECK_EPISODES)
        self.scouts = None if task.is_vectorised else Environments(task, SCOUT_EPISODES)
        """Where each episode has its own cost, a few go first, to see whether the full check has a chance."""

    def follow(self, policy: Policy, gain: Gain, iteration: int) -> Verdict:
        self.recent += gain.returns
        self.owed, self.trained, self.failed = max(0, self.owed - gain.moves), self.trained + gain.moves, False
        if not self.recent:
            return Verdict({})
        reward, threshold = fmean(self.recent), self.task.threshold
        self.worst = min(self.worst, reward)
        # Training explores, and its longest episodes end last, so it lags far behind what the top action earns.
        if threshold is None or self.owed or reward < min(threshold, self.worst + (threshold - self.worst) / 12):
            return Verdict({"reward": reward}, False if self.can_tell else None)
        self.failed = not self.is_solved(policy, iteration)
        return Verdict({"reward": reward}, not self.failed)

    def is_solved(self, policy: Policy, iteration: int) -> bool | None:
        """Play more episodes until luck cannot decide: the mean must clear the threshold by 3 standard errors."""
        if self.task.threshold is None:
            return None
        if self.failed:
            return False
        rng, returns = np.random.default_rng([self.seed, iteration, 1]), list[float]()
        last_step = self.environments.steps + max(self.trained, LEAST_CHECK_STEPS)

        def counted(observations: Floats) -> Floats:
            self.owed += len(observations) // 2
            return policy(observations)

        if (
            self.scouts
            and fmean(scouted := self.scouts.evaluate(counted, rng)) + stdev(scouted) / 2 < self.task.threshold
        ):
            return False
        while len(returns) < MOST_CHECK_EPISODES:
            returns += self.environments.evaluate(counted, rng)
            margin, error = fmean(returns) - self.task.threshold, stdev(returns) / math.sqrt(len(returns))
            if margin >= 3 * error or margin < -error:
                return margin >= 0
            if self.environments.steps > last_step or self.stop.is_set():
                break
        return False
