"""The hub's Prometheus metrics. No label holds a user's name or anything that was said."""

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 180)

TURNS = Counter("ops_assistant_turns", "Turns that ended.", ["planner", "reason"])
RUNNING_TURNS = Gauge("ops_assistant_running_turns", "Turns under way on this hub.")
TURN_SECONDS = Histogram(
    "ops_assistant_turn_seconds", "Time to an answer or a confirmation.", buckets=_SECONDS
)
TOKENS = Counter("ops_assistant_model_tokens", "Tokens that the model counted.", ["direction"])
TOOL_SECONDS = Histogram(
    "ops_assistant_tool_seconds", "Calls to servers' tools.", ["tool", "result"], buckets=_SECONDS
)
RESTARTS = Counter("ops_assistant_restarts", "Outcomes of restarts that passed here.", ["outcome"])
HOSTS = Gauge("ops_assistant_hosts", "Hosts, by whether all their servers answer.", ["state"])
