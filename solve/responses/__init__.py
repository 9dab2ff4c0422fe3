"""Best responses to a table of one agent: exact where that fits, and else between certified bounds."""
