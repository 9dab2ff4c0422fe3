"""The model of the rivals: a small decision tree over the state of the game, with a formula at each leaf."""
