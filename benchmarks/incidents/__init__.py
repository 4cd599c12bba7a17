"""Real faults on a real systemd host, and what the first finding must say about each."""
