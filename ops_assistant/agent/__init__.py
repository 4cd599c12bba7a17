"""The one loop that answers a question, and the typed events that it produces."""
