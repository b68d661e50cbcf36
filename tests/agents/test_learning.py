import numpy as np
import pytest
import torch

from plyground.agents.alphago import AlphaGo
from plyground.agents.alphazero import AlphaZero
from plyground.agents.architecture import Architecture
from plyground.agents.environments import Environments
from plyground.agents.episodes import exploring_starts, play_out
from plyground.agents.experience import game_experience
from plyground.agents.learning.network import Network
from plyground.agents.learning.optimiser import Optimiser
from plyground.agents.learning.policy_gradient import update
from plyground.agents.learning.replay import Examples, Replay
from plyground.agents.learning.selfplay import Job, SelfPlayer, self_play
from plyground.agents.policy import CriticTraining, PolicyTraining
from plyground.agents.search.verdict import by_value
from plyground.agents.symmetry import averaged, views_of
from plyground.agents.trainer import Diverged, Resources, Step
from plyground.games import load_game, replay
from plyground.games.native import native, observation_shape
from plyground.games.tasks import load_task
from tests.truth import ENDLESS, STRIP, move_scores, positions, sign


def rng():
    return np.random.default_rng(0)


def network_for(game, **shape):
    return Network(Architecture(observation=observation_shape(game), actions=game.action_count, **shape), rng())


def indifferent(actions):
    return lambda observations: np.zeros((len(observations), actions), "f4")


def test_returns_follow_the_player_through_extra_turns():
    game = load_game(STRIP)
    rules = native(game)
    experience = game_experience(rules, rules.starts(200), rng(), indifferent(7))
    returns = experience.advantages(np.zeros(len(experience.observations), "f4"), discount=1, gae=1)
    # Every game has seven moves, so the rows are [ply, game]. Replay each by the rules themselves.
    for actions, targets in zip(experience.actions.reshape(7, -1).T, returns.reshape(7, -1).T, strict=True):
        state, movers = game.initial_state(), []
        for action in actions.tolist():
            movers.append(game.current_player(state))
            state = game.next_state(state, action)
        assert targets.tolist() == [sign(game.returns(state)[mover]) for mover in movers]
    assert set(returns) == {-1, 0, 1}


def test_self_play_values_are_the_true_ones_where_the_search_can_prove_them():
    game = load_game(STRIP)
    network, settings = network_for(game), AlphaZero.Training(simulations=400)
    packed, _, values = self_play(Job(game, network.shape, network.arrays(), settings, 100, rng())).examples
    truth = {tuple(game.observation(s)): sign(max(move_scores(game, s).values())) for s in positions(game)}
    late = packed[:, :7].sum(axis=1) >= 3
    assert values[late].tolist() == [truth[tuple(row)] for row in packed[late].tolist()]
    assert set(values[late]) >= {0, 1}


def test_a_game_that_is_cut_off_is_bootstrapped_and_not_called_a_draw():
    game = load_game(ENDLESS)
    rules, network = native(game), network_for(game)
    experience = game_experience(rules, rules.starts(1), rng(), indifferent(2), plies=3)
    values = np.float32([0, 0, 0, 0.8])
    assert experience.advantages(values, discount=1, gae=1).tolist() == pytest.approx([-0.8, 0.8, -0.8])

    weights = network.arrays() | {"value.bias": np.float32([0.5])}
    job = Job(game, network.shape, weights, AlphaZero.Training(simulations=2), 4, rng(), seconds=0)
    assert np.abs(self_play(job).examples.values).min() > 0.2


def test_truncation_is_bootstrapped_a_fall_is_not_and_resets_are_not_learnt_from():
    for max_steps, carry in ((5, 1), (500, 0)):
        environments = Environments(load_task("gym:id=CartPole-v1"), 3, max_steps)
        experience = environments.experience(indifferent(2), rng(), horizon=60)
        steps = len(experience.actions)
        assert (experience.rewards == 1).all()  # the step that only resets gives 0
        assert sum(experience.returns) <= steps < 180
        assert (experience.carries == 0).sum() == (0 if carry else len(experience.returns))
        # Each step leads to the observation that the physics gives, never to that of the next episode.
        here, there = experience.observations[:steps], experience.observations[experience.followers]
        assert there[:, 0] == pytest.approx(here[:, 0] + 0.02 * here[:, 1], abs=1e-5)


def test_a_symmetry_maps_the_policy_with_the_board():
    game = load_game("tic-tac-toe")
    rules, played = native(game), game.next_state(game.next_state(game.initial_state(), 1), 2)
    states, buffer = rules.encode(played)[None], Replay(rules)
    buffer.add(Examples.of(rules.pack(states), rules.legal_masks(states), np.eye(9)[[5]], np.zeros(1)))
    batch = buffer.sample(8, rng())
    images = {
        (mine.argmax(), theirs.argmax(), policy.argmax()) for (mine, theirs), policy in zip(*batch[:2], strict=True)
    }
    assert images == {(1, 2, 5), (5, 2, 1), (5, 8, 7), (7, 8, 5), (7, 6, 3), (3, 6, 7), (3, 0, 1), (1, 0, 3)}
    assert ((batch.policies < 0) == batch.observations.sum(axis=1).reshape(8, 9)).all()


def test_every_root_of_self_play_gets_its_own_noise():
    game = load_game("connect-four")
    rules = native(game)
    player = SelfPlayer(rules, network_for(game), AlphaZero.Training(), rng())
    priors = []

    def choose(states, games):
        player.choose(states, games)
        priors.extend(player.search.root_edges()["prior"][::7].tolist())
        return np.zeros(len(states), np.int64)  # the same position in every game, met before in the cache

    play_out(rules, rules.starts(4), choose, plies=3)
    assert len(set(priors)) == 12


