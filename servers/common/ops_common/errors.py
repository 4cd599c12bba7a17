class UserError(Exception):
    """A failure that a person can fix. Its text names the cause and the next step.

    Commands print it without a traceback, and tools return it as a tool error.
    """
