# Hard cases, mostly around real programs and their own wording.
- name: pg-port
  needs: [pg_ctlcluster]
  others:
    old-pg:
      python: &listen |
        import socket, sys, time
        server = socket.create_server(("127.0.0.1", int(sys.argv[1])))
        time.sleep(999)
      arguments: "18432"
  before: &cluster |
    [ -d /srv/pg ] || { install -d -o nobody /srv/pg; ln -s /usr/lib/postgresql/*/bin /srv/pgbin
      setpriv --reuid=nobody /srv/pgbin/initdb -N --locale=C -D /srv/pg >/dev/null; }
  unit: "User=nobody\nExecStart=/srv/pgbin/postgres -D /srv/pg -p 18432 -h 127.0.0.1 -k /tmp"
  start: false
  after: await listens 18432; systemctl start pg-port
  expect: ["18432", old-pg]

- name: pg-typo
  needs: [pg_ctlcluster]
  before: *cluster
  files: {/etc/pg-typo.conf: "shared_bufers = 1GB\n"}
  unit: "User=nobody\nExecStart=/srv/pgbin/postgres -D /srv/pg --config-file=/etc/pg-typo.conf"
  expect: [pg-typo\.conf, shared_bufers]

- name: pg-mode
  needs: [pg_ctlcluster]
  before: *cluster
  unit: |
    User=nobody
    ExecStartPre=/bin/chmod 777 /srv/pg
    ExecStart=/srv/pgbin/postgres -D /srv/pg -k /tmp
  cleanup: chmod 700 /srv/pg
  expect: [/srv/pg, permissions, '^(?!.*unknown)']

- name: pg-root
  needs: [pg_ctlcluster]
  before: *cluster
  unit: ExecStart=/srv/pgbin/postgres -D /srv/pg
  expect: [execution of the PostgreSQL server, '^(?!.*unknown)']

- name: pg-client
  needs: [pg_ctlcluster]
  others: {postgresql-main: {sh: sleep 999, start: false}}
  before: *cluster
  unit: ExecStart=/srv/pgbin/psql -h 127.0.0.1 -p 5432 -c "select 1"
  expect: ["5432", postgresql-main]

- name: pg-healthy
  needs: [pg_ctlcluster]
  before: *cluster
  unit: "User=nobody\nExecStart=/srv/pgbin/postgres -D /srv/pg -p 18433 -h 127.0.0.1 -k /tmp"
  after: |
    await logged 'ready to accept'
    for query in 'select * from nope' 'select 1/0' 'selec'; do
      /srv/pgbin/psql -h /tmp -p 18433 -U nobody postgres -c "$query" 2>/dev/null || true
    done
  until: logged 'syntax error'

- name: nginx-cert
  needs: [nginx]
  files:
    /etc/nginx-cert.conf: |
      events {}
      http { access_log off; server { listen 18443 ssl;
        ssl_certificate /etc/ssl/shop/fullchain.pem; ssl_certificate_key /etc/ssl/shop/key.pem; } }
  unit: "ExecStartPre=/usr/sbin/nginx -e stderr -t -c /etc/nginx-cert.conf\nExecStart=/bin/sleep 999"
  expect: [/etc/ssl/shop/fullchain\.pem, missing]

- name: nginx-name
  needs: [nginx]
  files:
    /etc/nginx-name.conf: |
      events {}
      http { access_log off; server { location / { proxy_pass http://payments-v2:8080; } } }
  unit: ExecStart=/usr/sbin/nginx -e stderr -c /etc/nginx-name.conf -g 'daemon off;'
  expect: [payments-v2, resolve]

- name: nginx-502
  needs: [nginx, curl]
  others: {storefront: {python: *listen, arguments: "18041"}}
  files:
    /etc/nginx-502.conf: |
      error_log /var/log/nginx-502.log; events {}
      http { access_log off; server { listen 127.0.0.1:18040; location / { proxy_pass http://127.0.0.1:18041; } } }
  before: mkdir -p /var/lib/nginx
  unit: ExecStart=/usr/sbin/nginx -e stderr -c /etc/nginx-502.conf -g 'daemon off;'
  log_file: /var/log/nginx-502.log
  after: |
    await listens 18040; await listens 18041; kill -KILL $(show MainPID storefront); await failed storefront
    sleep 1 # Its log counts whole seconds, so errors in the second of its start look older than it.
    for _ in 1 2 3; do curl -so /dev/null http://127.0.0.1:18040/cart; done
  until: "true"
  expect: [storefront, SIGKILL]

- name: nginx-socket
  needs: [nginx, curl]
  others: {php-fpm: {sh: "echo 'ERROR: failed to open configuration file /etc/php/fpm.conf: No such file or directory (2)'; exit 78"}}
  files:
    /etc/nginx-socket.conf: |
      error_log stderr; events {}
      http { access_log off; server { listen 127.0.0.1:18042; location / { fastcgi_pass unix:/run/php/php-fpm.sock; } } }
  before: mkdir -p /var/lib/nginx
  unit: ExecStart=/usr/sbin/nginx -e stderr -c /etc/nginx-socket.conf -g 'daemon off;'
  health_url: http://127.0.0.1:18042/
  until: listens 18042 && failed php-fpm && curl -so /dev/null http://127.0.0.1:18042/
  expect: [php-fpm, /etc/php/fpm\.conf]

- name: go-yaml
  needs: [prometheus-alertmanager]
  files: {/etc/go-yaml.yml: "route:\n  receiver: a\n   group_by: [x]\n"}
  unit: ExecStart=/usr/bin/prometheus-alertmanager --config.file=/etc/go-yaml.yml --storage.path=/tmp/am --cluster.listen-address=
  expect: [/etc/go-yaml\.yml, line 3]

- name: go-flag
  needs: [prometheus-alertmanager]
  unit: ExecStart=/usr/bin/prometheus-alertmanager --web.listen=:9093
  expect: [web\.listen, '^(?!.*unknown cause)']

- name: go-storage
  needs: [prometheus-alertmanager]
  unit: "User=nobody\nExecStart=/usr/bin/prometheus-alertmanager --storage.path=/var/lib/go-storage/data --cluster.listen-address="
  expect: [/var/lib/go-storage, permission]

- name: java-heap
  needs: [javac]
  files: {/srv/java-heap/A.java: "class A { public static void main(String[] a) { var l = new java.util.ArrayList<byte[]>(); while (true) l.add(new byte[1 << 20]); } }"}
  sh: exec $(ls /usr/lib/jvm/*/bin/java | head -1) -Xmx48m /srv/java-heap/A.java
  expect: [memory]

