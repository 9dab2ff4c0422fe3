"""The Paper auction's agents: its heuristics, its network, its plain moves, the crowd and `adaptive`."""
