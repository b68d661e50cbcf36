from itertools import cycle
from threading import Event

import gymnasium
import numpy as np
import pytest
from PIL import Image

from plyground.agents.models import read_model
from plyground.agents.runs import read_metrics
from plyground.agents.trainer import Gain
from plyground.arena.curves import across_seeds, find_runs
from plyground.arena.evaluation import Controller
from plyground.arena.judges import ControlJudge
from plyground.arena.plots import plot_runs
from plyground.arena.training import train
from plyground.games.tasks import load_task
from plyground.tui.film import as_text


class Lottery(gymnasium.Env):
    """One step. Action 4 pays 1 seven times in ten, and action 3 five times."""

    observation_space = gymnasium.spaces.Discrete(2, start=7)
    action_space = gymnasium.spaces.Discrete(2, start=3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 8, {}

    def step(self, action):
        return 7, float(self.np_random.random() < {3: 0.5, 4: 0.7}[action]), True, False, {}


gymnasium.register("Lottery-v0", Lottery, reward_threshold=0.55)
gymnasium.register("OpenLottery-v0", Lottery)


@pytest.fixture(scope="module")
def balanced(tmp_path_factory):
    return train("gym:id=CartPole-v1", "actor-critic", tmp_path_factory.mktemp("pole"))


def test_solved_means_that_the_saved_policy_balances_the_pole(balanced):
    assert balanced.solved
    network, environment, total = Controller(balanced.model).network, gymnasium.make("CartPole-v1"), 0
    for seed in range(5):  # a plain loop that shares nothing with the trainer's
        observation, over = environment.reset(seed=seed)[0], False
        while not over:
            observation, reward, fell, cut, _ = environment.step(network.predict(observation[None])[0].argmax())
            total, over = total + reward, fell or cut
    assert total / 5 > 450
    assert Controller(balanced.model).evaluate(150)[1:3] == (150, pytest.approx(490, abs=25))


def test_an_episode_can_be_watched(tmp_path):
    train("gym:id=CartPole-v1,max_episode_steps=6", "reinforce", tmp_path, iterations=1)
    controller = Controller(tmp_path)
    controller.save_gif(tmp_path / "pole.gif")
    assert Image.open(tmp_path / "pole.gif").n_frames > 3
    text = as_text(next(controller.frames())[0], 60, 20)
    assert text.plain.splitlines() == ["▀" * 60] * 20 and len({span.style for span in text.spans}) > 3


def test_luck_does_not_decide_what_is_solved():
    judge = ControlJudge(load_task("gym:id=Lottery-v0"), seed=0)
    for iteration in range(30):  # one run of 100 episodes in six would pass the worse action
        assert not judge.is_solved(lambda seen: np.tile([1, 0], (len(seen), 1)), iteration)
        assert judge.is_solved(lambda seen: np.tile([0, 1], (len(seen), 1)), iteration)


class Seesaw(Lottery):
    """Episodes of 50 steps, which earn 0 in one copy and 1 in the next. No check can tell that from a half."""

    rewards = cycle([0.0, 1.0])

    def __init__(self):
        self.steps, self.reward = 0, next(self.rewards)

    def step(self, action):
        self.steps += 1
        over = self.steps % 50 == 0
        return 7, self.reward * over, over, False, {}


gymnasium.register("Seesaw-v0", Seesaw, reward_threshold=0.5)


def test_a_check_in_doubt_costs_little_more_than_the_training_and_is_not_repeated():
    stop = Event()
    judge = ControlJudge(load_task("gym:id=Seesaw-v0"), 0, stop)

    def steps_after(trained):
        before, judge.owed = judge.environments.steps, 0
        assert judge.follow(np.zeros_like, Gain(1, trained, {}, returns=[0.5]), 0).solved is False
        assert judge.is_solved(np.zeros_like, 1) is False  # as the end of a run asks
        return judge.environments.steps - before

    assert steps_after(1000) == 25_000
    assert steps_after(30_000) == 35_000
    stop.set()
    assert steps_after(1000) == 5000


def test_with_no_threshold_nothing_can_tell(tmp_path):
    assert train("gym:id=OpenLottery-v0", "reinforce", tmp_path, iterations=2).solved is None


def test_the_exercise_preset_makes_one_update_an_episode_under_its_cap(tmp_path):
    result = train("gym:id=CartPole-v1", "actor-critic:preset=exercise,episodes=30,max_steps=12", tmp_path)
    returns = [value for row in read_metrics(tmp_path) for value in row["returns"]]
    assert (result.episodes, result.iterations, len(returns), max(returns)) == (30, 30, 30, 12)
    metadata = read_model(tmp_path).metadata
    assert [metadata.networks["network"][key] for key in ("width", "layers", "critic")] == [128, 1, "separate"]
    assert [metadata.settings[key] for key in ("discount", "gae", "entropy", "normalise")] == [0.999, 1, 0, False]


def test_bands_are_over_windows_for_one_seed_and_across_seeds_for_several(tmp_path):
    for seed in range(2):
        train("gym:id=CartPole-v1", "reinforce:preset=exercise,episodes=25", tmp_path / f"seed-{seed}", seed=seed)
    runs = find_runs([tmp_path])
    windows = np.array([[value for row in run.rows for value in row["returns"]][-20:] for run in runs])
    curves = [run.curves("episodes")["reward"] for run in runs]
    for (x, y, (low, high)), samples in ((curves[0], windows[0]), (across_seeds(curves), windows.mean(axis=1))):
        assert (x[-1], y[-1]) == pytest.approx((25, samples.mean()))
        assert (y[-1] - low[-1], high[-1] - y[-1]) == pytest.approx((samples.std(), samples.std()))
    plot_runs([tmp_path], tmp_path / "runs.svg", by="step")
    assert "reinforce (2 seeds)" in (tmp_path / "runs.svg").read_text()


def test_a_games_run_is_drawn_with_the_elo_of_its_checkpoints(tmp_path):
    for iterations in (1, 60):
        train("coin", "actor-critic", tmp_path, iterations=iterations)
    plot_runs([tmp_path], tmp_path / "run.svg", games=4)
    drawn = (tmp_path / "run.svg").read_text()
    assert all(text in drawn for text in ("elo", "mcts:simulations=1000", "value loss", "strength"))
