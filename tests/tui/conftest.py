import pytest
from textual import pilot

from plyground.tui.screens.table import Table


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    """Bots answer at once, and the pilot does not wait for an idle processor: tests wait for the screen."""

    async def no_wait(*_, **__):
        pass

    monkeypatch.setattr(Table, "pace", 0)
    monkeypatch.setattr(pilot, "wait_for_idle", no_wait)
    monkeypatch.setattr("textual.app.wait_for_idle", no_wait)
    monkeypatch.delenv("NO_COLOR", raising=False)
