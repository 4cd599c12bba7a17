- name: sv-no-command
  manager: supervisor
  unit: "command=/opt/worker/bin/run\nstartretries=0"
  until: &fatal ctl status $NAME | grep -q FATAL
  expect: [/opt/worker/bin/run]

- name: sv-port
  manager: supervisor
  others:
    sv-first:
      python: |
        import socket, time
        server = socket.create_server(("127.0.0.1", 18030))
        time.sleep(999)
  python: |
    import socket
    socket.create_server(("127.0.0.1", 18030))
  unit: "autostart=false\nstartretries=0\nstartsecs=9"
  after: await listens 18030; ctl start sv-port || true
  until: *fatal
  expect: ["18030", sv-first]

- name: sv-frozen
  manager: supervisor
  sh: exec sleep 999
  unit: startsecs=0
  after: running() { ctl status sv-frozen | grep -q RUNNING; }; await running; kill -STOP $(ctl pid sv-frozen)
  until: "true"
  expect: [SIGSTOP]
  restart_helps: true

- name: sv-repaired
  manager: supervisor
  files: {/var/log/sv-repaired.log: "OSError: [Errno 28] No space left on device\n"}
  sh: echo listening; exec sleep 999
  unit: startsecs=0
  until: grep -q listening /var/log/sv-repaired.log && ctl status $NAME
