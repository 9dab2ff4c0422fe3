"""Agents that only the Paper auction has: the crowd, and `adaptive`."""
