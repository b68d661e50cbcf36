"""Boards as lines of styled characters. Knows nothing of widgets."""
