from typing import Annotated, Self

from pydantic import AfterValidator, Field, HttpUrl, SecretStr, model_validator

from ops_common.settings.base import Names, OneOrMany, Section


def _not_blank(secret: SecretStr) -> SecretStr:
    if not (value := secret.get_secret_value().strip()):
        raise ValueError("this is empty. Paste the secret here")
    return SecretStr(value)


Secret = Annotated[SecretStr, AfterValidator(_not_blank)]


class SlackSettings(Section):
    bot_token: Secret
    """The app's bot token, `xoxb-...`."""
    signing_secret: Secret | None = None
    """The app's signing secret. With it, the hub takes events at `POST /slack/events`."""
    app_token: Secret | None = None
    """An app-level token, `xapp-...`. With it, the hub connects to Slack in Socket Mode."""
    users: dict[str, str] = Field(default_factory=dict)
    """Slack member ids and the account of each, such as `U024BE7LH: alice`."""
    alerts_channel: str | None = None
    """The id of the channel that gets investigated alerts. All its members see their evidence."""
    api_url: HttpUrl = HttpUrl("https://slack.com/api/")
    """Where Slack's Web API is."""

    @model_validator(mode="after")
    def _can_be_reached(self) -> Self:
        if not (self.signing_secret or self.app_token):
            raise ValueError("add app_token for Socket Mode, or signing_secret for HTTP")
        return self


class MattermostSettings(Section):
    url: HttpUrl
    """The Mattermost server's address."""
    bot_token: Secret
    """The access token of the bot account that posts the answers."""
    tokens: Annotated[tuple[Secret, ...], OneOrMany]
    """The tokens of the slash command and of the outgoing webhook."""
    users: dict[str, str] = Field(default_factory=dict)
    """Mattermost user ids and the account of each."""
    alerts_channel: str | None = None
    """The id of the channel that gets investigated alerts. All its members see their evidence."""


class WebhookSettings(Section):
    response_hosts: Names = ()
    """The hosts, as `NAME` or `NAME:PORT`, to which a request's `response_url` may point."""
