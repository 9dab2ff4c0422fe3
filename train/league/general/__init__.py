"""Training one network over many rule sets."""
