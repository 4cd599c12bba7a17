"""Installs the systemd units, and checks a machine for what is missing."""
