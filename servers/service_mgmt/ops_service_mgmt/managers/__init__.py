"""What runs a host's services, behind one small interface."""

from ops_common.settings import Settings
from ops_service_mgmt.managers.base import Manager


def manager_for(settings: Settings) -> Manager:
    if settings.services.manager == "supervisor":
        from ops_service_mgmt.managers.supervisor import Supervisor

        return Supervisor(settings.services)

    from ops_service_mgmt.managers.systemd import Systemd

    return Systemd(read_journal=settings.logs.journal, use_sudo=settings.services.use_sudo)
