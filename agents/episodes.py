"""Many games played side by side, so that whatever picks their moves sees one batch at each ply."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from plyground.games.compiling import compiled
from plyground.games.kernels import DRAW, ONGOING, OUTCOME, PLAYER, Floats, Words
from plyground.games.native import Masks, Native
from plyground.games.protocol import MAX_PLIES

LONGEST_OPENING = 120

Chooser: TypeAlias = Callable[[Words, Words], Words]
"""From unfinished states, and the number of the game that each is in, to a legal action for each."""


class Episodes(NamedTuple):
    """Every move of a batch of games, in the order played. The first five arrays have a row for each move."""

    states: Words
    games: Words
    actions: Words
    followers: Words
    """The row of the game's next move. For a game's last move, `len(states)` plus the game's number."""
    carries: Floats
    """Turns the next mover's values into this one's: 1 for the same seat, -1 for the other, 0 at the end."""
    finals: Words
    """Each game's last state, which is unfinished if the game was cut off."""

    @property
    def cut_off(self) -> Masks:
        """For each game, whether it was stopped before its end."""
        return self.finals[:, OUTCOME] == ONGOING  # type: ignore[no-any-return]

    def results_for(self, seats: Words) -> Floats:
        """What each game came to for the given seat; 0 also where it was cut off."""
        return worth_to(seats, self.finals)

    def results(self) -> Floats:
        """For each move, what its game came to for the mover; 0 also where it was cut off."""
        return worth_to(self.states[:, PLAYER], self.finals[self.games])


def worth_to(seats: Words, finals: Words) -> Floats:
    """1, 0 or -1 for the given seat in each state; 0 also where it is unfinished."""
    outcomes = finals[:, OUTCOME]
    decided = (outcomes != ONGOING) & (outcomes != DRAW)
    return np.asarray(decided * np.where(outcomes == seats, 1, -1), np.float32)


def play_out(
    rules: Native,
    starts: Words,
    choose: Chooser,
    plies: int = MAX_PLIES,
    cut_off: Callable[[], Masks | bool] = lambda: False,
) -> Episodes:
    """Play on from each start for at most `plies`. After each ply, `cut_off` may stop some games, or all."""
    finals, games = starts.copy(), np.arange(len(starts))
    states, rows, columns = starts.copy(), 0, []
    for ply in range(1, plies + 1):
        before, actions = states.copy(), choose(states, games)
        rules.play(states, actions)
        finals[games] = states
        unfinished = states[:, OUTCOME] == ONGOING
        going = unfinished & np.logical_not(cut_off()) & (ply < plies)
        rows += len(states)
        followers = np.where(going, rows + np.cumsum(going) - 1, -1)
        carries = unfinished * np.where(states[:, PLAYER] == before[:, PLAYER], 1, -1)
        columns.append((before, games, actions, followers, carries.astype(np.float32)))
        states, games = states[going], games[going]
        if not len(games):
            break
    states, games, actions, followers, carries = map(np.concatenate, zip(*columns, strict=True))
    return Episodes(states, games, actions, np.where(followers < 0, rows + games, followers), carries, finals)


def sample_actions(logits: Floats, masks: Masks | np.bool_, rng: np.random.Generator) -> Words:
    """Draw from the softmax over the legal actions: the largest logit after Gumbel noise is such a draw."""
    return best_actions(logits + rng.gumbel(size=logits.shape), masks)


def best_actions(logits: np.ndarray, masks: Masks | np.bool_) -> Words:
    return np.where(masks, np.fmax(logits, -1e30), -np.inf).argmax(axis=1)  # type: ignore[no-any-return]


def softmax(logits: np.ndarray, masks: Masks) -> Floats:
    """Probabilities over the legal actions alone."""
    logits = np.where(masks, logits, -np.inf)
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


def exploring_starts(
    rules: Native, count: int, rng: np.random.Generator, earliness: float, redraws: int = 0
) -> tuple[Words, int]:
    """A position from each of `count` random games, and how many moves led to them in all.

    Play from the start alone would never meet what lies off its own lines. At `earliness` 1 each position of a
    game is as likely as any other; more favours the opening. But there are few openings, so a position that
    repeats another is drawn again, up to `redraws` times.
    """

    def at_random(states: Words, _: Words) -> Words:
        masks = rules.legal_masks(states)
        return sample_actions(np.zeros(masks.shape, np.float32), masks, rng)

    played = play_out(rules, rules.starts(count), at_random, LONGEST_OPENING)
    lengths = np.bincount(played.games)
    plies = (rng.random(count) ** earliness * lengths).astype(np.int64)
    states, firsts = played.states[np.argsort(played.games, kind="stable")], np.cumsum(lengths) - lengths
    for _ in range(redraws):
        originals = np.unique(states[firsts + plies], axis=0, return_index=True)[1]
        repeats = np.setdiff1d(np.arange(count), originals)
        plies[repeats] = rng.random(len(repeats)) ** earliness * lengths[repeats]
    return states[firsts + plies], int(plies.sum())


def accumulate(terms: np.ndarray, factors: np.ndarray, followers: Words) -> Floats:
    """Solve `total = term + factor * the follower's total`, from the last move back. Past it, totals are 0."""
    totals = terms.astype(np.float32)
    _accumulate(totals, factors.astype(np.float32), followers)
    return totals


@compiled
def _accumulate(totals: Floats, factors: Floats, followers: Words) -> None:
    for row in range(len(totals) - 1, -1, -1):
        if followers[row] < len(totals):
            totals[row] += factors[row] * totals[followers[row]]
