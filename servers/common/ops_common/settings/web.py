from pydantic import Field, HttpUrl

from ops_common.settings.base import Section
from ops_common.urls import http_url


class WebSettings(Section):
    address: str = "127.0.0.1"
    """The address that the hub listens on."""
    port: int = Field(default=8765, ge=0, le=65535)
    """The port that the hub listens on. 0 picks a free one."""
    public_url: HttpUrl | None = None
    """The address that people open, when a proxy stands in front of the hub."""
    requests_per_minute: int = Field(default=3000, ge=1)
    """How many requests one user may send to the hub's API in a minute."""

    @property
    def origin(self) -> str | None:
        """`public_url` as a browser's Origin header gives it."""
        return "/".join(str(self.public_url).split("/")[:3]) if self.public_url else None

    @property
    def url(self) -> str:
        """Where people reach the hub."""
        return self.origin or http_url(self.address, self.port)
