# For the machine that runs the hub. Save as /etc/ops-assistant/config.yaml, then run:
#   sudo ops-assistant install

state_dir: /var/lib/ops-assistant

web:
  public_url: https://ops.example.com    # A proxy ends TLS there and forwards to 127.0.0.1:8765.

# Without a model, the built-in planner answers and nothing is sent out.
# A key goes in /etc/ops-assistant/hub.env, as OPENAI_API_KEY=...
# model: {name: some-model, base_url: "http://127.0.0.1:11434/v1"}

fleet:
  hosts:                                 # This machine needs no entry.
    web-1:                               # That host's host_name.
      url:
        - https://web-1.example.com/status/mcp
        - https://web-1.example.com/logs/mcp
        - https://web-1.example.com/service/mcp
    db-1:
      command: [ssh, -T, -o, BatchMode=yes, ops@db-1, ops-assistant, mcp, status, logs, service]

# The hub hides the tools that these rules do not allow. Each host's own rules decide.
access:
  groups:
    sre: [alice, bob]
  rules:
    - {who: [sre], allow: [read]}
    - {who: [sre], allow: [restart, approve], hosts: ["web-*"], services: [api, "worker-*"]}
