"""Equilibria of the Paper auction by backward induction. The `optimal` agent is computed here."""
