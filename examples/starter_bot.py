"""A bot to start from. It plays any game: it wins at once if it can, and otherwise moves at random.

Copy this file, name the copy after yourself, and make `choose` cleverer. To try it:

    plyground tournament connect-four my_bot.py --dry-run
    plyground tournament connect-four my_bot.py random rule
"""


def choose(state, turn):
    """Return one of the legal actions.

    `turn.game` has the rules, `turn.moves` the actions so far, and `turn.rng` the random numbers to use.
    With a clock, `turn.seconds` is the time for this move. Print whatever you like.
    """
    game = turn.game
    me = game.current_player(state)
    actions = game.legal_actions(state)
    for action in actions:
        returns = game.returns(game.next_state(state, action))  # None until the game is over
        if returns is not None and returns[me] > 0:
            return action
    return turn.rng.choice(actions)
