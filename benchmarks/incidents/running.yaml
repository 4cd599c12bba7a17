# Services that are up and do not work.
- name: hung
  python: &hang |
    import socket, sys, time
    server = socket.create_server(("127.0.0.1", int(sys.argv[1])))
    time.sleep(999)
  arguments: "18020"
  health_url: http://127.0.0.1:18020/health
  until: listens 18020
  question: /why hung
  expect: [hung, "18020"]
  restart_helps: true

- name: frozen
  sh: echo ready; exec sleep 999
  after: await logged ready; kill -STOP $(show MainPID)
  until: "true"
  expect: [SIGSTOP]
  restart_helps: true

- name: backlog
  python: |
    import socket, time
    server = socket.create_server(("127.0.0.1", 18021))
    clients = [socket.create_connection(("127.0.0.1", 18021)) for _ in range(5)]
    print("ready")
    time.sleep(999)
  until: logged ready
  expect: [not accepting, "18021"]
  restart_helps: true

- name: leaker
  python: |
    import time
    files = []
    while True:
        try:
            files.append(open("/etc/passwd"))
        except OSError as error:
            print("ERROR", error)
            time.sleep(0.2)
  unit: LimitNOFILE=64
  until: logged 'Too many'
  expect: [descriptors, "64", /etc/passwd]
  restart_helps: true

- name: moved
  python: *hang
  arguments: "18023"
  health_url: http://127.0.0.1:18022/
  until: listens 18023
  expect: ["18023", "18022"]

- name: gateway
  others:
    orders: {python: import missing_driver, arguments: --port 18024}
  python: |
    import socket, time
    while True:
        try:
            socket.create_connection(("127.0.0.1", 18024))
        except OSError as error:
            print(f"ERROR 502 from upstream 127.0.0.1:18024: {error}")
        time.sleep(0.1)
  until: logged 502 3 && failed orders
  question: why is gateway returning 502s?
  expect: [orders, missing_driver]

- name: old-tls
  needs: [openssl]
  files: &authority
    /srv/ca/ca.cnf: |
      [ca]
      default_ca = own
      [own]
      database = index
      new_certs_dir = .
      rand_serial = yes
      unique_subject = no
      default_md = sha256
      policy = any
      [any]
      commonName = supplied
  before: &expired |
    cd /srv/ca; touch index
    openssl req -config /dev/null -newkey ed25519 -nodes -keyout key.pem -subj /CN=shop -out request 2>/dev/null
    openssl ca -config ca.cnf -batch -notext -selfsign -keyfile key.pem -in request -out cert.pem \
      -startdate 20200101000000Z -enddate 20210101000000Z 2>/dev/null
  python: &tls |
    import http.server, ssl, sys
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(sys.argv[2], "/srv/ca/key.pem")
    server = http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), http.server.SimpleHTTPRequestHandler)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.serve_forever()
  arguments: 18025 /srv/ca/cert.pem
  health_url: https://127.0.0.1:18025/
  until: listens 18025
  expect: [certificate expired]

- name: renewed-tls
  needs: [openssl]
  files: *authority
  before: *expired
  python: *tls
  arguments: 18026 /srv/ca/cert.pem
  health_url: https://127.0.0.1:18026/
  after: |
    await listens 18026
    openssl req -config /dev/null -x509 -key key.pem -subj /CN=shop -days 90 -out cert.pem
  until: "true"
  expect: [certificate expired, renewed /srv/ca/cert\.pem]
  restart_helps: true
