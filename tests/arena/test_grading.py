import pytest
from scipy.stats import binomtest

from plyground.agents import Turn
from plyground.agents.solving import Solver
from plyground.arena import samples
from plyground.arena.grading import grade, wilson_interval
from plyground.arena.label_files import read_positions
from plyground.arena.labels import every_position
from plyground.games import UserError, load_game, move_names, replay
from tests.truth import ENDLESS, STRIP, move_scores, positions, sign

# On a pile of 7: the moves so far, then the scores of taking one and of taking two.
CLEAN = "2 -1 3\n12 1 -2\n222 1 -\n22 -1 -3\n"


@pytest.fixture
def ones(tmp_path):
    (tmp_path / "ones.py").write_text("def choose(state, turn):\n    print('thinking')\n    return 0")
    return str(tmp_path / "ones.py")


def test_a_mistake_is_a_worse_sign_and_the_headline_is_the_mean_of_the_files(tmp_path, ones):
    (tmp_path / "a").write_text(CLEAN)
    (tmp_path / "b").write_text("2 -1 3\n")
    overall, files = grade("coin:pile=7", ones, [tmp_path / "a", tmp_path / "b"])
    assert [(each.positions, each.mistakes) for each in (*files, overall)] == [(4, 1), (1, 1), (5, 2)]
    assert overall.low < overall.mistake_rate == (0.25 + 1) / 2 < overall.high


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(" ", ";"),
        CLEAN.replace(" ", "\t").replace("\n", "\n\n"),
        "Solved coin positions\nmoves,1,2\n" + CLEAN.replace(" ", ",") + ",,\n",
        CLEAN.replace("222 ", "2 2 2 ").replace("3\n", "+3 # a remark\n", 1),
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    game = load_game("coin:pile=7")
    (tmp_path / "clean").write_text(CLEAN)
    (tmp_path / "saved").write_bytes(text.encode())
    assert read_positions(game, tmp_path / "saved") == read_positions(game, tmp_path / "clean")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no positions"),
        (CLEAN + "3 1 1", "line 5: Move 1: '3' is not a move"),
        (CLEAN + "222 1 1", "line 5: .* just the moves that are illegal"),
        (CLEAN + "2221 1 1", "line 5: the game is over"),
        ("2 1 x\n" + CLEAN, "line 1: expected the moves, then 2 scores"),
    ],
)
def test_a_bad_file_names_its_line(tmp_path, text, message):
    (tmp_path / "bad").write_text(text)
    with pytest.raises(UserError, match=message):
        grade("coin:pile=7", "random", [tmp_path / "bad"])


def test_the_solvers_labels_are_true():
    game = load_game(STRIP)
    labels = {
        each.state: {action: sign(score) for action, score in each.scores.items()} for each in every_position(game)
    }
    assert labels == {s: {a: sign(score) for a, score in move_scores(game, s).items()} for s in positions(game)}
    assert [each.scores for each in every_position(load_game(ENDLESS))] == [{0: 0, 1: 0}] * 6
    assert every_position(load_game("connect-four")) is None


@pytest.mark.parametrize("spec", [STRIP, "coin:pile=30,take=3", "tic-tac-toe"])
def test_a_listed_game_has_the_scores_that_a_search_finds(spec):
    game = load_game(spec)
    solver = Solver(game)
    for state, moves, scores in every_position(game)[::7]:
        assert replay(game, move_names(game, moves))[0] == state
        assert scores == solver.scores(state, Turn(game, moves))


def test_with_no_file_the_solver_labels_a_large_game(monkeypatch):
    monkeypatch.setattr("plyground.arena.grading.SAMPLE", 40)
    perfect, random = (grade("connect-four", agent).overall for agent in ("perfect", "random"))
    assert (perfect.positions, perfect.mistakes) == (40, 0) and random.mistake_rate > 0.2


def test_a_position_that_perfect_declines_counts_against_it(tmp_path):
    (tmp_path / "hard").write_text("4 -1 -1 -1 -1 -1 -1 -1")
    overall = grade("connect-four", "perfect:nodes=1000", [tmp_path / "hard"]).overall
    assert overall.mistakes == overall.declined == 1


@pytest.mark.parametrize("mistakes", [0, 7, 500])
def test_the_interval_matches_scipys(mistakes):
    expected = binomtest(mistakes, 500).proportion_ci(method="wilson")
    assert wilson_interval(mistakes / 500, 500) == pytest.approx(tuple(expected), abs=1e-5)


def test_a_sample_is_solved_once_and_again_if_its_file_is_damaged(tmp_path, monkeypatch):
    monkeypatch.setattr(samples, "user_cache_path", lambda _: tmp_path)
    game = load_game("connect-four")

    def sample():
        reports = []
        return samples.solved_sample(game, 5, 2000, lambda *report: reports.append(report)), bool(reports)

    positions, was_solved = sample()
    assert positions and was_solved
    assert sample() == (positions, False)
    next(tmp_path.rglob("*.json")).write_text("[[[1")
    assert sample() == (positions, True)
