from pydantic import HttpUrl

from ops_common.settings.base import Section


class TelemetrySettings(Section):
    traces_url: HttpUrl | None = None
    """Where to send traces by OTLP over HTTP, such as `http://127.0.0.1:4318/v1/traces`. Without
    it none are sent. It needs the package's extra `traces`."""
