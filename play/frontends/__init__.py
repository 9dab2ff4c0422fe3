"""Agents for other people's frontends: the exports, short views and the server."""
