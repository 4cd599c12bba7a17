"""The service server: health of services, and the gate in front of every restart."""
