import pytest
from hypothesis import given
from hypothesis import strategies as st

from plyground.games import Spec, UserError, game_key, game_spec, load_game
from tests.truth import STRIP


@given(st.dictionaries(st.from_regex(r"[a-z_]{1,8}", fullmatch=True), st.text(), max_size=4))
def test_any_value_survives_being_written_and_read(options):
    assert Spec.parse(str(Spec("name", options))) == Spec("name", options)


def test_a_quoted_value_holds_another_spec():
    spec = Spec.parse("alphago: expert='mcts:simulations=9,proofs=false', learning-rate = 0.1")
    assert spec.options == {"expert": "mcts:simulations=9,proofs=false", "learning_rate": "0.1"}


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("conect-four", "Did you mean 'connect-four'"),
        ("coin:piles=3", "no setting 'piles'. Did you mean 'pile'"),
        ("coin:pile=0", "pile=0 for coin: Input should be greater than or equal to 1"),
        ("coin:pile=many", "pile=many"),
        ("coin:pile", "Cannot read 'pile'"),
        ("coin:pile='3", "Cannot read"),
        ("coin:pile=3,pile=4", "sets 'pile' twice"),
        ("nowhere.py", "There is no file"),
        ("gym:id=CartPole-v1", "only be used with `train`"),
        ("coin:" + "x" * 20_000, "may hold 10,000 characters"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_spec_names_its_fault(spec, message):
    with pytest.raises(UserError, match=message):
        load_game(spec)


def test_one_game_has_one_key_however_it_is_typed():
    assert game_key(load_game("Coin:take=2,pile=021")) == "coin"
    assert game_key(load_game("coin:take=3,pile=30")) == "coin:pile=30,take=3"
    assert (game_key(load_game(STRIP)), game_spec(load_game(STRIP))) == ("Strip", STRIP)
