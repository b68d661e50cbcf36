"""One Monte Carlo tree search, for every game and every evaluator."""
