# Hard cases: other programs' habits, and awkward timing.
- name: t-spring
  sh: |
    echo "2027-01-02 03:00:01.001  INFO 811 --- [main] c.e.App : Starting App v3"
    echo "2027-01-02 03:00:02.002 ERROR 811 --- [main] o.s.boot.SpringApplication : Application run failed"
    echo "org.springframework.beans.factory.BeanCreationException: Error creating bean with name 'dataSource'"
    for n in $(seq 70); do printf '\tat org.springframework.beans.Factory.make(Factory.java:%d)\n' $n; done
    echo "Caused by: java.net.UnknownHostException: orders-db.internal"
    for n in $(seq 50); do printf '\tat java.base/sun.nio.ch.Net.connect(Net.java:%d)\n' $n; done
    echo "2027-01-02 03:00:02.100  INFO 811 --- [main] o.a.c.StandardService : Stopping service [Tomcat]"; exit 1
  expect: [orders-db\.internal, resolve]

- name: t-go-panic
  sh: |
    echo "panic: open /etc/t-go/templates/index.html: no such file or directory"; echo
    for n in $(seq 40); do echo "goroutine $n [running]:"; echo "main.(*Server).load(0xc0000$n, {0x1, 0x2})"; printf '\t/src/main.go:80 +0x1d\n'; done; exit 2
  expect: [/etc/t-go/templates/index\.html]

- name: t-rust
  sh: |
    echo "thread 'main' panicked at src/main.rs:14:51:"
    echo 'called `Result::unwrap()` on an `Err` value: Os { code: 13, kind: PermissionDenied, message: "Permission denied" }'
    echo 'note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace'; exit 101
  expect: [permission]

- name: t-anyhow
  sh: |
    printf 'Error: could not start the indexer\n\nCaused by:\n    0: opening /var/lib/t-anyhow/segments\n    1: Read-only file system (os error 30)\n'; exit 1
  expect: [read-only, /var/lib/t-anyhow/segments]

- name: t-gunicorn
  others:
    t-legacy:
      python: &listen |
        import socket, sys, time
        server = socket.create_server(("0.0.0.0", int(sys.argv[1])))
        time.sleep(999)
      arguments: "18060"
  sh: |
    echo "[2027-01-02 03:00:01 +0000] [7] [INFO] Starting gunicorn 23.0.0"
    for _ in 1 2; do echo "[2027-01-02 03:00:01 +0000] [7] [ERROR] Connection in use: ('0.0.0.0', 18060)"
    echo "[2027-01-02 03:00:01 +0000] [7] [ERROR] Retrying in 1 second."; done
    echo "[2027-01-02 03:00:06 +0000] [7] [ERROR] Can't connect to ('0.0.0.0', 18060)"; exit 1
  until: failed && listens 18060
  expect: ["18060", t-legacy]

- name: t-asyncio
  others: {t-holder: {python: *listen, arguments: "18061"}}
  python: |
    import asyncio
    asyncio.run(asyncio.start_server(print, "127.0.0.1", 18061))
  start: false
  after: await listens 18061; systemctl start t-asyncio
  expect: ["18061", t-holder]

- name: t-stray
  files: {/srv/debug_server.py: "import socket, time\ns = socket.create_server(('127.0.0.1', 18062))\ntime.sleep(20)\n"}
  before: (exec >/dev/null 2>&1; python /srv/debug_server.py &); await listens 18062
  perl: |
    use IO::Socket::INET;
    IO::Socket::INET->new(LocalAddr => "127.0.0.1", LocalPort => 18062, Listen => 5) or die "listen: $!";
  cleanup: pid=$(ss -Hltnp 'sport = 18062' | grep -oP 'pid=\K\d+'); kill $pid
  expect: ["18062", debug_server\.py]

- name: t-udp
  others:
    t-syslog:
      python: |
        import socket, time
        s = socket.socket(type=socket.SOCK_DGRAM); s.bind(("0.0.0.0", 18063)); print("ready"); time.sleep(999)
  python: |
    import socket
    PORT = 18063
    socket.socket(type=socket.SOCK_DGRAM).bind(("0.0.0.0", PORT))
  start: false
  after: await logged ready 1 t-syslog; systemctl start t-udp
  expect: ["18063", t-syslog]

- name: t-unix-socket
  before: touch /run/t-unix.sock
  python: import socket; socket.socket(socket.AF_UNIX).bind("/run/t-unix.sock")
  expect: [/run/t-unix\.sock]

- name: t-ini
  files: {/etc/t-ini/settings.ini: "port = 80\n"}
  python: import configparser; configparser.ConfigParser().read("/etc/t-ini/settings.ini")
  expect: [/etc/t-ini/settings\.ini]

