"""Networks, and how each kind of learner trains them. All that imports torch lives here."""
