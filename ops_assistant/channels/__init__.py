"""The ways in. Each translates to and from the agent's events, and does nothing else."""
