"""A stored game's positions, as plain text."""

from plyground.arena.fingerprints import pool_of
from plyground.arena.records import GameRecord
from plyground.games import NEUTRAL, Cell, Game, State, UserError, load_game, replay
from plyground.games.notation import positions_of
from plyground.games.protocol import HasGrid, HasText

PIECES = {0: "X", 1: "O", NEUTRAL: "o", None: "."}


def positions(record: GameRecord) -> list[str]:
    """The start, and the position after each move."""
    game = load_game(record.game_spec)
    if pool_of(game).rules != record.pool.rules:
        raise UserError(f"The rules in {record.game_spec} have changed since, so its positions cannot be shown.")
    return [diagram(game, state) for state in positions_of(game, replay(game, record.played.moves.split())[1])]


def diagram(game: Game, state: State) -> str:
    if isinstance(game, HasText):
        return game.text(state)
    if not isinstance(game, HasGrid):
        return str(state)
    grid = game.grid(state)
    rows = [[_symbol(cell) for cell in row] for row in grid.rows]
    if grid.column_labels:
        rows.append(list(grid.column_labels))
    if grid.row_labels:
        rows = [[label, *row] for label, row in zip([*grid.row_labels, ""], rows, strict=False)]
    width = max(len(symbol) for row in rows for symbol in row)
    return "\n".join(" ".join(symbol.rjust(width) for symbol in row).rstrip() for row in rows)


def _symbol(cell: Cell | None) -> str:
    return "" if cell is None else PIECES[cell.owner] if cell.seeds is None else str(cell.seeds)