- name: t-toml
  files: {/etc/t-toml/app.toml: "workers = = 4\n"}
  python: |
    import tomllib
    CONFIG = "/etc/t-toml/app.toml"
    def load():
        with open(CONFIG, "rb") as file:
            return tomllib.load(file)
    load()
  unit: "Restart=on-failure\nRestartSec=0"
  expect: [/etc/t-toml/app\.toml]

- name: t-key
  files: {/etc/t-key.json: "{}"}
  python: |
    import json, sys
    config = json.load(open(sys.argv[1]))
    print(config["listen_port"])
  arguments: /etc/t-key.json
  expect: [listen_port, '^(?!.*bug in its code)']

- name: t-syntax
  python: "def broken(:\n"
  expect: [SyntaxError, /srv/t-syntax/main]

- name: t-no-script
  unit: ExecStart=/usr/bin/perl /opt/t/current/app.pl
  expect: [/opt/t/current/app\.pl, missing]

- name: t-sh-script
  unit: ExecStart=/bin/sh /opt/t/start.sh
  expect: [/opt/t/start\.sh, missing]

- name: t-sh-denied
  files: {/srv/tool: "#!/bin/sh\n"}
  sh: exec /srv/tool
  expect: [/srv/tool, permission]

- name: t-dir-denied
  before: install -d -m 700 /var/log/t-dir-denied; chmod o+x /root
  python: import logging; logging.basicConfig(filename="/var/log/t-dir-denied/app.log")
  unit: User=nobody
  expect: [/var/log/t-dir-denied, nobody]

- name: t-chdir
  before: install -d -m 700 /srv/private
  sh: sleep 999
  unit: "User=nobody\nWorkingDirectory=/srv/private"
  expect: [/srv/private, permission]

- name: t-victim
  tmpfs: size=4m
  others:
    t-rotator:
      sh: |
        exec 3>/mnt/t-victim/access.log.1; head -c 5M /dev/zero >&3 2>/dev/null; rm /mnt/t-victim/access.log.1
        echo ready; exec sleep 999
  python: |
    import sqlite3
    sqlite3.connect("/mnt/t-victim/app.db").execute("create table a(b)")
  start: false
  after: await logged ready 1 t-rotator; systemctl start t-victim
  expect: [deleted, t-rotator]
  restart_helps: true

- name: t-out-file
  python: import redis_client
  unit: "StandardOutput=append:/var/log/t-out-file.log\nStandardError=inherit"
  log_file: /var/log/t-out-file.log
  expect: [redis_client]

- name: t-waiting-restart
  python: open("/etc/t-waiting/token")
  unit: "Restart=always\nRestartSec=60"
  until: '[ "$(show SubState)" = auto-restart ]'
  expect: [/etc/t-waiting/token]

- name: t-loop-seen-by-host
  sh: 'echo "cannot open /etc/t-loop.key: Permission denied"; sleep 1; exit 1'
  unit: "Restart=always\nRestartSec=0\n[Unit]\nStartLimitIntervalSec=0"
  until: logged cannot 3
  question: is anything wrong with this host?
  expect: [/etc/t-loop\.key]

- name: t-exec-type
  unit: "Type=exec\nExecStart=/usr/local/bin/t-agent --daemon\nRestart=always\nRestartSec=0"
  expect: [/usr/local/bin/t-agent]

- name: t-pre-missing
  sh: sleep 999
  unit: ExecStartPre=/opt/t/migrate up
  expect: [/opt/t/migrate, missing]

- name: t-post
  sh: sleep 999
  unit: ExecStartPost=/bin/sh -c 'echo "registration rejected by consul"; exit 2'
  expect: [ExecStartPost]

- name: t-assert
  sh: sleep 999
  unit: "[Unit]\nAssertPathIsMountPoint=/srv/t-data"
  until: logged Assertion
  expect: [/srv/t-data]

- name: t-bound
  others: {t-queue: {sh: echo ready; exec sleep 999}}
  sh: echo ready; exec sleep 999
  unit: "[Unit]\nBindsTo=t-queue.service\nAfter=t-queue.service"
  after: await logged ready; kill -SEGV $(show MainPID t-queue)
  until: logged Stopped
  expect: [t-queue, SIGSEGV]

- name: t-masked-need
  before: ln -s /dev/null /etc/systemd/system/t-broker.service
  sh: sleep 999
  unit: "[Unit]\nRequires=t-broker.service"
  until: "true"
  expect: [t-broker, masked]

- name: t-terminated
  sh: echo ready; exec sleep 999
  after: await logged ready; sleep 5.2; kill $(show MainPID)
  until: logged Deactivated
  expect: [stopped]
  restart_helps: true

