"""The token that `join` takes. It carries the hub's key, so the host need trust no answer."""

from dataclasses import astuple, dataclass
from typing import Self

from ops_common.errors import UserError

PREFIX = "opsj"
JOIN_PATH = "/hosts/join"


@dataclass(frozen=True)
class Invitation:
    name: str
    secret: str
    hub_key: str

    def __str__(self) -> str:
        return ":".join((PREFIX, *astuple(self)))

    @classmethod
    def parse(cls, token: str) -> Self:
        prefix, *fields = token.strip().split(":")
        if prefix != PREFIX or len(fields) != 3:
            raise UserError(
                "This is not a whole join token. On the hub, run: ops-assistant host invite NAME"
            )
        return cls(*fields)
