# Units that cannot start.
- name: no-binary
  unit: ExecStart=/opt/shop/bin/server
  expect: [/opt/shop/bin/server, missing]

- name: not-executable
  files: {/opt/plain/run: "#!/bin/sh\n"}
  unit: ExecStart=/opt/plain/run
  expect: [/opt/plain/run, not executable]

- name: no-interpreter
  files: {/opt/venv-app/run: "#!/opt/venv-app/venv/bin/python\n"}
  before: chmod +x /opt/venv-app/run
  unit: ExecStart=/opt/venv-app/run
  expect: [interpreter /opt/venv-app/venv/bin/python]

- name: no-user
  sh: sleep 999
  unit: User=deploy
  expect: [user deploy does not exist]

- name: no-group
  sh: sleep 999
  unit: Group=billing
  expect: [group billing does not exist]

- name: no-folder
  sh: sleep 999
  unit: WorkingDirectory=/srv/releases/42
  expect: [working directory /srv/releases/42]

- name: no-env-file
  sh: sleep 999
  unit: EnvironmentFile=/etc/shop/prod.env
  expect: [/etc/shop/prod\.env, missing]

- name: no-log-folder
  sh: sleep 999
  unit: StandardOutput=append:/var/log/shop/out.log
  expect: [/var/log/shop/out\.log]

- name: bad-sandbox
  sh: sleep 999
  unit: ReadWritePaths=/var/lib/uploads
  expect: [/var/lib/uploads]

- name: masked-unit
  before: ln -s /dev/null /etc/systemd/system/masked-unit.service
  until: "true"
  question: /why masked-unit
  expect: [is masked]

- name: bad-unit
  unit: ExecStart=bin/server --port 80
  until: "true"
  expect: [unit file, bin/server]

- name: condition
  sh: sleep 999
  unit: "[Unit]\nConditionPathExists=/etc/shop/licence"
  until: logged skipped
  question: /why condition
  expect: [/etc/shop/licence]

- name: pre-check
  sh: sleep 999
  unit: ExecStartPre=/usr/bin/test -d /mnt/assets
  expect: [ExecStartPre, /mnt/assets]

- name: never-ready
  sh: sleep 999
  unit: "Type=notify\nTimeoutStartSec=0.5"
  expect: [timed out, notify]

- name: daemonizes
  sh: sleep 999 &
  until: logged Deactivated
  expect: [exits right after, status 0]

- name: shop
  others:
    shop-db:
      python: open("/var/lib/shop-db/data.db")
      unit: Type=oneshot
      start: false
    shop-cache:
      sh: sleep 999
      unit: "[Unit]\nRequires=shop-db.service\nAfter=shop-db.service"
      start: false
  sh: sleep 999
  unit: "[Unit]\nRequires=shop-cache.service\nAfter=shop-cache.service"
  until: logged 'Dependency failed'
  question: why won't shop start?
  expect: [shop-db, /var/lib/shop-db/data\.db]

- name: was-stopped
  sh: echo ready; exec sleep 999
  after: await logged ready; systemctl stop was-stopped
  until: "true"
  expect: [is stopped]
  restart_helps: true

- name: restarted-often
  sh: sleep 999
  after: for _ in 1 2 3 4 5 6 7; do systemctl restart restarted-often 2>/dev/null || true; done
  expect: [start limit]
  restart_helps: true
