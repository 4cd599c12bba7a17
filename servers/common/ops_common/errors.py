class UserError(Exception):
    """A failure that a person can fix. Its text names the cause and the next step.

    Commands print it without a traceback, and tools return it as a tool error.
    """


class NotHereError(UserError):
    """This host has no such service, process or operation. Another host may."""


def first_cause(error: BaseException) -> BaseException:
    """The error inside the groups that task groups wrap around it."""
    return first_cause(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
