"""The agents of Private values."""
