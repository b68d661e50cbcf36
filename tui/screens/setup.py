"""What the first screen offers for one game, and where its choices lead."""

import inspect
from collections.abc import Iterator
from random import Random
from typing import TYPE_CHECKING

from rich.text import Text

from plyground.agents import AGENTS
from plyground.arena.catalogue import opponents, strongest
from plyground.arena.ladder import rated_sitting
from plyground.arena.levels import EXPERT, YOU, Seat, levels_of, seat_for, short_name
from plyground.arena.playing import Sitting, seated, unfinished_games, winning_seat
from plyground.games import Spec, UserError, game_key, load_game
from plyground.tui.screens.beliefs import Beliefs
from plyground.tui.screens.history import History
from plyground.tui.screens.ladder import LadderPage
from plyground.tui.screens.play import Play
from plyground.tui.screens.tournament import TournamentForm
from plyground.tui.screens.training import TrainingForm, offer_training
from plyground.tui.screens.watch import WatchForm
from plyground.tui.words import literal

if TYPE_CHECKING:
    from plyground.tui.screens.home import Home

FRIEND = ""
STARTERS = ("You", "Your opponent", "Rated: in turn")


class Setup:
    """Slow to make, so made in the background; its methods then run on the UI thread."""

    def __init__(self, home: "Home", spec: str) -> None:
        self.home, self.spec = home, spec
        self.game = load_game(spec)
        self.agents, self.strongest = opponents(self.game), strongest(self.game)
        self.unfinished, self.problems = unfinished_games()
        self.winner = winning_seat(self.game)
        self.sample, rng = Sitting(self.game, (YOU, YOU)), Random(3)
        for _ in range(self.game.action_count * 3 // 2 if self.game.action_count < 9 else 5):
            self.sample.play(rng.choice(self.game.legal_actions(self.sample.state)))
            if self.sample.result:
                self.sample.undo()
                break

    @property
    def playable(self) -> list[str]:
        return [spec for spec, lack in self._all_agents().items() if not lack]

    def _all_agents(self) -> dict[str, str | None]:
        return dict.fromkeys(self.home.typed_agents) | self.agents

    def show(self, fresh: bool = False) -> None:
        home = self.home
        if fresh:
            home.preview.visible = True
            home.preview.show(self.game, self.sample.states, self.sample.moves)
            self._list_opponents()
            starters = [(name, _noted(name, "★" * (at == self.winner))) for at, name in enumerate(STARTERS)]
            same_game = home.seated_for == self.spec
            home.starters.offer(starters, home.starters.chosen if same_game else STARTERS[self.winner or 0])
            home.seated_for = self.spec
            for problem in self.problems:
                home.notify(problem, severity="warning", markup=False)
        agent = home.opponents.chosen
        try:
            levels = levels_of(agent) if agent else []
            about = self._about(agent)
        except UserError as error:
            levels, about = [], literal(error)
        names = [level.name for level in levels]
        entries = [(level.name, _noted(level.name.ljust(6), level.summary)) for level in levels]
        home.levels.offer(entries, home.levels.chosen if home.levels.chosen in names else EXPERT.name)
        home.start.label = "Train it  ⏎" if self.agents.get(agent or "") == "no model" else "Play  ⏎"
        lines = [about if home.focused in (home.opponents, home.levels) else self._about_game(), *self._news()]
        lines = lines[-2:] if home.focused is home.starters else [lines[0], *lines[1:][-1:]]
        if len(lines) > 1:
            lines[0].truncate(home.size.width - 2, overflow="ellipsis")
        home.say(Text("\n").join(lines))

    def _list_opponents(self) -> None:
        home, agents = self.home, self._all_agents()
        entries = [(spec, _noted(short_name(spec), lack or "")) for spec, lack in agents.items()]
        chosen = home.opponents.chosen
        if chosen is None or (agents.get(chosen) and home.seated_for != self.spec):
            chosen = home.typed_agents[-1] if home.typed_agents else self.strongest
        home.opponents.offer([*entries, (FRIEND, Text("a friend, here"))], chosen)

    def _about(self, agent: str | None) -> Text:
        if not agent:
            return Text("Two people take turns at this keyboard.")
        name = Spec.parse(agent).name
        listing = AGENTS.listing(name) if name in AGENTS.names() else None
        return literal(listing.error or listing.summary if listing else agent)

    def _about_game(self) -> Text:
        return literal((inspect.getdoc(self.game) or game_key(self.game)).partition("\n")[0])

    def _news(self) -> Iterator[Text]:
        if self.winner is not None:
            seat = ("first", "second")[self.winner]
            yield Text(f"★ The {seat} player wins by force, so you are offered that seat.")
        for saved in self.unfinished[:1]:
            players = " v ".join(seat.name for seat in saved.seats)
            yield literal(f"Press c to continue your unfinished {short_name(saved.game)}: {players}.", "bold")

    def _opponent(self) -> Seat:
        agent = self.home.opponents.chosen
        if not agent:
            return Seat("Friend")
        return seat_for(agent, next((at for at in levels_of(agent) if at.name == self.home.levels.chosen), EXPERT))

    async def open_play(self) -> None:
        agent, starter = self.home.opponents.chosen or "", self.home.starters.highlighted or 0
        if self.agents.get(agent) == "no model":
            offer_training(self.home.app, self.game, agent)
            return
        opponent = self._opponent()
        if starter < 2:
            sitting = Sitting(self.game, seated(YOU, opponent, starter))
        else:
            sitting = rated_sitting(self.game, opponent)
            if not sitting.rated:
                raise UserError("A rated game needs a bot whose level has no clock.")
        await self.home.app.push_screen(Play(sitting, strict=self.home.from_command_line))

    async def open_continue(self) -> None:
        if sitting := await self.home.attempt(self.unfinished[0].resume):
            await self.home.app.push_screen(Play(sitting))

    async def open_watch(self) -> None:
        await self.home.app.push_screen(WatchForm(self.game, self.playable, self._opponent()))

    async def open_games(self) -> None:
        await self.home.app.push_screen(History())

    async def open_ladder(self) -> None:
        await self.home.app.push_screen(LadderPage(self.game))

    async def open_tournament(self) -> None:
        await self.home.app.push_screen(TournamentForm(self.game, self.playable))

    async def open_train(self) -> None:
        await self.home.app.push_screen(TrainingForm(self.game, self.home.opponents.chosen))

    async def open_beliefs(self) -> None:
        await self.home.app.push_screen(Beliefs(self.game, self.playable, self.home.opponents.chosen))


def _noted(name: str, note: str) -> Text:
    return literal(name) + literal(f" {note}", "dim")
