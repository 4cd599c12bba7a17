"""The chat page and its HTTP API."""
