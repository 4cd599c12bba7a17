"""The one way to a restart: rules, a question, a record, the act and its verdict."""
