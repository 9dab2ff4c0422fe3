"""Critics that are fitted to a finished policy, which stays as it is."""
