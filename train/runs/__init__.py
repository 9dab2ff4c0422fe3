"""A run as a folder: its checkpoints, curves and results, several seeds, and comparisons."""
