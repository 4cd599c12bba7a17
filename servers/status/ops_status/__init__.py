"""The status server: what this host and its processes are doing."""
