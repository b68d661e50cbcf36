"""AlphaGo's four stages, after Silver et al., 2016. Each reports what it gained."""

import math
from bisect import bisect
from copy import deepcopy
from random import Random
from statistics import fmean
from time import perf_counter

import numpy as np
import torch

from plyground.agents.alphago import AlphaGoTraining
from plyground.agents.architecture import Architecture
from plyground.agents.episodes import best_actions, exploring_starts, play_out
from plyground.agents.experience import Experience, game_experience
from plyground.agents.learning.network import Network, weights_of
from plyground.agents.learning.optimiser import Optimiser
from plyground.agents.learning.policy_gradient import update
from plyground.agents.learning.policy_trainer import default_architecture
from plyground.agents.learning.replay import ILLEGAL, Examples, Replay, supervised_losses
from plyground.agents.models import Arrays, prefixed, section
from plyground.agents.policy import PolicyTraining
from plyground.agents.protocol import Turn, decide, is_legal, start_game
from plyground.agents.registry import load_agent
from plyground.agents.trainer import Gain, Resources, Step
from plyground.games import Game, UserError
from plyground.games.kernels import Floats, Words
from plyground.games.native import native

STAGE_ENDS = (0.1, 0.35, 0.75)
"""As fractions of the budget."""
EXPERT_GAMES, GAMES, BATCH = 48, 256, 256
POOL, ITERATIONS_PER_OPPONENT = 8, 10


