"""One learner at a table of agents: the Gymnasium environments, and pools of opponents."""