@pytest.mark.parametrize("settings", [PolicyTraining(), CriticTraining()])
@pytest.mark.parametrize("pile", [1, 5])
def test_huge_logits_and_single_legal_moves_give_finite_gradients(settings, pile):
    game = load_game(f"coin:pile={pile}")
    rules, network = native(game), network_for(game)
    network.load(network.arrays() | {"policy.bias": np.float32([-1e20, 1e20])})
    metrics = update(Optimiser(network), game_experience(rules, rules.starts(8), rng(), network.logits), settings, 0.01)
    assert np.isfinite(list(metrics.values())).all()
    assert all(torch.isfinite(weight).all() for weight in network.parameters())


def test_no_policy_gradient_reaches_the_critic():
    game = load_game("coin")
    rules, gradients = native(game), []
    for normalise in (False, True):  # this changes the policy's loss alone
        network = network_for(game, critic="separate")
        experience = game_experience(rules, rules.starts(8), rng(), network.logits)
        update(Optimiser(network, clip=None), experience, CriticTraining(normalise=normalise), 0.01)
        gradients.append((network.value.weight.grad, network.policy.weight.grad))
    assert torch.equal(gradients[0][0], gradients[1][0]) and not torch.equal(gradients[0][1], gradients[1][1])


def test_a_nan_never_reaches_the_weights():
    network = network_for(load_game("coin"))
    with pytest.raises(Diverged):
        Optimiser(network).descend(network.policy.bias.sum() * torch.nan, 0.1)
    assert not network.policy.bias.any()


def test_alphago_reinforces_its_imitation_against_copies_that_stay_frozen():
    trainer = AlphaGo.trainer(load_game("coin"), AlphaGo.Training(expert="rule"), Resources())

    def head(name):
        return trainer.weights()[f"{name}/policy.weight"]

    assert trainer.iterate(Step(0, rng(), 0.2, None)).stage == "imitation"
    imitation = head("imitation")
    assert (head("reinforced") == imitation).all()
    assert trainer.iterate(Step(1, rng(), 0.5, None)).stage == "policy gradient"
    assert (head("reinforced") != imitation).any()
    assert (head("imitation") == imitation).all() and (trainer.pool[0]["policy.weight"] == imitation).all()


def test_averaging_over_all_symmetries_gives_a_symmetric_opinion():
    game = load_game("tic-tac-toe")
    predict = averaged(network_for(game).predict, views_of(game))
    corner, turned = (game.observation(replay(game, moves)[0]) for moves in ("a1 b1", "c1 c2"))
    logits, values = predict(np.stack([corner, turned]))
    assert logits[1] == pytest.approx(np.rot90(logits[0].reshape(3, 3), -1).ravel(), abs=1e-6)
    assert values[0] == pytest.approx(values[1], abs=1e-6) and logits[0].std() > 1e-3


def test_a_grown_network_starts_with_the_same_opinions_and_its_new_parts_learn():
    game = load_game("connect-four")
    small = network_for(game, channels=4, blocks=1, width=16, layers=3, residual=True)
    large = small.grown(small.shape.model_copy(update={"channels": 6, "blocks": 3}), rng())
    observations = rng().random((5, *observation_shape(game)), np.float32)
    for before, after in zip(small.predict(observations), large.predict(observations), strict=True):
        np.testing.assert_allclose(after, before, atol=1e-6)
    began, optimiser = large.arrays(), Optimiser(large)
    for _ in range(3):
        optimiser.descend(sum(part.sum() for part in large(torch.from_numpy(observations))), 0.01)
    assert all((array[-1] != began[name][-1]).any() for name, array in large.arrays().items() if array.ndim == 4)


def test_a_replay_that_has_wrapped_round_saves_and_restores_its_window(monkeypatch):
    monkeypatch.setattr("plyground.agents.learning.replay.MOST_BYTES", 1000)
    rules = native(load_game("coin"))
    replay, restored = Replay(rules), Replay(rules)
    for number in range(100):
        replay.add(Examples.of(rules.starts(1), np.True_, np.ones((1, 2)), np.array([number])))
    restored.restore(state := replay.state(20))
    assert 20 == len(state["values"]) < replay.capacity < 100
    assert set(restored.sample(500, rng(), 20).values) == set(range(80, 100))


def test_redrawn_starts_rarely_repeat_and_still_favour_the_opening():
    rules = native(load_game("connect-four"))
    (plain, _), (redrawn, plies) = (exploring_starts(rules, 500, rng(), 1.7, redraws) for redraws in (0, 5))
    assert len(np.unique(plain, axis=0)) < 400 < 490 < len(np.unique(redrawn, axis=0)) and plies / 500 < 11


@pytest.mark.parametrize(("name", "is_tuned"), [("connect-four", True), ("tic-tac-toe", False), ("kalah", False)])
def test_only_large_boards_get_the_settings_tuned_on_connect_four(name, is_tuned):
    game = load_game(name)
    assert AlphaZero.Training().for_task(game).learning_rate == (0.008 if is_tuned else 0.003)
    assert AlphaZero(game).search.evaluator.softness == (1.6 if is_tuned else 1)
    assert (AlphaZero(game).ranking is by_value) == is_tuned
