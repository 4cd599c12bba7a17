from pydantic import Field

from ops_common.settings.base import Names, Section


class AlertSettings(Section):
    host_labels: Names = ("host", "hostname", "nodename", "instance")
    """The labels that may name an alert's host. The first that is present counts."""
    service_labels: Names = ("service", "unit", "name", "app", "job")
    """The labels that may name an alert's service. The first that is present counts."""
    hosts: dict[str, str] = Field(default_factory=dict)
    """Label values, without a port, and the host that each means, such as `10.0.0.5: web-1`."""
    services: dict[str, str] = Field(default_factory=dict)
    """Label values and the service that each means, such as `postgres-exporter: postgresql`."""
    max_investigations: int = Field(default=10, ge=1)
    """How many investigations one sender's alerts may start in five minutes."""