- name: java-cause
  needs: [javac]
  files:
    /srv/java-cause/A.java: |
      class A { public static void main(String[] a) {
        try { new java.io.FileInputStream("/opt/billing/keystore.jks"); }
        catch (Exception e) { throw new IllegalStateException("Failed to start bean 'webServer'", e); } } }
  sh: exec $(ls /usr/lib/jvm/*/bin/java | head -1) /srv/java-cause/A.java
  expect: [/opt/billing/keystore\.jks]

- name: node-refused
  needs: [node]
  node: require("net").connect(6379, "127.0.0.1")
  unit: "Restart=always\nRestartSec=0"
  expect: ["127.0.0.1:6379", refused]

- name: node-file
  needs: [node]
  node: require("fs").readFileSync("config/production.json")
  unit: WorkingDirectory=/srv/node-file
  expect: [config/production\.json]

- name: node-bug
  needs: [node]
  node: "const config = {}; console.log(config.db.host)"
  expect: [TypeError, host]

- name: c-library
  needs: [gcc]
  before: |
    cd /tmp; echo 'int f(){return 0;}' >f.c; echo 'int f(); int main(){return f();}' >m.c
    gcc -shared -o libpay.so f.c; gcc m.c -o /srv/c-library -L. -lpay; rm libpay.so
  unit: ExecStart=/srv/c-library
  expect: [libpay\.so]

- name: c-perror
  needs: [gcc]
  others: {c-first: {python: *listen, arguments: "18044"}}
  before: |
    cd /tmp; echo '#include <stdio.h>
    #include <arpa/inet.h>
    int main(){struct sockaddr_in a={AF_INET,htons(18044)};
    if(bind(socket(AF_INET,SOCK_STREAM,0),(void*)&a,sizeof a)){perror("bind");return 1;}}' >b.c; gcc b.c -o /srv/c-perror
  unit: ExecStart=/srv/c-perror
  start: false
  after: await listens 18044; systemctl start c-perror
  expect: ["18044", c-first]

- name: json-logs
  sh: |
    echo '{"level":30,"time":1700000000,"msg":"server starting"}'
    echo '{"level":60,"time":1700000001,"err":{"errno":-13,"code":"EACCES","syscall":"open","path":"/var/lib/json-logs/state.json"},"msg":"boot failed"}'
    exit 1
  expect: [/var/lib/json-logs/state\.json, permission]

- name: redis-style
  tmpfs: size=1m
  before: head -c 1M /dev/zero >/mnt/redis-style/appendonly.aof
  sh: |
    while :; do
      echo "812:M 02 Jan 2027 03:00:01.101 * Background saving started by pid 9"
      echo "9:C 02 Jan 2027 03:00:01.102 # Write error saving DB on disk: No space left on device"
      echo "812:M 02 Jan 2027 03:00:01.203 # Background saving error"; sleep 0.2
    done
  until: logged 'No space' 2
  expect: [appendonly\.aof]

- name: chinese
  python: |
    try:
        open("/data/订单/配置.yaml")
    except OSError as error:
        raise SystemExit(f"启动失败：无法读取配置文件 {error.filename}（errno {error.errno}）")
  question: chinese 为什么挂了？
  expect: [/data/订单/配置\.yaml, missing]

- name: info-level-death
  sh: |
    echo "INFO could not write /var/lib/info-level-death/x: Read-only file system"; echo "INFO exiting"; exit 1
  expect: [read-only]

- name: bad-number
  files: {/etc/bad-number.env: "WORKERS=four\n"}
  python: |
    import os
    workers = int(os.environ["WORKERS"])
  unit: EnvironmentFile=/etc/bad-number.env
  expect: [four, '^(?!.*unknown)']

- name: stale-pid
  files: {/var/lib/stale-pid/app.pid: "99999\n"}
  sh: |
    echo "Pid file /var/lib/stale-pid/app.pid found, refusing to start" >&2; exit 1
  expect: [app\.pid, '^(?!.*unknown)']

- name: flocked
  others: {backup-job: {unit: ExecStart=/usr/bin/flock /run/ledger.lock sleep 999}}
  python: |
    import fcntl
    fcntl.flock(open("/run/ledger.lock"), fcntl.LOCK_EX | fcntl.LOCK_NB)
  start: false
  after: held() { ! flock -n /run/ledger.lock true; }; await held; systemctl start flocked
  expect: [ledger\.lock, backup-job]

- name: crlf-script
  before: printf '#!/bin/sh\r\nsleep 999\r\n' >/srv/crlf.sh; chmod +x /srv/crlf.sh
  unit: ExecStart=/srv/crlf.sh
  expect: [/srv/crlf\.sh, CRLF]

- name: noexec-volume
  tmpfs: size=1m,noexec
  before: cp /bin/sleep /mnt/noexec-volume/app
  unit: ExecStart=/mnt/noexec-volume/app 999
  expect: [/mnt/noexec-volume/app, mounted noexec]

- name: few-threads
  python: |
    import threading, time
    for _ in range(50):
        threading.Thread(target=time.sleep, args=(9,), daemon=True).start()
  before: chmod o+x /root
  unit: "User=daemon\nLimitNPROC=5"
  expect: [thread, LimitNPROC]

- name: seccomp
  python: import socket; socket.socket()
  unit: "SystemCallFilter=~@network-io\nLimitCORE=0"
  expect: [SystemCallFilter]

- name: no-network
  others: {db-outside: {python: *listen, arguments: "18045"}}
  python: import socket; socket.create_connection(("127.0.0.1", 18045))
  unit: PrivateNetwork=yes
  start: false
  after: await listens 18045; systemctl start no-network
  expect: [PrivateNetwork]

- name: no-pid-file
  sh: (sleep 0.2 &) ; exit 0
  unit: "Type=forking\nPIDFile=/run/no-pid-file.pid\nTimeoutStartSec=2"
  expect: [/run/no-pid-file\.pid]

- name: needs-mount
  files: {/etc/systemd/system/data.mount: "[Mount]\nWhat=/dev/null\nWhere=/data\nType=ext4\n"}
  sh: sleep 999
  unit: "[Unit]\nRequiresMountsFor=/data"
  until: logged 'Dependency failed'
  cleanup: rm /etc/systemd/system/data.mount
  expect: [data\.mount, '^(?!.*unknown)']

- name: needs-ghost
  sh: sleep 999
  unit: "[Unit]\nRequires=rabbitmq-server.service"
  until: "true"
  expect: [rabbitmq-server, not.found|does not exist|not installed]

- name: waits-forever
  others: {migrations: {sh: sleep 999, unit: Type=oneshot}}
  sh: sleep 999
  unit: "[Unit]\nAfter=migrations.service"
  until: "true"
  expect: [migrations]

- name: displaced
  others: {rival: {sh: sleep 999, unit: "[Unit]\nConflicts=displaced.service", start: false}}
  sh: echo ready; exec sleep 999
  after: await logged ready; systemctl start rival
  until: logged Stopped
  expect: [rival]

- name: deadlock
  python: |
    import http.server, threading
    lock = threading.Lock(); lock.acquire()
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            lock.acquire()
    print("ERROR could not load /etc/deadlock/theme.css: No such file or directory")
    print("serving")
    http.server.ThreadingHTTPServer(("127.0.0.1", 18046), Handler).serve_forever()
  health_url: http://127.0.0.1:18046/
  until: listens 18046
  expect: [hung]
  restart_helps: true

- name: waits-on-frozen
  others: {pricing: {python: *listen, arguments: "18047"}}
  python: |
    import time, urllib.request
    while True:
        try:
            urllib.request.urlopen("http://127.0.0.1:18047/price", timeout=0.1)
        except OSError as error:
            print(f"request to http://127.0.0.1:18047/price failed: {error}")
            time.sleep(0.05)
  after: await listens 18047; kill -STOP $(show MainPID pricing)
  until: logged 'timed out' 3
  expect: [pricing, SIGSTOP]

- name: close-wait
  python: |
    import socket, time
    server, kept = socket.create_server(("127.0.0.1", 18048)), []
    try:
        while True:
            with socket.create_connection(("127.0.0.1", 18048)):
                kept.append(server.accept())
    except OSError:
        print("ready")
    time.sleep(999)
  unit: LimitNOFILE=128
  until: logged ready
  expect: [CLOSE_WAIT, "128"]
  restart_helps: true

- name: sick-503
  python: |
    import http.server
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            print("health check: sqlite3.OperationalError: unable to open database file /var/lib/sick/app.db")
            self.send_response(503); self.end_headers()
    http.server.HTTPServer(("127.0.0.1", 18049), Handler).serve_forever()
  health_url: http://127.0.0.1:18049/
  after: await listens 18049; python -c 'import http.client as h; c = h.HTTPConnection("127.0.0.1", 18049); c.request("GET", "/"); c.getresponse()'
  until: logged 503
  expect: [/var/lib/sick/app\.db]

- name: port-freed
  others: {passing-by: {python: *listen, arguments: "18050"}}
  python: *listen
  arguments: "18050"
  start: false
  after: await listens 18050; systemctl start port-freed; await failed; systemctl stop passing-by
  expect: ["18050", free]
  restart_helps: true

- name: silent-writer
  tmpfs: size=1m
  before: head -c 1M /dev/zero >/mnt/silent-writer/old-export.sql
  sh: echo data 2>/dev/null >state || exit 1
  unit: WorkingDirectory=/mnt/silent-writer
  expect: [/mnt/silent-writer, full]

- name: ssh-scans
  sh: |
    for n in 1 2 3 4 5 6; do
      echo "Failed password for invalid user admin from 203.0.113.$n port 4000$n ssh2"
      echo "error: kex_exchange_identification: read: Connection reset by peer"
    done; exec sleep 999
  until: logged kex_exchange 6

- name: settled
  sh: |
    echo x >>/tmp/settled; [ $(wc -l </tmp/settled) -gt 2 ] && exec sleep 999
    echo "FATAL dial tcp 127.0.0.1:5432: connect: connection refused"; exit 1
  unit: "Restart=always\nRestartSec=0"
  after: sleep 2
  until: '[ "$(show NRestarts)" = 2 ]'

- name: error-tracker
  sh: |
    for n in 1 2 3 4 5; do echo "stored error report $n in error-tracker.db"; done
    for n in 1 2 3; do echo "metrics: requests=12$n errors=0 error_rate=0.0"; done
    for n in 1 2 3 4 5 6; do echo "purged $n expired sessions"; done; exec sleep 999
  until: logged purged 6

- name: one-blip
  python: |
    import socket, time, traceback
    try:
        socket.create_connection(("127.0.0.1", 18051))
    except OSError:
        traceback.print_exc()
    for number in range(3):
        print(f"processed job {number}")
    time.sleep(999)
  until: logged 'job 2'
