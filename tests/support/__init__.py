"""Real parts that tests and benchmarks start, and helpers to talk to them."""
