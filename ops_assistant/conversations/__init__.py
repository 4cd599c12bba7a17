"""Turns as the hub keeps them: stored as they run, and followed by any number of readers."""
