"""Equilibria of the Paper auction by backward induction."""