- name: t-retrying-start
  python: |
    import socket, time
    while True:
        try:
            socket.create_connection(("127.0.0.1", 18064))
        except OSError as error:
            print(f"INFO waiting for database at 127.0.0.1:18064 ({error})"); time.sleep(0.1)
  unit: Type=notify
  until: logged waiting 4
  expect: ["18064"]

- name: t-bare-refused
  others: {t-cache: {python: *listen, arguments: "18065"}}
  python: |
    import os, time, urllib.request
    while True:
        try:
            urllib.request.urlopen(os.environ["CACHE_URL"], timeout=5)
        except OSError as error:
            print("ERROR request failed:", error)
        time.sleep(0.1)
  unit: Environment=CACHE_URL=http://127.0.0.1:18065/
  start: false
  after: await listens 18065; kill -KILL $(show MainPID t-cache); await failed t-cache; systemctl start t-bare-refused
  until: logged refused 3
  expect: [t-cache]

- name: t-child-frozen
  sh: sleep 999 & echo "worker $!"; kill -STOP $!; wait
  until: logged worker
  expect: [SIGSTOP]
  restart_helps: true

- name: t-spin-hang
  python: |
    import socket
    server = socket.create_server(("127.0.0.1", 18066))
    while True: pass
  health_url: http://127.0.0.1:18066/
  until: listens 18066
  expect: [hung]
  restart_helps: true

- name: t-accept-emfile
  python: |
    import http.server, os
    server = http.server.HTTPServer(("127.0.0.1", 18067), http.server.SimpleHTTPRequestHandler)
    try:
        while True:
            os.pipe()
    except OSError:
        import time; print("ready"); time.sleep(999)
  unit: LimitNOFILE=32
  health_url: http://127.0.0.1:18067/
  until: logged ready
  expect: [descriptors, "32"]
  restart_helps: true

- name: t-client-cert
  sh: |
    for _ in 1 2 3; do echo "ERROR sync failed: HTTPSConnectionPool(host='billing.corp', port=443): Max retries exceeded with url: /v1 (Caused by SSLError(SSLCertVerificationError(1, '[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: certificate has expired (_ssl.c:1006)')))"; done; exec sleep 999
  until: logged sync 3
  expect: [billing\.corp, expired]

- name: t-own-status
  sh: echo "FATAL schema version 41 is newer than this build supports (39)"; exit 217
  expect: [schema version 41, '^(?!.*user)']

- name: t-sv-chdir
  manager: supervisor
  sh: sleep 999
  unit: "directory=/srv/gone\nstartretries=0"
  until: &fatal ctl status $NAME | grep -q FATAL
  expect: [/srv/gone]

- name: t-sv-loop
  manager: supervisor
  python: |
    import time
    print("worker starting"); time.sleep(0.4)
    open("/var/spool/t-sv/jobs.db")
  unit: "startsecs=0\nautorestart=true"
  until: '[ $(grep -c starting /var/log/t-sv-loop.log) -ge 3 ]'
  expect: [/var/spool/t-sv/jobs\.db]

- name: t-sv-stopped
  manager: supervisor
  files: {/var/log/t-sv-stopped.log: "ERROR Connection refused\n"}
  sh: sleep 999
  unit: autostart=false
  until: "true"
  expect: [stopped]
  restart_helps: true

- name: t-graceful
  sh: |
    echo "WARNING: Memory overcommit must be enabled! Without it, a background save may fail under low memory"
    echo "Warning: Could not create server TCP listening socket ::1:6379: bind: Cannot assign requested address"
    echo "Ready to accept connections tcp"; exec sleep 999
  until: logged Ready

- name: t-busy-log
  sh: |
    for n in $(seq 20); do echo "INFO request $n ok"; done; echo "ERROR request 21 failed: upstream timed out"
    for n in $(seq 22 30); do echo "INFO request $n ok"; done; exec sleep 999
  until: logged 'request 30'

- name: t-disk-freed
  tmpfs: size=4m
  sh: 'for _ in 1 2 3; do echo "ERROR write /mnt/t-disk-freed/a: No space left on device"; done; exec sleep 999'
  until: logged space 3

- name: t-old-file-errors
  files: {/var/log/t-old.log: "2026-03-01T10:00:00Z FATAL bind 0.0.0.0:80: Address already in use\n2026-03-01T10:00:01Z FATAL cannot open /a/b: Permission denied\n2026-03-01T10:00:02Z FATAL cannot open /a/b: Permission denied\n"}
  sh: sleep 999
  log_file: /var/log/t-old.log
  until: '[ "$(show SubState)" = running ]'

- name: t-many-files
  python: |
    import time
    files = [open("/etc/passwd") for _ in range(300)]
    print("ready"); time.sleep(999)
  until: logged ready

- name: t-one-shot-daemon
  sh: echo "firewall rules loaded, 0 failed"
  unit: "Type=oneshot\nRemainAfterExit=yes"
  until: logged Finished
