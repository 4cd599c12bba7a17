"""Units whose loss cuts off the host or the assistant. No wildcard in a rule reaches them."""

import os
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from ops_service_mgmt.managers.base import Service

_LOGIN = "ssh sshd ssh@* sshd@* dropbear* teleport amazon-ssm-agent sssd getty@* serial-getty@*"
_NETWORK = (
    "networking network NetworkManager* wicked* connman ifup@* dhcpcd* wpa_supplicant* iwd "
    "tailscaled wg-quick@* openvpn* strongswan* zerotier-one "
    "firewalld nftables ufw iptables ip6tables netfilter-persistent"
)
# systemd's own include the ones that reboot, suspend and power off.
_SYSTEM = (
    "systemd-* dbus dbus-broker polkit rescue emergency debug-shell user@* supervisor supervisord"
)
VITAL_PATTERNS = f"{_LOGIN} {_NETWORK} {_SYSTEM} ops-assistant*".split()


def why_vital(service: Service) -> str | None:
    if service.host_action:
        return f"its end can make the host {service.host_action}"
    if runs_this_process(service):
        return "the assistant itself runs in it"
    if any(map(is_vital_name, service.names)):
        return "its loss can cut off the host or the assistant"
    return None


def is_vital_name(name: str) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in VITAL_PATTERNS)


def runs_this_process(service: Service) -> bool:
    import psutil

    with suppress(OSError):
        groups = (
            line.split(":", 2)[2] for line in Path("/proc/self/cgroup").read_text().splitlines()
        )
        if service.control_group:
            return any(Path(group).is_relative_to(service.control_group) for group in groups)
    with suppress(psutil.Error):
        return service.pid in (os.getpid(), *(parent.pid for parent in psutil.Process().parents()))
    return False
