# Everyday faults of applications in several languages.
- name: invoicer
  node: require('/srv/invoicer/node_modules/pdfkit')
  needs: [node]
  expect: [pdfkit, 'missing|not installed|not found|cannot find|does not exist']
- name: storefront
  node: |
    require('net').createServer().on('error', e => {
      console.error(JSON.stringify({level: 50, msg: 'server could not start', err: {code: e.code, port: e.port}}));
      process.exit(1)}).listen(7401, '127.0.0.1')
  needs: [node]
  others:
    storefront-old:
      python: |
        import socket, time
        s = socket.create_server(("127.0.0.1", 7401)); time.sleep(999)
  start: false
  after: await listens 7401; systemctl start storefront
  expect: ['7401', storefront-old]
- name: cartsvc
  node: |
    require('net').connect(7402, '127.0.0.1').on('error', e => {
      console.error('[ioredis] Unhandled error event:', e.stack); process.exit(1)})
  needs: [node]
  expect: ['7402', 'refus|listen']
- name: flagsvc
  files: {/etc/flagsvc/flags.json: '{"beta": true,}'}
  node: require('/etc/flagsvc/flags.json')
  needs: [node]
  expect: [/etc/flagsvc/flags.json, 'config|syntax|invalid|pars']
- name: payouts
  sh: ': "${STRIPE_SECRET_NAME:?}"'
  expect: [STRIPE_SECRET_NAME, 'variable|setting|environment']
- name: nightly-dump
  sh: |
    set -e
    echo "dumping shop"
    mydumper --database shop
  expect: [mydumper, 'missing|not installed|not found|does not exist']
- name: rrd-poller
  perl: |
    use Net::SNMP::Poller;
  expect: ['Net(::|/)SNMP', 'missing|not installed|not found|cannot find']
- name: mailq-runner
  before: mkdir -p /var/spool/mailq-runner; chmod 700 /var/spool/mailq-runner
  unit: User=nobody
  perl: |
    opendir(my $d, "/var/spool/mailq-runner") or die "queue scan of /var/spool/mailq-runner aborted ($!)";
  expect: [/var/spool/mailq-runner, nobody]
- name: ledger-db
  files: {/var/lib/ledger-db/main.db: "this was once a database, before the copy was cut short"}
  python: |
    import sqlite3, sys
    path = "/var/lib/ledger-db/main.db"
    print("opening", path, flush=True)
    sqlite3.connect(path).execute("select * from sqlite_master")
  expect: ['corrupt|damaged', /var/lib/ledger-db/main.db]
- name: crm-web
  python: |
    import sys
    print("booting worker 1", flush=True)
    sys.exit("django.db.utils.OperationalError: (1045, \"Access denied for user 'crm_rw'@'10.2.0.7' (using password: YES)\")")
  expect: [crm_rw, 'credential|password|authenticat|log ?in']
- name: orders-api
  sh: |
    echo 'level=info msg="connecting to database"'
    echo 'level=fatal msg="startup check" error="pq: column o.gift_note does not exist"'
    echo 'level=info msg="shutdown complete"'; exit 1
  expect: [gift_note, 'schema|migration']
- name: reports-api
  sh: |
    echo 'HikariPool-1 - Exception during pool initialization.'
    echo 'org.postgresql.util.PSQLException: FATAL: remaining connection slots are reserved for non-replication superuser connections'
    printf '\tat org.postgresql.Driver.connect(Driver.java:297)\n'; exit 1
  expect: ['connection limit|too many connections|out of connections|no (free|more) connections|limit.*connections']
- name: webhook-out
  sh: |
    echo 'Post "https://hooks.partner.example/v2": tls: failed to verify certificate: x509: certificate signed by unknown authority'; exit 1
  expect: [hooks.partner.example, 'trust|verif']
- name: geo-sync
  sh: |
    echo 'syncing tiles'; echo 'ssh: Could not resolve hostname tiles-01.corp.example: Name or service not known' >&2
    echo 'rsync error: unexplained error (code 255) at io.c(231) [Receiver=3.2.7]' >&2; exit 255
  expect: [tiles-01.corp.example, 'resolve|DNS']
