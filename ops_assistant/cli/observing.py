import logging

from ops_common.errors import UserError
from ops_common.logging import configure_logging
from ops_common.settings import Settings


def start_observing(settings: Settings, program: str, level: int = logging.INFO) -> None:
    """Set up the log, and traces if the settings ask for them."""
    configure_logging(level)
    if url := settings.telemetry.traces_url:
        try:
            from ops_common.tracing import export_traces
        except ImportError as error:
            raise UserError("telemetry.traces_url needs this package's extra 'traces'.") from error
        export_traces(str(url), program, settings.host_name)
