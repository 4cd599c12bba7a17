# Programs that start and do not stay up.
- name: second-web
  others:
    first-web:
      python: &listen |
        import socket, sys, time
        server = socket.create_server(("127.0.0.1", int(sys.argv[1])))
        time.sleep(999)
      arguments: "18010"
  python: |
    import http.server, os
    http.server.HTTPServer(("127.0.0.1", int(os.environ["PORT"])), None)
  unit: |
    Environment=PORT=18010
    ExecStartPre=/bin/sh -c 'until ss -ltn | grep -q 18010; do sleep 0.05; done'
  question: why is second-web failing?
  expect: ["18010", first-web]

- name: node-port
  needs: [node]
  others: {squatter: {python: *listen, arguments: "18011"}}
  node: require("net").createServer().listen(18011, "127.0.0.1")
  start: false
  after: await listens 18011; systemctl start node-port
  expect: ["18011", squatter]

- name: low-port
  python: |
    import socket
    socket.socket().bind(("127.0.0.1", 443))
  unit: User=nobody
  before: chmod o+x /root
  expect: [privileged port 443]

- name: writer
  tmpfs: size=4m
  before: head -c 4M /dev/zero >/mnt/writer/export.csv
  python: |
    with open("/mnt/writer/state", "w") as file:
        file.write("x" * 9000)
  expect: [/mnt/writer, export\.csv]

- name: spooler
  tmpfs: size=4m,nr_inodes=100
  perl: |
    mkdir "/mnt/spooler/queue";
    open(my $f, ">", "/mnt/spooler/queue/$_") or die "cannot create /mnt/spooler/queue/$_: $!" for 1..200;
  expect: [inodes, /mnt/spooler/queue]

- name: ro-volume
  tmpfs: size=1m,ro
  sh: echo 1 >/mnt/ro-volume/counter
  expect: [read-only, /mnt/ro-volume]

- name: sandboxed
  sh: touch /var/lib/sandboxed.db
  unit: ProtectSystem=strict
  expect: [ProtectSystem, /var/lib/sandboxed\.db]

- name: secret-reader
  files: {/etc/secret-reader/key.pem: secret}
  before: chmod 600 /etc/secret-reader/key.pem
  perl: 'open(my $f, "<", "/etc/secret-reader/key.pem") or die "Cannot open /etc/secret-reader/key.pem: $!";'
  unit: User=nobody
  expect: [permission, key\.pem, nobody, root]

- name: json-config
  files: {/etc/json-config.json: '{"port": 80,}'}
  python: |
    import json, sys
    print("starting")
    json.load(open(sys.argv[1]))
  arguments: /etc/json-config.json
  unit: "Restart=on-failure\nRestartSec=0"
  expect: [/etc/json-config\.json, invalid]

- name: nginx-typo
  needs: [nginx]
  files: {/etc/typo.conf: "events {}\nhttp { servr_name x; }\n"}
  unit: ExecStart=/usr/sbin/nginx -e stderr -c /etc/typo.conf -g 'daemon off;'
  expect: [typo\.conf, servr_name]

- name: no-variable
  python: import os; os.environ["DATABASE_URL"]
  expect: [DATABASE_URL, missing]

- name: no-module
  python: import flask_limiter
  expect: [flask_limiter]

- name: no-command
  sh: exec gunicorn app:app
  expect: [gunicorn, not found]

- name: chatty
  python: |
    print("WARNING optional file /etc/chatty/extra.ini: No such file or directory")
    for number in range(200):
        print(f"INFO loaded plugin {number}")
    open("/var/lib/chatty/index.bin")
  expect: [/var/lib/chatty/index\.bin]

- name: file-logger
  sh: |
    echo "$(date -u +%FT%TZ) FATAL cannot open /data/ledger.db: Permission denied" >>/var/log/file-logger.log
    exit 1
  log_file: /var/log/file-logger.log
  expect: [/data/ledger\.db, permission]

- name: no-dns
  python: |
    import socket
    socket.create_connection(("db.shop.invalid", 5432))
  expect: [DNS, db\.shop\.invalid]

- name: hungry
  python: data = bytearray(2**31)
  unit: LimitAS=500M
  expect: [out of memory, LimitAS]

- name: oom-victim
  fixture: true
  others: {kernel: {log_file: /var/log/kern.log}}
  sh: echo ready; exec sleep 999
  after: |
    await logged ready
    echo "$(date -u +%FT%TZ) ERROR Memory cgroup out of memory: Killed process $(show MainPID) (sleep)" >/var/log/kern.log
    kill -KILL $(show MainPID)
  cleanup: ": >/var/log/kern.log"
  expect: [out of memory]
  restart_helps: true

- name: shot
  sh: echo ready; exec sleep 999
  after: await logged ready; kill -KILL $(show MainPID)
  expect: [SIGKILL]
  restart_helps: true

- name: segfault
  python: import ctypes; ctypes.string_at(0)
  unit: LimitCORE=0
  expect: [SIGSEGV]

- name: watchdog
  sh: sleep 999
  unit: "WatchdogSec=0.5\nLimitCORE=0"
  question: /why watchdog
  expect: [WatchdogSec]
  restart_helps: true

- name: slow-loop
  python: |
    import time
    print("started")
    time.sleep(0.7)
    print(1 / 0)
  unit: "Restart=always\nRestartSec=0\n[Unit]\nStartLimitIntervalSec=0"
  until: logged started 3
  expect: [keeps crashing, ZeroDivisionError]

- name: mystery
  sh: |
    echo "WARN cannot read /etc/mystery/motd: No such file or directory"
    echo "FATAL flux capacitor misaligned"; exit 7
  expect: [unknown, flux capacitor]
