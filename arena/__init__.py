"""Referee, schedules, the result store, ratings and the engine protocol."""
