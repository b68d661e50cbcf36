"""Train a learner, follow its curves, and play the result."""

import math
from typing import Any, ClassVar

from textual.app import App, ComposeResult, RenderResult
from textual.binding import Binding, BindingType
from textual.containers import Grid
from textual.widgets import OptionList
from textual_plotext import PlotextPlot

from plyground.agents import AGENTS
from plyground.agents.models import MODEL_FILE, default_folder
from plyground.arena.catalogue import learners, model_spec
from plyground.arena.levels import YOU, seat_for
from plyground.arena.play_training import Step, train_apart
from plyground.arena.playing import Sitting, seated, winning_seat
from plyground.games import Game, Spec, game_key, game_spec
from plyground.tui.screens.dialogs import Question, ask
from plyground.tui.screens.play import Play
from plyground.tui.screens.running import FormPage, RunPage, field, number_in
from plyground.tui.widgets.choices import Choices
from plyground.tui.words import clock, literal, short

USUAL_MINUTES = 2
MOST_POINTS = 60


def offer_training(app: App[Any], game: Game, agent: str) -> None:
    text = (
        f"{agent} has no model for {game_key(game)} yet. It can learn now, by playing itself for up to "
        f"{USUAL_MINUTES} minutes. You can stop sooner and play it as it is."
    )
    ask(app, Question("Train it now?", text, "Train"), lambda: app.push_screen(Training(game, agent, USUAL_MINUTES)))


class TrainingForm(FormPage):
    HELP = """
        The learner plays itself until the time is up, you stop it, or it is known to be perfect. Its model
        then joins the opponents on the first screen. `plyground list NAME` explains a learner's settings.
    """

    def __init__(self, game: Game, chosen: str | None) -> None:
        super().__init__(game_key(game), "train")
        self.game, self.learners = game, Choices[str]("Learner")
        self._usual = chosen if chosen in learners() else "alphazero"
        self.minutes = field("Minutes", str(USUAL_MINUTES))
        self.settings = field("Settings", placeholder="key=value,key=value")

    def body(self) -> ComposeResult:
        yield from self.form(self.learners, self.minutes, self.settings)

    def on_mount(self) -> None:
        self.learners.offer([(name, literal(name)) for name in learners()], self._usual)

    def on_option_list_option_highlighted(self, _: OptionList.OptionHighlighted) -> None:
        self.say(AGENTS.listing(self.learners.chosen or "").summary)

    def run(self) -> "Training":
        agent = Spec.parse(f"{self.learners.chosen}:{self.settings.value.strip()}")
        agent.validate(AGENTS.load(agent.name).Training)
        return Training(self.game, str(agent), number_in(self.minutes, 10_000))


class Curve(PlotextPlot):
    _picture: tuple[object, RenderResult] = (None, "")

    def render(self) -> RenderResult:
        """Plotting takes long enough to delay a key, so do it only when something has changed."""
        if self._picture[0] != (key := (self.size, self.app.theme)):
            self._picture = key, super().render()
        return self._picture[1]

    def show(self, title: str, points: list[tuple[float, float]]) -> None:
        self.border_title = literal(f"{title.replace('_', ' ')}: {_figure(points[-1][1])}")
        # Drawing is slow, and a terminal has room for few points anyway.
        seconds, values = zip(*points[:: -(len(points) // MOST_POINTS + 1)][::-1], strict=True)
        self.plt.clear_data()
        self.plt.frame(False)
        levels = [min(values), (min(values) + max(values)) / 2, max(values)]
        self.plt.yticks(levels, [f"{_figure(level)} " for level in levels])
        self.plt.xticks([seconds[0], seconds[-1]], [clock(seconds[0]), clock(seconds[-1])])
        self.plt.plot(seconds, values, marker="braille")
        self._picture = (None, "")
        self.refresh()


def _figure(value: float) -> str:
    return short(value) if value >= 1000 else f"{value:.3g}"


class Training(RunPage):
    HELP = """
        Losses measure how far the network is from its targets, and should fall. Strength is measured as the
        run goes, with no search. Stopping saves the model as it is, and so does quitting.
    """
    KEPT = "The model is saved as it is."
    BINDINGS: ClassVar[list[BindingType]] = [Binding("p,enter", "play", "Play the result")]

    def __init__(self, game: Game, agent: str, minutes: float) -> None:
        super().__init__(game_key(game), f"training {agent}")
        self.game, self.agent, self.minutes = game, agent, minutes
        self.folder = default_folder(game, Spec.parse(agent).name)
        self.curves = [Curve() for _ in range(4)]
        self.steps: list[Step] = []
        self._drawn = [0] * len(self.curves)  # how many steps each curve shows
        self._then_play = False

    def body(self) -> ComposeResult:
        yield self.meter
        yield Grid(*self.curves, id="curves")

    def on_mount(self) -> None:
        self.meter.show(0, "starting")
        self.say("Press p at any time to stop and play it.")
        self.set_interval(0.3, self._draw)
        self.run_worker(self._train())

    async def _train(self) -> None:
        spec = game_spec(self.game)
        await self.attempt(
            lambda: train_apart(spec, self.agent, self.folder, self.minutes, self.stopping, self.steps.append)
        )
        self.running = False
        self.refresh_bindings()
        self._draw()
        if self.trained:
            self.say("Done. Press p to play it. ", literal(f"It is saved as {self.folder.name}.", "dim"), tone="good")
        else:
            self.say("No model was saved.", tone="bad")
        if self.trained and self._then_play:
            self.action_play()

    @property
    def trained(self) -> bool:
        return (self.folder / MODEL_FILE).exists()

    def _draw(self) -> None:
        """Redraw the stalest curve: one at a time, so that no key waits long."""
        steps = self.steps[:]
        if not steps or (self.running and not self.is_active):  # curves redrawn under a dialog would delay its closing
            return
        now = steps[-1]
        caption = " · ".join(filter(None, (now.stage, f"{short(now.episodes)} games", clock(now.seconds))))
        self.meter.show(now.fraction if self.running or self.stopping.is_set() else 1, caption)
        known = dict.fromkeys(name for step in steps for name in step.metrics)
        names = sorted(known, key=lambda name: (name != "strength", not name.endswith("loss")))[: len(self.curves)]
        at = min(range(len(names)), key=self._drawn.__getitem__, default=None)
        if at is not None and self._drawn[at] < len(steps):
            self._drawn[at], name = len(steps), names[at]
            points = [(s.seconds, s.metrics[name]) for s in steps if math.isfinite(s.metrics.get(name, math.nan))]
            if points:
                self.curves[at].show(name, points)

    def action_play(self) -> None:
        if self.running:
            self._then_play = True
            self.action_stop()
        else:
            opponent = seat_for(model_spec(Spec.parse(self.agent).name, self.folder))
            self.app.push_screen(Play(Sitting(self.game, seated(YOU, opponent, winning_seat(self.game) or 0))))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.running or self.trained if action == "play" else super().check_action(action, parameters)
