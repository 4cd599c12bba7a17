"""The hub: channels, the agent loop and its planners, and the command line."""
