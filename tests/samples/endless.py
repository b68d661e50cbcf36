"""A plain-Python game whose positions repeat for ever."""


class Endless:
    action_count = 2

    def initial_state(self):
        return 0

    def current_player(self, state):
        return state % 2

    def legal_actions(self, state):
        return [0, 1]

    def next_state(self, state, action):
        return (state + 1 + 2 * action) % 6

    def returns(self, state):
        return None

    def observation(self, state):
        return [state == each for each in range(6)]
