"""Moves as text. Input is checked here, so that the hot paths need not."""

from collections.abc import Iterable, Sequence

from plyground.games.errors import UserError, suggest
from plyground.games.protocol import Game, State


class MalformedMove(UserError):
    """The text names no move of this game."""


class IllegalMove(UserError):
    """The move exists, but cannot be played in this position."""


def move_name(game: Game, state: State, action: int) -> str:
    name = getattr(game, "action_name", None)
    return str(name(state, action) if name else action)


def move_names(game: Game, actions: Iterable[int], state: State = None) -> list[str]:
    """The names of a sequence of moves from `state`, or from the start."""
    state = game.initial_state() if state is None else state
    names, last = [], None
    for action in actions:  # the last move is named but not made: it may be one that the rules fail on
        state = state if last is None else game.next_state(state, last)
        names.append(move_name(game, state, action))
        last = action
    return names


def parse_move(game: Game, state: State, text: str) -> int:
    """The legal action that `text` names. Letter case matters only where it tells two moves apart."""
    if game.returns(state) is not None:
        raise IllegalMove(f"{text!r} cannot be played: the game is over.")
    legal = {move_name(game, state, action): action for action in game.legal_actions(state)}
    text = text.strip()
    matches = [text] if text in legal else [name for name in legal if name.lower() == text.lower()]
    if len(matches) == 1:
        return legal[matches[0]]
    if _names_some_action(game, state, text):
        raise IllegalMove(f"{text!r} is illegal here. {suggest(text, legal)}")
    raise MalformedMove(f"{text!r} is not a move in this game. {suggest(text, legal)}")


def replay(game: Game, moves: str | Iterable[str]) -> tuple[State, list[int]]:
    """The position after the named moves, and their actions. Spaces or commas part the moves of a string."""
    state, actions = game.initial_state(), list[int]()
    for word in moves.split() if isinstance(moves, str) else moves:
        for text in [word] if "," not in word or _has_commas(game, state) else filter(None, word.split(",")):
            try:
                actions.append(parse_move(game, state, text))
            except UserError as error:
                raise type(error)(f"Move {len(actions) + 1}: {error}") from None
            state = game.next_state(state, actions[-1])
    return state, actions


def _has_commas(game: Game, state: State) -> bool:
    legal = game.legal_actions(state) if game.returns(state) is None else ()
    return any("," in move_name(game, state, action) for action in legal)


def _names_some_action(game: Game, state: State, text: str) -> bool:
    try:
        return any(move_name(game, state, a).lower() == text.lower() for a in range(game.action_count))
    except Exception:  # a game need only name its legal actions
        return False


def positions_of(game: Game, moves: Sequence[int]) -> list[State]:
    """The start, and then the position after each move."""
    states = [game.initial_state()]
    for action in moves:
        states.append(game.next_state(states[-1], action))
    return states
