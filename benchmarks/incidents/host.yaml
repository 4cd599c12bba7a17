# Questions about the whole host.
- name: calm-host
  python: &serve |
    import http.server, sys
    print("listening")
    http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), http.server.SimpleHTTPRequestHandler).serve_forever()
  arguments: "18001"
  health_url: http://127.0.0.1:18001/
  until: listens 18001
  question: &host what is wrong with this host?

- name: holder
  tmpfs: size=8m
  sh: |
    exec 3>/mnt/holder/old.log; head -c 9M /dev/zero >&3 2>/dev/null; rm /mnt/holder/old.log
    echo ready; exec sleep 999
  until: logged ready
  question: *host
  expect: [/mnt/holder, deleted, old\.log, 'holder \(pid']
  restart_helps: true

- name: dumps
  tmpfs: size=8m
  before: mkdir /mnt/dumps/core; head -c 8M /dev/zero >/mnt/dumps/core/core.4711
  until: "true"
  question: *host
  expect: [100% full, /mnt/dumps/core/core\.4711]

- name: sessions
  tmpfs: size=8m,nr_inodes=300
  before: mkdir -p /mnt/sessions/php/tmp; cd /mnt/sessions/php/tmp; seq 400 | xargs touch 2>/dev/null || true
  until: "true"
  question: *host
  expect: [inodes, /mnt/sessions/php/tmp]

- name: flooder
  tmpfs: size=200m
  python: |
    import time
    with open("/mnt/flooder/debug.log", "a", buffering=1) as log:
        while True:
            log.write(f"{time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime())} DEBUG cache miss for key 17\n" * 1000)
            time.sleep(0.02)
  log_file: /mnt/flooder/debug.log
  until: '[ "$(stat -c %s /mnt/flooder/debug.log)" -gt 1000000 ]'
  question: *host
  expect: [flooder, debug\.log, will be full]

- name: spinner
  sh: "echo ready; while :; do :; done"
  after: sleep 1.5
  until: logged ready
  question: why is this host slow?
  expect: [spinner, CPU]

- name: silent-hang
  python: &hang |
    import socket, sys, time
    server = socket.create_server(("127.0.0.1", int(sys.argv[1])))
    time.sleep(999)
  arguments: "18002"
  health_url: http://127.0.0.1:18002/
  until: listens 18002
  question: *host
  expect: [silent-hang, hung]
  restart_helps: true

- name: two-faults
  tmpfs: size=4m
  before: head -c 4M /dev/zero >/mnt/two-faults/backup.tar
  unit: |
    User=ghost
    ExecStart=/bin/sleep 999
  question: *host
  expect: ['backup\.tar|ghost']
  also: [backup\.tar, ghost]

- name: nas-reader
  others:
    nas:
      sh: |
        mkdir -p /mnt/nas-reader; exec 3<>/dev/fuse
        mount -i -t fuse -o fd=3,rootmode=40000,user_id=0,group_id=0 nas:/export /mnt/nas-reader
        exec sleep 999
  sh: until grep -q nas:/export /proc/mounts; do sleep 0.05; done; exec ls /mnt/nas-reader/x
  until: grep -q '^State:.D' /proc/$(show MainPID)/status
  question: why is nas-reader stuck?
  expect: [state D, /mnt/nas-reader]

- name: throttled
  fixture: true
  sh: |
    mkdir -p /run-fixtures/cgroup/throttled.service; cd /run-fixtures/cgroup/throttled.service
    echo 10000 100000 >cpu.max
    for n in $(seq 9999); do
      printf 'usage_usec %d\nnr_periods %d\nnr_throttled %d\n' ${n}0000 $n $n >new; mv new cpu.stat; sleep 0.1
    done
  until: test -e /run-fixtures/cgroup/throttled.service/cpu.stat
  cleanup: rm -r /run-fixtures/cgroup/throttled.service
  question: why is throttled slow?
  expect: [quota, 10%]
