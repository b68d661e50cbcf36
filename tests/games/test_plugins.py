import pytest

from plyground.games import UserError, load_game
from plyground.games.plugins import Registry


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(package, entry):
        folder = tmp_path / f"{package}-1.0.dist-info"
        folder.mkdir()
        (folder / "METADATA").write_text(f"Name: {package}\nVersion: 1.0\n")
        (folder / "entry_points.txt").write_text(f"[plyground.games]\n{entry}\n")
        monkeypatch.syspath_prepend(tmp_path)
        return Registry("game", "plyground.games")

    return install


def test_a_plugin_that_fails_harms_no_other(install, tmp_path):
    (tmp_path / "shaky.py").write_text("raise RuntimeError('no board')")
    games = install("shaky_games", "shaky = shaky:Game")
    assert "shaky_games failed to load: RuntimeError: no board" in games.listing("shaky").error
    assert games.listing("coin").error is None


def test_the_same_entry_twice_shows_once(install):
    games = install("echo", "coin = plyground.games.coin:Coin")
    assert games.names().count("coin") == 1
    assert games.load("coin").__name__ == "Coin"


def test_two_packages_claiming_one_name_are_both_named(install):
    with pytest.raises(UserError, match="plyground and rival both claim the game 'coin'"):
        install("rival", "coin = rival:Coin").load("coin")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1\ny = 1 / 0", "failed to load at line 2: ZeroDivisionError"),
        ("class Game(:", "SyntaxError"),
        ("x = 1", "must define one game"),
        ("class Game:\n def legal_actions(self, state): ...", "lacks action_count, initial_state"),
    ],
)
def test_a_bad_game_file_names_its_fault(tmp_path, source, message):
    (tmp_path / "game.py").write_text(source)
    with pytest.raises(UserError, match=message):
        load_game(str(tmp_path / "game.py"))
