"""Writes the settings with which an IDE or desktop client reaches the servers."""
