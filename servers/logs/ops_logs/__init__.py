"""The logs server: search and error grouping over log files and the journal."""