class AlphaGoTrainer:
    stages = ("fast policy", "imitation", "policy gradient", "value")

    def __init__(self, game: Game, settings: AlphaGoTraining, resources: Resources) -> None:
        self.game, self.settings, self.rules = game, settings, native(game)
        self.expert = load_agent(settings.expert, game)
        large = settings.shape(default_architecture(game, PolicyTraining()))
        shapes = {
            "fast": Architecture(
                observation=large.observation, actions=large.actions, width=32, layers=1, critic="none"
            ),
            "imitation": large,
            "reinforced": large,
            "value": large.model_copy(update={"critic": "shared"}),
        }
        rng = np.random.default_rng(resources.seed)
        self.nets = {name: Network(shape, rng).to(resources.device) for name, shape in shapes.items()}
        self.optimisers = {name: Optimiser(net, decay=0.05) for name, net in self.nets.items()}
        self.networks = {name: shape.model_dump() for name, shape in shapes.items()}
        self.expert_moves = Replay(self.rules)
        self.opponent = deepcopy(self.nets["reinforced"]).requires_grad_(False)
        self.pool: list[Arrays] = []
        """Frozen earlier copies of the reinforced policy: weights of their own, which no update can reach."""
        self.rounds = 0

    def iterate(self, step: Step) -> Gain:
        torch.set_num_threads(1)
        self.rules.make_room()
        stage = bisect(STAGE_ENDS, step.fraction)
        start, end = (0, *STAGE_ENDS, 1)[stage : stage + 2]
        within_stage = step._replace(fraction=(step.fraction - start) / (end - start))
        work = (self._imitate_fast, self._imitate, self._reinforce, self._learn_values)[stage]
        return work(within_stage)._replace(stage=self.stages[stage])

    def _imitate_fast(self, step: Step) -> Gain:
        return self._imitate(step, "fast")

    def _imitate(self, step: Step, name: str = "imitation") -> Gain:
        """Stages 1 and 2: predict the expert's moves."""
        examples, network = self._watch_expert(step), self.nets[name]
        unseen = self.expert_moves.as_batch(examples)
        guesses = best_actions(network.logits(unseen.observations), unseen.policies != ILLEGAL)
        accuracy = unseen.policies[np.arange(len(guesses)), guesses].mean()
        self.expert_moves.add(examples)
        losses = []
        for _ in range(math.ceil(6 * len(guesses) / BATCH) + 4):
            loss, _ = supervised_losses(network, self.expert_moves.sample(BATCH, step.rng))
            self.optimisers[name].descend(loss, self.settings.learning_rate * step.cooling)
            losses.append(loss.item())
        if name == "imitation":  # policy gradient starts from here, not from scratch
            self.nets["reinforced"].load(network.arrays())
        return Gain(EXPERT_GAMES, len(guesses), {"policy_loss": fmean(losses), f"{name}_accuracy": accuracy})

    def _watch_expert(self, step: Step) -> Examples:
        turn = Turn(self.game, rng=Random(int(step.rng.integers(2**62))))

        def ask(words: Words) -> int:
            start_game(self.expert)
            state = self.rules.decode(words)
            action = decide(self.expert, state, turn).action
            if not is_legal(action, self.game.legal_actions(state)):
                raise UserError(f"The expert {self.settings.expert} answered {action!r}, which is illegal.")
            return action

        starts, _ = exploring_starts(self.rules, EXPERT_GAMES, step.rng, 2)
        deadline = perf_counter() + (step.seconds or math.inf) / 20
        played = play_out(
            self.rules,
            starts,
            lambda states, _: np.array([*map(ask, states)]),
            cut_off=lambda: perf_counter() > deadline,
        )
        moves = played.actions[:, None] == np.arange(self.game.action_count)
        return Examples.of(
            self.rules.pack(played.states), self.rules.legal_masks(played.states), moves, played.results()
        )

    def _reinforce(self, step: Step) -> Gain:
        """Stage 3: improve by policy gradient against earlier selves."""
        if self.rounds % ITERATIONS_PER_OPPONENT == 0:
            self.pool = [*self.pool, self.nets["reinforced"].arrays()][-POOL:]
        self.rounds += 1
        settings, moves = PolicyTraining(entropy=0.05), 0
        for _ in range(4):
            self.opponent.load(self.pool[step.rng.integers(len(self.pool))])
            experience = self._games(step, self.opponent)
            rate = self.settings.learning_rate * 32 / self.opponent.shape.width * step.cooling
            metrics = update(self.optimisers["reinforced"], experience, settings, rate)
            moves += len(experience.actions)
        trial = self._games(step, self.nets["imitation"], earliness=8)
        score = (1 + fmean(trial.returns)) / 2
        return Gain(5 * GAMES, moves + len(trial.actions), metrics | {"score_against_imitation": score})

    def _learn_values(self, step: Step) -> Gain:
        """Stage 4: predict how the reinforced policy's games end. Each game is used once, so none is memorised."""
        experience, network = self._games(step, games=4 * GAMES), self.nets["value"]
        steps, before = len(experience.actions), network.predict(experience.observations)[1]
        results = experience.advantages(before, discount=1, gae=1) + before[:steps]
        for rows in np.array_split(step.rng.permutation(steps), math.ceil(steps / (4 * BATCH))):
            values = network(network.tensor(experience.observations[rows]))[1]
            loss = torch.nn.functional.mse_loss(values, network.tensor(results[rows]))
            self.optimisers["value"].descend(loss, self.settings.learning_rate * step.cooling)
        return Gain(4 * GAMES, steps, {"value_loss": np.square(before[:steps] - results).mean()})

    def _games(
        self, step: Step, opponent: Network | None = None, games: int = GAMES, earliness: float = 1.5
    ) -> Experience:
        starts, _ = exploring_starts(self.rules, games, step.rng, earliness)
        learner = self.nets["reinforced"].logits
        return game_experience(self.rules, starts, step.rng, learner, opponent.logits if opponent else None)

    def logits(self, observations: Floats) -> Floats:
        return self.nets["reinforced"].logits(observations)

    def weights(self) -> Arrays:
        return weights_of(self.nets)

    def state(self) -> Arrays:
        state = prefixed("replay", self.expert_moves.state()) | {"counters": np.array([self.rounds, len(self.pool)])}
        for name, optimiser in self.optimisers.items():
            state |= prefixed(name, optimiser.state())
        for index, weights in enumerate(self.pool):
            state |= prefixed(f"pool{index}", weights)
        return state

    def restore(self, state: Arrays) -> None:
        self.rounds, frozen = state["counters"].tolist()
        self.expert_moves.restore(section("replay", state))
        for name, optimiser in self.optimisers.items():
            optimiser.restore(section(name, state))
        self.pool = [section(f"pool{index}", state) for index in range(frozen)]
