"""Everything that picks a move or learns to."""

from plyground.agents.protocol import Agent, Candidate, Clock, Decision, Turn, decide
from plyground.agents.registry import AGENTS, agent_identity, load_agent

__all__ = ["AGENTS", "Agent", "Candidate", "Clock", "Decision", "Turn", "agent_identity", "decide", "load_agent"]