- name: tuner
  python: |
    import argparse
    parser = argparse.ArgumentParser(prog="tuner"); parser.add_argument("--workers"); parser.parse_args()
  arguments: --threads 4
  expect: [--threads, 'option|argument|command line']
- name: edge-proxy
  files: {/etc/edge-proxy/proxy.cfg: "frontend www\n  bnid :80\n"}
  sh: |
    echo "[NOTICE]   (1) : haproxy version is 2.6.12"
    echo "[ALERT]    (1) : config : parsing [/etc/edge-proxy/proxy.cfg:2] : unknown keyword 'bnid' in 'frontend' section"
    echo "[ALERT]    (1) : config : Fatal errors found in configuration."; exit 1
  expect: [/etc/edge-proxy/proxy.cfg, bnid]
- name: search-node
  sh: |
    echo "[INFO ][o.e.n.Node] initialized"
    echo "bootstrap check failure [1] of [1]: max virtual memory areas vm.max_map_count [65530] is too low, increase to at least [262144]"
    echo "ERROR: Elasticsearch did not exit normally - check the logs at /var/log/search-node/es.log"
    echo "[INFO ][o.e.n.Node] stopped"; exit 78
  expect: [vm.max_map_count]
- name: pricing
  sh: |
    echo 'Error: LinkageError occurred while loading main class com.shop.Pricing'
    printf '\tjava.lang.UnsupportedClassVersionError: com/shop/Pricing has been compiled by a more recent version of the Java Runtime (class file version 65.0), this version of the Java Runtime only recognizes class file versions up to 61.0\n'; exit 1
  expect: ['version', 'com.shop.Pricing has been compiled']
- name: cad-server
  sh: |
    echo "cad-server 9.1 starting, 0 errors in self test"; echo "Licence in /etc/cad-server/site.lic ran out on 2026-12-31"; echo "Bye."; exit 3
  expect: [/etc/cad-server/site.lic, 'ran out|expired']
- name: archiver
  sh: |
    echo "checking target"; mountpoint -q /mnt/vault || { echo "refusing to run: /mnt/vault is not mounted"; exit 1; }
  expect: [/mnt/vault, mount]
- name: bastion-tunnel
  files: {/etc/bastion-tunnel/id_ed25519: placeholder}
  sh: |
    echo "@         WARNING: UNPROTECTED PRIVATE KEY FILE!          @"
    echo "Permissions 0644 for '/etc/bastion-tunnel/id_ed25519' are too open."
    echo "This private key will be ignored."
    echo "deploy@bastion.example: Permission denied (publickey)."; exit 255
  expect: [/etc/bastion-tunnel/id_ed25519, 'too open|0644']
- name: thumbs
  unit: "MemoryMax=40M\nMemorySwapMax=0\nLimitAS=120M"
  perl: |
    my $n = 900_000_000; my $image = "x" x $n;
  expect: [memory]
- name: wiki
  log_file: /var/log/wiki/app.log
  before: mkdir -p /var/log/wiki; chmod 777 /var/log/wiki
  python: |
    import logging, sys
    logging.basicConfig(filename="/var/log/wiki/app.log", level="INFO", format="%(asctime)s %(levelname)s %(message)s")
    logging.info("loading templates")
    try: open("/srv/wiki/templates/base.html")
    except OSError: logging.exception("cannot render"); sys.exit(1)
  expect: [/srv/wiki/templates, 'missing|not exist']
- name: fax-gateway
  log_file: /var/log/fax-gateway/fax.log
  before: mkdir -p /var/log/fax-gateway; chmod 777 /var/log/fax-gateway
  perl: |
    use IO::Socket::UNIX;
    open my $log, ">>", "/var/log/fax-gateway/fax.log";
    IO::Socket::UNIX->new(Peer => "/run/modemd/ctl.sock") or print $log localtime() . " giving up on /run/modemd/ctl.sock - $!\n";
    exit 2;
  expect: [/run/modemd/ctl.sock, 'missing|not exist|listen']
