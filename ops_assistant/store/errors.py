from ops_common.errors import UserError


class DatabaseError(UserError):
    """The database is down, full or locked. The same request may work later."""
