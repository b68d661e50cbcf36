import pytest

from plyground.arena.pgn import PgnResults, pgn_games
from plyground.games import UserError

MESSY = """\
% written by some tool
{ a preface }
[Event "Open [B]"]
[White "Ann \\"the bot\\" O'Neil"]
[Black "Zoë \\\\ B"]
[Result "1-0"]

1. e4 {a comment
[White "nobody"]
with 0-1 in it} e5!? $2 (1... c5 (1... e6 {)}) 2. Nf3) 2.Nf3 ; 0-1 [x] {
2... Nc6 {[%clk 0:01:00]} 1-0
[White "a"] [Black "b"] [Result "*"] 1. d4 *

[White "a"]
[Black "b"] 1. d4 1/2-1/2


[White "b"]
[Black "a"]
[Result "0-1"]
[Termination "time forfeit"]
"""


def read(tmp_path, text):
    (path := tmp_path / "games.pgn").write_bytes(text.encode())
    return list(PgnResults(path))


@pytest.mark.parametrize(
    "saved", [MESSY, "\ufeff" + MESSY.replace("\n", "\r\n"), MESSY.replace("\n", " \n  ").replace("{ a", "{a")]
)
def test_a_file_as_real_tools_write_it(tmp_path, saved):
    (path := tmp_path / "games.pgn").write_bytes(saved.encode())
    results = PgnResults(path)
    assert [(r.first, r.second, r.score, r.moves, r.forfeit) for r in results] == [
        ('Ann "the bot" O\'Neil', "Zoë \\ B", 1, "e4 e5 Nf3 Nc6", False),
        ("a", "b", 0.5, "d4", False),
        ("b", "a", 0, "", True),
    ]
    assert results.unfinished == 1


def test_games_with_only_tags_stay_apart(tmp_path):
    results = read(tmp_path, '[White "a"]\n[Black "b"]\n[Result "1-0"]\n\n[White "b"]\n[Black "a"]\n[Result "1-0"]\n')
    assert [result[:3] for result in results] == [("a", "b", 1), ("b", "a", 1)]


def test_a_file_of_many_pieces_loses_no_game(tmp_path):
    game = '[White "a"]\n[Black "b"]\n[Result "1-0"]\n\n1. e4 {' + "[not a tag]\n" * 83 + "} e5 1-0\n\n"
    (path := tmp_path / "long.pgn").write_text(game * 3000)
    assert [moves for _, moves, _ in pgn_games(path)] == ["e4 e5"] * 3000


def test_games_of_one_round_or_position_are_paired(tmp_path):
    game = '[Round "{}"]\n[White "{}"]\n[Black "{}"]\n[Result "1-0"]\n\n1-0\n\n'
    rounds = [("1", *"ab"), ("1", *"ab"), ("1", *"ba"), ("2.1", *"ab"), ("2.2", *"ba"), ("?", *"ab")]
    pairs = [result.pair for result in read(tmp_path, "".join(game.format(*each) for each in rounds))]
    assert pairs[0] == pairs[2] != pairs[1] and pairs[3] == pairs[4] != pairs[0] and pairs[5] is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no finished games"),
        ("name,score\na,1\n", "no finished games"),
        ('[White "a"]\n[Result "1-0"]\n\n1-0', "Game 1 .* lacks"),
        ('[White "a"]\n[Black "b"]\n[Result "2-0"]\n', "Game 1 .* '2-0'"),
        ('[White "a"]\n[Black "b"]\n[Result "1-0"]\n\n0-1', "moves end in 0-1"),
        ('[White "a"]\n[Black "b"]\n\n{ oops 1-0\n\n[White "a"]\n[Black "b"]\n\n1-0', "never closes"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, text)
