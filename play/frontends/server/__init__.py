"""Agents over HTTP, and the guard and start-up that every server of ours shares."""
