"""Hosts that enrol with a token and then dial in to the hub."""
