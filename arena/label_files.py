"""Reading files of solved positions, as people save them."""

import re
from pathlib import Path

from plyground.arena.labels import Labelled
from plyground.games import Game, UserError, move_name, replay

MOST_BYTES = 64 * 2**20


def read_positions(game: Game, path: Path) -> list[Labelled]:
    """A line is the moves so far, then a score for each action in order, with `-` where it is illegal."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise UserError(f"{path} is larger than the limit of {MOST_BYTES // 2**20} MB.")
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise UserError(f"Cannot read {path} as UTF-8 text: {error}") from error
    positions: list[Labelled] = []
    for number, line in enumerate(lines, 1):
        fields = re.findall(r'[^\s,;|"]+', line.partition("#")[0].replace("−", "-"))
        scores = sum(bool(_SCORE.fullmatch(field)) for field in fields)
        if not fields or (not positions and (scores < game.action_count / 2 or _is_header(game, fields))):
            continue  # a title or a header may stand above the positions
        try:
            positions.append(_parse(game, fields))
        except UserError as error:
            raise UserError(f"{path}, line {number}: {error}") from None
    if not positions:
        raise UserError(f"{path} holds no positions: a line is the moves, then {game.action_count} scores.")
    return positions


_SCORE = re.compile(r"-|[+-]?\d+(\.\d+)?")


def _is_header(game: Game, fields: list[str]) -> bool:
    """A heading, then the names of the moves."""
    start = game.initial_state()
    return (
        fields[1:] == [move_name(game, start, action) for action in game.legal_actions(start)] and fields[0].isalpha()
    )


def _parse(game: Game, fields: list[str]) -> Labelled:
    moves, texts = fields[: -game.action_count], fields[-game.action_count :]
    if len(texts) < game.action_count or not all(map(_SCORE.fullmatch, texts)):
        raise UserError(f"expected the moves, then {game.action_count} scores, each a number or '-'.")
    start = game.initial_state()
    if all(len(move_name(game, start, action)) == 1 for action in game.legal_actions(start)):
        moves = list("".join(moves))  # moves of one character may be run together
    state, actions = replay(game, moves)
    scores = {action: float(text) for action, text in enumerate(texts) if text != "-"}
    if game.returns(state) is not None:
        raise UserError("the game is over after those moves.")
    if set(scores) != set(game.legal_actions(state)):
        raise UserError(f"the {game.action_count} scores must have '-' for just the moves that are illegal there.")
    return Labelled(state, tuple(actions), scores)
