# For a host that a hub elsewhere asks. Save as /etc/ops-assistant/config.yaml, then run:
#   sudo ops-assistant install

host_name: web-1                         # As the hub lists it.
state_dir: /var/lib/ops-assistant

auth:
  hub_key: PASTE-THE-KEY                 # `sudo ops-assistant doctor` on the hub prints it.

logs:
  sources:                               # Beside the journal. Rotated siblings are included.
    api: {paths: ["/srv/api/log/*.log"], timezone: Europe/Berlin}

services:
  units:
    api: {health_url: "http://127.0.0.1:8080/health", check_command: [/srv/api/bin/check]}
    postgresql: {second_approver: true}

# After changing what may be restarted, run install again: polkit grants only these services.
access:
  groups:
    sre: [alice, bob]
  rules:
    - {who: [sre], allow: [read]}
    - {who: [sre], allow: [restart, approve], services: [api, "worker-*", postgresql]}
