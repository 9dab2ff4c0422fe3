"""Plumbing that knows no game."""
