"""Presidency's agents: its heuristics, its network and its plainly right raises."""
