"""Installs the hub and the servers as systemd units."""
