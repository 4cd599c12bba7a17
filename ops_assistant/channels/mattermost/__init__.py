"""Mattermost: a slash command, an outgoing webhook and buttons."""
