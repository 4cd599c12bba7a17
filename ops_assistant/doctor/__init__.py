"""Checks this machine, and names whatever is missing with its fix."""
