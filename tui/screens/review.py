"""Step through a game, with its mistakes and the better moves."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical

from plyground.arena.catalogue import strongest
from plyground.arena.levels import YOU, Seat, seat_for
from plyground.arena.playing import Sitting, seated
from plyground.arena.records import Played
from plyground.arena.review import Analyst, Judgement
from plyground.games import Game, UserError, game_key, move_name, replay
from plyground.games.notation import positions_of
from plyground.tui.screens.dialogs import Form
from plyground.tui.screens.page import Page
from plyground.tui.screens.play import Play
from plyground.tui.screens.table import verdict
from plyground.tui.widgets.board import Board
from plyground.tui.widgets.graph import ChancesGraph
from plyground.tui.widgets.score_sheet import MoveList, Players
from plyground.tui.widgets.thinking import Thinking, Thought
from plyground.tui.words import counted, literal, worth


class Review(Page):
    HELP = """
        The graph shows each seat's winning chances, the first seat's from the bottom. Click it, or a move, to
        go there. The analysis works back from the end of the game.

        A move marked ?? is a proven mistake: the solver shows that it gave away a win or a draw. One marked ?
        is an estimate by search, where the solver does not reach.
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right", "step(1)", "Step", key_display="←→", priority=True),
        Binding("left", "step(-1)", "Step back", show=False, priority=True),
        Binding("down,m", "mistake(1)", "Mistakes", key_display="↑↓", priority=True),
        Binding("up", "mistake(-1)", "Previous mistake", show=False, priority=True),
        Binding("home", "go_to(0)", "Go to the start", show=False),
        Binding("end", "step(100000)", "Go to the end", show=False),
        Binding("p", "play_on", "Play on from here"),
    ]

    def __init__(self, game: Game, names: Sequence[str], played: Played) -> None:
        super().__init__(game_key(game), "review")
        self.game, self.names, self.played = game, list(names), played
        self.move_names = played.moves.split()
        self.moves = replay(game, self.move_names)[1]
        self.states = positions_of(game, self.moves)
        self.ply = len(self.moves)
        self.judgements: dict[int, Judgement] = {}
        self.board, self.players, self.move_list = Board(), Players(), MoveList()
        self.graph, self.panel = ChancesGraph(), Thinking("Not analysed yet.")

    def body(self) -> ComposeResult:
        with Horizontal(id="table"):
            yield self.board
            yield Vertical(self.players, self.graph, self.panel, self.move_list, id="side")

    def on_mount(self) -> None:
        self.action_go_to(self.ply)
        self.run_worker(self.attempt(self._analyse))

    def _analyse(self) -> None:
        for judgement in Analyst(self.game).review(self.moves, self.leaving):
            self.call_later(self._judged, judgement)

    def _judged(self, judgement: Judgement) -> None:
        self.judgements[judgement.ply] = judgement
        self._describe()

    @property
    def mistakes(self) -> list[Judgement]:
        return [each for _, each in sorted(self.judgements.items()) if each.mistake]

    def action_go_to(self, ply: int) -> None:
        self.ply = min(max(ply, 0), len(self.moves))
        self.board.show(self.game, self.states, self.moves[: self.ply])
        self._describe()
        self.refresh_bindings()

    def _describe(self) -> None:
        ply, end, mistakes = self.ply, len(self.moves), self.mistakes
        self.graph.look = self.panel.look = self.board.look
        tallies = [sum(each.mover == seat for each in mistakes) for seat in (0, 1)]
        self.players.show(
            self.board.look, self.names, [counted(count, "mistake") if count else "" for count in tallies]
        )
        self.move_list.show(self.move_names, ply, {each.ply: "??" if each.exact else "?" for each in mistakes})
        chances = {at: each.chances for at, each in self.judgements.items()} | {end: self.played.score}
        self.graph.show(chances, [each.ply + 1 for each in mistakes], end + 1, ply)
        done = len(self.judgements)
        self.graph.border_title = "Chances" + (f" · {done / end:.0%} analysed" if done < end else "")
        # The panel explains the move that led here, so it shows what else could have been played.
        judged = self.judgements.get(max(0, ply - 1))
        thought = Thought(self.game, self.states[judged.ply], judged.opinion) if judged else None
        self.panel.show(f"Choices at move {max(1, ply)}", thought)
        ending = "\n" + verdict(self.played, self.names) if ply == end else ""
        self.say(self._comment(judged), ending, tone="bad" if ply and judged and judged.mistake else "")

    def _comment(self, judged: Judgement | None) -> Text:
        if not self.ply:
            return Text("The start.")
        state = self.states[self.ply - 1]
        name = self.names[self.game.current_player(state)]
        text = literal(f"{self.ply}. {name} played {self.move_names[self.ply - 1]}. ")
        if judged and judged.mistake:
            best = judged.opinion
            text += literal("A mistake: " if judged.exact else "Probably a mistake: ", "bold")
            text += literal(f"{move_name(self.game, state, best.action)} was better", "bold")
            value = best.value or 0.0
            text += f" ({worth(value, judged.exact)}, not {worth(value - judged.loss, judged.exact)})."
        return text

    def action_step(self, plies: int) -> None:
        self.action_go_to(self.ply + plies)

    def action_mistake(self, direction: int) -> None:
        if places := [each.ply + 1 for each in self.mistakes][::direction]:
            self.action_go_to(next((at for at in places if (at - self.ply) * direction > 0), places[0]))

    def action_play_on(self) -> None:
        fields = {"You take the side to move, against (empty for a friend)": strongest(self.game)}
        self.app.push_screen(Form("Play on from here", "Play", fields), self._play_on)

    def _play_on(self, answers: list[str] | None) -> None:
        if answers:
            try:
                opponent = seat_for(answers[0]) if answers[0] else Seat("Friend")
                seats = seated(YOU, opponent, self.game.current_player(self.states[self.ply]))
                self.app.push_screen(Play(Sitting(self.game, seats, self.moves[: self.ply])))
            except UserError as error:
                self.complain(error)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "play_on" or self.game.returns(self.states[self.ply]) is None or None
