"""The kinds of network that the trainer can train, and the policies that they make."""
