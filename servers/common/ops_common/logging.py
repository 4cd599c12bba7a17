"""One log for this program and its libraries, always on standard error.

Standard output belongs to the MCP protocol, or to a command's result.
"""

import logging
import sys

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger

from ops_common.redaction import mask


def configure_logging(level: int = logging.INFO) -> None:
    enrich: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.format_exc_info,
    ]
    structlog.configure(
        processors=[*enrich, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.make_filtering_bound_logger(level),
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=enrich,
            processors=[
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                _mask_secrets,
                structlog.dev.ConsoleRenderer(repr_native_str=True)
                if sys.stderr.isatty()
                else structlog.processors.JSONRenderer(),
            ],
        )
    )
    # Libraries report only trouble; this program's own loggers follow `level`.
    logging.basicConfig(handlers=[handler], level=max(level, logging.WARNING), force=True)
    for package in ("ops_assistant", "ops_common", "ops_status", "ops_logs", "ops_service_mgmt"):
        logging.getLogger(package).setLevel(level)


def _mask_secrets(_logger: WrappedLogger, _method: str, entry: EventDict) -> EventDict:
    return {key: mask(value) if isinstance(value, str) else value for key, value in entry.items()}
