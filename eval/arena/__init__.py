"""Plays entrants against each other, and keeps every game in one SQLite file."""
