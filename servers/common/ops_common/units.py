"""The names of systemd units."""

# sudo matches a command by its path. This one holds with and without a merged /usr.
SYSTEMCTL = "/bin/systemctl"
_TYPES = (
    *(".service", ".socket", ".target", ".timer", ".path", ".mount", ".automount"),
    *(".swap", ".device", ".slice", ".scope"),
)


def unit_name(name: str) -> str:
    return name if name.endswith(_TYPES) else f"{name}.service"


def short_name(service: str) -> str:
    return service.removesuffix(".service")


def service_of(unit: str | None) -> str | None:
    """The name to restart a process's unit by. A scope, such as a login session, has none."""
    return short_name(unit) if unit and not unit.endswith(".scope") else None