- name: billing-batch
  log_file: /var/log/billing-batch/run.log
  before: mkdir -p /var/log/billing-batch; chmod 777 /var/log/billing-batch
  sh: |
    exec >>/var/log/billing-batch/run.log
    echo "$(date '+%F %T') uploading statements"
    echo "$(date '+%F %T') An error occurred (ExpiredToken) when calling the PutObject operation on s3://statements: The provided token has expired."; exit 1
  expect: ['credential|authenticat|log ?in', token]
- name: slow-boot
  python: |
    import time, tomllib
    print("warming caches", flush=True); time.sleep(6)
    raise ValueError("pool_size must be a positive integer, got 'ten'")
  expect: [pool_size]
- name: matcher
  python: |
    import os, time
    print("listening for orders", flush=True)
    while not os.path.exists("/run/matcher.order"): time.sleep(.1)
    print("matched order 1", flush=True)
    print("matched order 2", flush=True)
    [][3]
  after: await logged listening; sleep 6; touch /run/matcher.order
  expect: [IndexError]
  restart_helps: true
- name: recorder
  tmpfs: size=2m
  sh: |
    dd if=/dev/zero of=/mnt/recorder/cam1.raw bs=64k 2>/dev/null
    echo "segment write failed, stopping"; exit 1
  question: what is wrong with this host?
  cleanup: rm -f /mnt/recorder/cam1.raw
  expect: [/mnt/recorder, 'full|space']
- name: sessions-store
  tmpfs: size=4m,nr_inodes=40
  sh: |
    set -e; for i in $(seq 99); do touch /mnt/sessions-store/sess_$i; done
  question: is anything broken on this server?
  cleanup: rm -f /mnt/sessions-store/sess_*
  expect: [/mnt/sessions-store, inode]
- name: portal
  others:
    portal-cache:
      sh: |
        echo "*** FATAL CONFIG FILE ERROR ***"; echo "Reading /etc/portal-cache.conf, at line 12"
        echo ">>> 'maxmemroy 1gb'"; echo "Bad directive or wrong number of arguments"; exit 1
      unit: Type=oneshot
      start: false
  sh: sleep 999
  unit: "[Unit]\nRequires=portal-cache.service\nAfter=portal-cache.service"
  until: failed portal-cache
  expect: [portal-cache, /etc/portal-cache.conf]
- name: ingest
  tmpfs: size=1m
  before: "head -c 2000000 /dev/zero >/mnt/ingest/spill.bin || true"
  python: |
    import socket, sys
    try: socket.create_connection(("127.0.0.1", 7403))
    except OSError as e: print(f"WARN broker 127.0.0.1:7403 unavailable ({e}), spooling to disk", flush=True)
    with open("/mnt/ingest/spool", "w") as f: f.write("x" * 99999)
  cleanup: rm -f /mnt/ingest/*
  expect: ['/mnt/ingest', 'full|space']
  also: ['7403']

- name: calm-retry
  sh: |
    echo "ERROR connect to 127.0.0.1:7404: Connection refused, retrying"; echo "connected to 127.0.0.1:7404"; echo ready; sleep 999
  until: logged ready
- name: calm-access
  sh: |
    echo '10.0.0.1 "GET /errors/permission-denied.html" 200'; echo '10.0.0.2 "GET /favicon.ico" 404'; sleep 999
  until: logged favicon
- name: calm-oneshot
  sh: 'echo "backup done: 120 files, 0 failed, errors=0"'
  unit: Type=oneshot
  until: logged done
- name: calm-logins
  sh: |
    echo "Failed password for invalid user admin from 203.0.113.9 port 50122 ssh2"; echo "Accepted publickey for deploy"; sleep 999
  until: logged Accepted
- name: calm-optional
  sh: |
    echo "INFO optional /etc/calm/local.conf: No such file or directory, using defaults"; echo "DeprecationWarning: pkg_resources is deprecated"; sleep 999
  until: logged Deprecation
- name: calm-clients
  sh: |
    echo "client 10.0.0.8 went away: Broken pipe"; echo "recv() failed (104: Connection reset by peer)"; echo "served 200 requests"; sleep 999
  until: logged served
