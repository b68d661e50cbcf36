"""A plain-Python game with extra turns and draws: dots and boxes on a strip of two boxes."""

BOXES = ({0, 1, 2, 3}, {3, 4, 5, 6})


class Strip:
    action_count = 7

    def initial_state(self):
        return frozenset(), 0, 0  # the lines drawn, the mover, and the first seat's lead

    def current_player(self, state):
        return state[1]

    def legal_actions(self, state):
        return [line for line in range(7) if line not in state[0]]

    def next_state(self, state, action):
        lines, mover, lead = state
        lines = lines | {action}
        closed = sum(action in box and box <= lines for box in BOXES)
        return lines, mover if closed else 1 - mover, lead + (-closed if mover else closed)

    def returns(self, state):
        lines, _, lead = state
        return (lead / 2, -lead / 2) if len(lines) == 7 else None

    def observation(self, state):
        lines, mover, lead = state
        return [line in lines for line in range(7)] + [-lead if mover else lead]
