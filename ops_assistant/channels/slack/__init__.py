"""Slack, by HTTP and by Socket Mode."""
