# Faults that are common in the field, mostly from real programs.

# Units that cannot start

- name: fld-www
  needs: [nginx]
  files:
    /etc/fld-www/nginx.conf: |
      user root root;
      pid /run/fld-www.pid;
      events {}
      http {
        server {
          listen 127.0.0.1:7600;
          include /etc/fld-www/snippets/ssl-params.conf;
        }
      }
  unit: |
    Type=forking
    PIDFile=/run/fld-www.pid
    ExecStartPre=/usr/sbin/nginx -t -q -e stderr -c /etc/fld-www/nginx.conf
    ExecStart=/usr/sbin/nginx -e stderr -c /etc/fld-www/nginx.conf
  expect: ['ssl-params\.conf', &missing 'no such|missing|not exist|n.t exist|not found|absent|not there|gone|(cannot|can.t|could not|unable to) (find|be found)']

- name: fld-frontdoor
  needs: [nginx, openssl]
  question: why is {name} failing?
  files:
    /etc/fld-frontdoor/nginx.conf: |
      user root root;
      pid /run/fld-frontdoor.pid;
      events {}
      http {
        access_log off;
        server {
          listen 127.0.0.1:7601 ssl;
          ssl_certificate /etc/fld-frontdoor/fullchain.pem;
          ssl_certificate_key /etc/fld-frontdoor/privkey.pem;
        }
      }
  before: |
    mkdir -p /var/lib/nginx /var/log/nginx
    cd /etc/fld-frontdoor
    openssl genrsa -out privkey.pem 2048
    openssl genrsa -out renewed.pem 2048
    openssl x509 -new -subj /CN=localhost -key renewed.pem -days 90 -out fullchain.pem
    rm renewed.pem
  unit: ExecStart=/usr/sbin/nginx -e stderr -c /etc/fld-frontdoor/nginx.conf -g "daemon off;"
  expect: ['privkey\.pem|fullchain\.pem', 'mismatch|not match|n.t match|not belong|wrong key']

- name: fld-intranet
  needs: [nginx]
  question: "{name} is down, why?"
  others:
    fld-oldsite:
      unit: ExecStart=/usr/bin/python3 -m http.server 7602 --bind 127.0.0.1 --directory /srv/fld-oldsite
  files:
    /srv/fld-oldsite/index.html: It works
    /etc/fld-intranet/nginx.conf: |
      user root root;
      pid /run/fld-intranet.pid;
      events {}
      http {
        access_log off;
        server { listen 127.0.0.1:7602; return 200 "ok"; }
      }
  start: false
  before: mkdir -p /var/lib/nginx /var/log/nginx
  after: await listens 7602; systemctl start --no-block $NAME
  unit: ExecStart=/usr/sbin/nginx -e stderr -c /etc/fld-intranet/nginx.conf -g "daemon off;"
  expect: ['7602', 'fld-oldsite']

- name: fld-warehouse
  needs: [psql]
  before: |
    cd /
    useradd -rU fld-warehouse
    install -d -m 700 -o $NAME -g $NAME /var/lib/$NAME
    setpriv --reuid $NAME --regid $NAME --clear-groups /usr/lib/postgresql/15/bin/initdb -N --no-locale -A trust -U postgres -D /var/lib/$NAME
    echo 13 > /var/lib/$NAME/PG_VERSION
  unit: |
    User=fld-warehouse
    ExecStart=/usr/lib/postgresql/15/bin/postgres -D /var/lib/fld-warehouse -p 7603 -h 127.0.0.1 -k /tmp
  cleanup: rm -rf /var/lib/fld-warehouse; userdel fld-warehouse
  expect: ['data(base)? (dir|files|folder)|/var/lib/fld-warehouse', 'incompatible|not compatible|version 13|PostgreSQL 13|upgrade']

- name: fld-alerts
  needs: [prometheus-alertmanager]
  question: why won't {name} start?
  files:
    /etc/fld-alerts/alertmanager.yml: |
      route:
        receiver: default
        routes:
          - matchers: ['team="payments"']
            receiver: payments-oncall
      receivers:
        - name: default
        - name: payments-on-call
  unit: |
    ExecStart=/usr/bin/prometheus-alertmanager --config.file=/etc/fld-alerts/alertmanager.yml --storage.path=/var/lib/fld-alerts --web.listen-address=127.0.0.1:7604 --cluster.listen-address=
    Restart=on-failure
  until: failed && logged 'undefined receiver'
  expect: ['payments-oncall|alertmanager\.yml', 'receiver|config']

- name: fld-quotes
  needs: [java, javac]
  files:
    /opt/fld-quotes/QuoteServer.java: |
      public class QuoteServer { public static void main(String[] a) throws Exception { Thread.sleep(999999); } }
  before: |
    cd /opt/fld-quotes
    "$(ls /usr/lib/jvm/*/bin/javac | head -1)" QuoteServer.java
    printf '\105' | dd of=QuoteServer.class bs=1 seek=7 conv=notrunc
  sh: exec "$(ls /usr/lib/jvm/*/bin/java | head -1)" -cp /opt/fld-quotes QuoteServer
  expect: ['UnsupportedClassVersion|class file version|(more recent|newer|older|too old).*(java|jvm|jre|runtime)|(java|jvm|jre).*(version|too old)']

- name: fld-rates
  needs: [java]
  question: "{name} did not come back after the deploy. What happened?"
  before: mkdir -p /opt/fld-rates/releases/41; ln -sfn /opt/fld-rates/releases/42 /opt/fld-rates/current
  sh: exec "$(ls /usr/lib/jvm/*/bin/java | head -1)" -Xmx128m -jar /opt/fld-rates/current/rates.jar
  unit: Restart=on-failure
  expect: ['/opt/fld-rates/(current|releases/42)', 'unable to access|cannot (access|open)|no such|missing|not exist|n.t exist|not found|dangling|broken']

- name: fld-chat
  needs: [node]
  node: |
    const { Server } = require('socket.io');
    new Server(7605);
  unit: |
    WorkingDirectory=/srv/fld-chat
    Restart=always
  expect: ['socket\.io', 'module|package|dependency|install']

- name: fld-helpdesk
  files:
    /opt/fld-helpdesk/venv/bin/gunicorn: |
      #!/opt/fld-helpdesk/venv/bin/python3
      from gunicorn.app.wsgiapp import run
      run()
  before: |
    chmod 755 /opt/fld-helpdesk/venv/bin/gunicorn
    ln -sf /usr/bin/python3.9 /opt/fld-helpdesk/venv/bin/python3
  unit: ExecStart=/opt/fld-helpdesk/venv/bin/gunicorn -b 127.0.0.1:7606 helpdesk.wsgi
  expect: ['venv/bin/python3|python3\.9', 'no such|missing|not exist|n.t exist|not found|dangling|broken|gone']

- name: fld-scheduler
  question: why is {name} failing?
  files:
    /opt/fld-scheduler/run.py: |
      import logging, time
      logging.basicConfig(filename="/var/log/fld-scheduler/scheduler.log", level=logging.INFO)
      time.sleep(9999)
  before: |
    useradd -rU fld-sched
    install -d -o fld-sched /var/log/fld-scheduler
    install -m 644 /dev/null /var/log/fld-scheduler/scheduler.log
  unit: |
    User=fld-sched
    ExecStart=/usr/bin/python3 /opt/fld-scheduler/run.py
  cleanup: userdel fld-sched
  expect: ['scheduler\.log', &denied 'permission|denied|not (allowed|permitted|writable|readable)|(cannot|can.t|may not) (write|read|open|access|enter)|owned by|belongs to']

- name: fld-lb
  sh: |
    cat >&2 <<'END'
    [NOTICE]   (812) : haproxy version is 2.6.12-1+deb12u1
    [NOTICE]   (812) : path to executable is /usr/sbin/haproxy
    [ALERT]    (812) : Binding [/etc/haproxy/haproxy.cfg:38] for frontend public: cannot bind socket (Cannot assign requested address) for [192.0.2.50:7607]
    [ALERT]    (812) : [/usr/sbin/haproxy.main()] Some protocols failed to start their listeners! Exiting.
    END
    exit 1
  unit: Restart=always
  expect: ['192\.0\.2\.50', 'assign|not (an? )?(local|address|configured|available|on )|no interface|not have|n.t have']

- name: fld-elastic
  sh: |
    cat <<END
    [$(date +%FT%T),102][INFO ][o.e.n.Node               ] [node-1] starting ...
    [$(date +%FT%T),377][INFO ][o.e.b.BootstrapChecks    ] [node-1] bound or publishing to a non-loopback address, enforcing bootstrap checks
    ERROR: [1] bootstrap checks failed. You must address the points described in the following [1] lines before starting Elasticsearch.
    bootstrap check failure [1] of [1]: max file descriptors [4096] for elasticsearch process is too low, increase to at least [65535]
    ERROR: Elasticsearch did not exit normally - check the logs at /var/log/elasticsearch/prod.log
    [$(date +%FT%T),401][INFO ][o.e.n.Node               ] [node-1] stopping ...
    [$(date +%FT%T),433][INFO ][o.e.n.Node               ] [node-1] stopped
    [$(date +%FT%T),434][INFO ][o.e.n.Node               ] [node-1] closing ...
    [$(date +%FT%T),450][INFO ][o.e.n.Node               ] [node-1] closed
    END
    exit 78
  unit: LimitNOFILE=4096
  expect: ['descriptors|NOFILE|open.files', '4,?096|65,?535']

- name: fld-dockerd
  question: "{name} is down, why?"
  files:
    /etc/fld-docker/daemon.json: |
      {
        "log-driver": "json-file",
        "log-opts": {"max-size": "50m"},
      }
  sh: |
    echo "unable to configure the Docker daemon with file /etc/fld-docker/daemon.json: invalid character '}' looking for beginning of object key string" >&2
    exit 1
  unit: Restart=always
  expect: ['daemon\.json', 'invalid|syntax|pars|malformed|not valid|comma']

- name: fld-fpm
  question: "{name} has been down since the reboot. Why?"
  sh: |
    now=$(date '+%d-%b-%Y %T')
    echo "[$now] ERROR: unable to bind listening socket for address '/run/fld-php/php8.2-fpm.sock': No such file or directory (2)" >&2
    echo "[$now] ERROR: FPM initialization failed" >&2
    exit 78
  expect: ['/run/fld-php', *missing]

- name: fld-puma
  files:
    /etc/fld-puma.env: |
      RAILS_ENV=production
      PORT=7608
  sh: |
    cat <<'END'
    Puma starting in single mode...
    * Puma version: 6.4.2 (ruby 3.1.2-p20) ("The Eagle of Durango")
    *  Environment: production
    ! Unable to load application: KeyError: key not found: "STRIPE_SECRET_KEY"
    /srv/shop/config/initializers/stripe.rb:1:in `fetch': key not found: "STRIPE_SECRET_KEY" (KeyError)
    END
    printf '\tfrom %s\n' "/srv/shop/config/initializers/stripe.rb:1:in \`<main>'" \
      "/var/lib/gems/3.1.0/gems/railties-7.1.3/lib/rails/engine.rb:690:in \`load'" \
      "/srv/shop/config/environment.rb:5:in \`<main>'" "config.ru:3:in \`require_relative'" \
      "/usr/local/bin/puma:25:in \`<main>'"
    exit 1
  unit: EnvironmentFile=/etc/fld-puma.env
  expect: ['STRIPE_SECRET_KEY']

- name: fld-payroll
  sh: |
    cat >&2 <<'END'
    You must install or update .NET to run this application.

    App: /opt/fld-payroll/Payroll.Api.dll
    Architecture: x64
    Framework: 'Microsoft.AspNetCore.App', version '8.0.0' (x64)
    .NET location: /usr/share/dotnet/

    The following frameworks were found:
      6.0.36 at [/usr/share/dotnet/shared/Microsoft.AspNetCore.App]

    Learn more:
    https://aka.ms/dotnet/app-launch-failed
    END
    exit 150
  expect: ['\.NET|AspNetCore', 'install|missing|not found|8\.0']

# Crashes and crash loops

- name: fld-stock
  question: why does {name} keep restarting?
  sh: |
    echo "$(date '+%Y/%m/%d %T') stock-api 2.14.0 starting" >&2
    sleep 0.3
    echo "$(date '+%Y/%m/%d %T') failed to ping database: Error 1045 (28000): Access denied for user 'stock_rw'@'localhost' (using password: YES)" >&2
    exit 1
  unit: |
    Restart=always
    RestartSec=2
  until: logged 'Error 1045' 4
  expect: ['stock_rw', 'denied|password|credential|auth|login|log in|reject|refus']

- name: fld-catalog
  needs: [node]
  files:
    /opt/fld-catalog/index.js: |
      console.log('loading the product catalog');
      const products = [];
      for (let i = 0; i < 5e6; i++) products.push({ id: i, sku: 'SKU-' + i, tags: [i, i + 1] });
      console.log('ready');
  unit: |
    ExecStart=/usr/bin/node --max-old-space-size=32 /opt/fld-catalog/index.js
    LimitCORE=0
    Restart=on-failure
    [Unit]
    StartLimitIntervalSec=120
    StartLimitBurst=3
  until: failed && logged 'heap out of memory' 3
  expect: ['heap|max-old-space', 'memory|limit|exhaust|full|ran out']

- name: fld-bookmarks
  files:
    /opt/fld-bookmarks/app.py: |
      import sqlite3, time
      path = "/var/lib/fld-bookmarks/bookmarks.db"
      print("Opening", path, flush=True)
      db = sqlite3.connect(path)
      print(len(db.execute("select * from links").fetchall()), "links")
      time.sleep(9999)
  before: |
    mkdir -p /var/lib/fld-bookmarks; cd /var/lib/fld-bookmarks
    /usr/bin/python3 -c "import sqlite3; d = sqlite3.connect('bookmarks.db'); d.execute('create table links(url)'); d.executemany('insert into links values(?)', [('x' * 200,)] * 500); d.commit()"
    dd if=/dev/zero of=bookmarks.db bs=4096 seek=1 count=3 conv=notrunc
  unit: |
    ExecStart=/usr/bin/python3 /opt/fld-bookmarks/app.py
    Restart=on-failure
    [Unit]
    StartLimitIntervalSec=60
  expect: ['database|sqlite|bookmarks\.db', 'malformed|corrupt|damaged']

- name: fld-queue
  question: "{name} won't start after the power cut, why?"
  sh: |
    say() { echo "$$:M $(date '+%d %b %Y %T').214 $*"; }
    say '* Running mode=standalone, port=7609.'
    say '# Server initialized'
    say "# WARNING Memory overcommit must be enabled! Without it, a background save or replication may fail under low memory condition. To fix this issue add 'vm.overcommit_memory = 1' to /etc/sysctl.conf and then reboot or run the command 'sysctl vm.overcommit_memory=1' for this to take effect."
    say '* Reading RDB base file on AOF loading...'
    say '* DB loaded from base file appendonly.aof.7.base.rdb: 0.412 seconds'
    say '# Bad file format reading the append only file appendonly.aof.7.incr.aof: make a backup of your AOF file, then use ./redis-check-aof --fix <filename.manifest>'
    exit 1
  unit: Restart=always
  expect: ['appendonly|append.only|AOF', 'bad file format|corrupt|damaged|malformed|invalid']

# Hangs and leaks

- name: fld-transfers
  needs: [java]
  question: "{name} is not responding, what is wrong?"
  files:
    /opt/fld-transfers/Transfers.java: |
      import com.sun.net.httpserver.HttpServer;
      import java.net.InetSocketAddress;
      public class Transfers {
        static final Object accounts = new Object(), journal = new Object();
        static void both(Object first, Object second) {
          synchronized (first) {
            try { Thread.sleep(500); } catch (InterruptedException e) {}
            synchronized (second) {}
          }
        }
        public static void main(String[] args) throws Exception {
          HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 7610), 50);
          server.createContext("/", it -> { synchronized (accounts) { it.sendResponseHeaders(200, -1); it.close(); } });
          server.start();
          System.out.println("INFO Started Transfers on port 7610");
          new Thread(() -> both(accounts, journal)).start();
          new Thread(() -> both(journal, accounts)).start();
        }
      }
  sh: exec "$(ls /usr/lib/jvm/*/bin/java | head -1)" /opt/fld-transfers/Transfers.java
  health_url: http://127.0.0.1:7610/health
  until: logged 'Started Transfers' && sleep 1
  expect: [&hung 'hung|hang|deadlock|stuck|unresponsive|not (respond|answer)|n.t (respond|answer)|no (answer|response|reply)|timed? ?out']
  restart_helps: true

- name: fld-render
  needs: [node]
  node: |
    require('http').createServer((request, response) => {
      if (request.url === '/render') {
        console.log('rendering template invoice-summary');
        /^(\w+\s?)*$/.test('a'.repeat(60) + '!');
      }
      response.end('ok');
    }).listen(7611, '127.0.0.1', () => console.log('listening on 7611'));
  health_url: http://127.0.0.1:7611/health
  after: await listens 7611; curl -s -m 2 --noproxy '*' http://127.0.0.1:7611/render || true
  until: logged rendering
  expect: ['hung|hang|stuck|spin|busy|CPU|unresponsive|not (respond|answer)|n.t (respond|answer)|no (answer|response|reply)|timed? ?out']
  restart_helps: true

- name: fld-avatars
  needs: [node]
  question: why is {name} returning errors?
  files:
    /var/lib/fld-avatars/default.png: placeholder
  node: |
    const fs = require('fs');
    const serve = () => {
      try { fs.openSync('/var/lib/fld-avatars/default.png', 'r'); return true; }
      catch (error) { console.error(`GET /avatar 500 ${error}`); return false; }
    };
    console.log('avatar worker ready');
    const tick = () => setTimeout(tick, serve() ? 10 : 400);
    tick();
  unit: LimitNOFILE=256
  until: logged EMFILE 5
  expect: ['descriptor|open files|EMFILE|NOFILE', '256|limit|leak']
  restart_helps: true

# Running, but failing at their work

- name: fld-customers
  needs: [psql]
  others:
    fld-customers-db:
      unit: |
        User=fld-custdb
        KillSignal=SIGINT
        ExecStart=/usr/lib/postgresql/15/bin/postgres -D /var/lib/fld-custdb -p 7612 -h 127.0.0.1 -k /tmp
  before: |
    cd /
    useradd -rU fld-custdb
    install -d -m 700 -o fld-custdb -g fld-custdb /var/lib/fld-custdb
    setpriv --reuid fld-custdb --regid fld-custdb --clear-groups /usr/lib/postgresql/15/bin/initdb -N --no-locale -A trust -U postgres -D /var/lib/fld-custdb
  start: false
  after: |
    await /usr/lib/postgresql/15/bin/pg_isready -q -h 127.0.0.1 -p 7612 -U postgres
    /usr/lib/postgresql/15/bin/psql -h 127.0.0.1 -p 7612 -U postgres -c 'create table customers(id int, email text)'
    systemctl start $NAME
  sh: |
    echo "customer sync 5.2.0 started"
    while :; do
      /usr/lib/postgresql/15/bin/psql -h 127.0.0.1 -p 7612 -U postgres -Atc 'select id, loyalty_tier from customers'
      sleep 0.5
    done
  until: logged 'does not exist' 6
  cleanup: rm -rf /var/lib/fld-custdb; userdel fld-custdb
  expect: ['loyalty_tier']

- name: fld-proxy
  needs: [nginx]
  question: why is {name} returning 502?
  others:
    fld-booking:
      python: |
        import http.server, json
        settings = json.load(open("/etc/fld-booking/settings.json"))
        http.server.HTTPServer(("127.0.0.1", 7614), http.server.BaseHTTPRequestHandler).serve_forever()
      unit: Environment=PORT=7614
  files:
    /etc/fld-proxy/nginx.conf: |
      user root root;
      pid /run/fld-proxy.pid;
      error_log /var/log/fld-proxy-error.log;
      events {}
      http {
        access_log off;
        server { listen 127.0.0.1:7613; location / { proxy_pass http://127.0.0.1:7614; } }
      }
  before: mkdir -p /var/lib/nginx /var/log/nginx
  unit: |
    ExecStart=/usr/sbin/nginx -e stderr -c /etc/fld-proxy/nginx.conf -g "daemon off;"
    [Unit]
    Wants=fld-booking.service
    After=fld-booking.service
  log_file: /var/log/fld-proxy-error.log
  health_url: http://127.0.0.1:7613/
  after: |
    await listens 7613
    for i in $(seq 8); do curl -s -o /dev/null --noproxy '*' http://127.0.0.1:7613/rooms/$i; done
  until: failed fld-booking
  expect: ['fld-booking|7614']

- name: fld-dashboard
  needs: [psql]
  others:
    fld-metrics-db:
      unit: |
        User=fld-metdb
        KillSignal=SIGINT
        ExecStart=/usr/lib/postgresql/15/bin/postgres -D /var/lib/fld-metdb -p 7615 -h 127.0.0.1 -k /tmp -c max_connections=10
    fld-etl:
      start: false
      sh: |
        for i in $(seq 10); do
          sleep 9999 | /usr/lib/postgresql/15/bin/psql -h 127.0.0.1 -p 7615 -U postgres &
          sleep 0.1
        done
        echo "10 workers started"
        wait
  before: |
    cd /
    useradd -rU fld-metdb
    install -d -m 700 -o fld-metdb -g fld-metdb /var/lib/fld-metdb
    setpriv --reuid fld-metdb --regid fld-metdb --clear-groups /usr/lib/postgresql/15/bin/initdb -N --no-locale -A trust -U postgres -D /var/lib/fld-metdb
  start: false
  after: |
    await /usr/lib/postgresql/15/bin/pg_isready -q -h 127.0.0.1 -p 7615 -U postgres
    systemctl start fld-etl
    await logged 'workers started' 1 fld-etl
    sleep 1
    systemctl start $NAME
  sh: |
    while :; do
      /usr/lib/postgresql/15/bin/psql -h 127.0.0.1 -p 7615 -U postgres -Atc 'select now()'
      sleep 0.5
    done
  until: logged 'too many clients' 6
  cleanup: rm -rf /var/lib/fld-metdb; userdel fld-metdb
  expect: ['7615|fld-metrics-db|fld-etl', 'too many (clients|connections)|max_connections|connection (limit|slots)|out of connections']

- name: fld-pricefeed
  needs: [node, openssl, curl]
  others:
    fld-vendor:
      node: |
        const fs = require('fs');
        const tls = { key: fs.readFileSync('/etc/fld-vendor/key.pem'), cert: fs.readFileSync('/etc/fld-vendor/cert.pem') };
        require('https').createServer(tls, (request, response) => response.end('{}')).listen(7616, '127.0.0.1');
  before: |
    mkdir -p /etc/fld-vendor; cd /etc/fld-vendor
    openssl genrsa -out key.pem 2048
    openssl x509 -new -subj /CN=localhost -key key.pem -days -1 -out cert.pem
  start: false
  after: await listens 7616; systemctl start $NAME
  sh: |
    url=https://localhost:7616/prices
    while :; do
      curl -4fsS --noproxy '*' --cacert /etc/fld-vendor/cert.pem -o /run/fld-prices.json $url || echo "ERROR could not fetch $url"
      sleep 0.5
    done
  until: logged 'could not fetch' 6
  expect: ['certificate', 'expired', '7616|fld-vendor|localhost']

- name: fld-shipper
  question: "{name} is running but nothing arrives. Why?"
  sh: |
    echo "level=info ts=$(date -u +%FT%T.104Z) caller=main.go:174 msg=\"Starting Promtail\" version=\"(version=2.9.4)\""
    while :; do
      echo "level=warn ts=$(date -u +%FT%T.%NZ) caller=client.go:419 component=client host=loki.corp.invalid:7617 msg=\"error sending batch, will retry\" status=-1 tenant= error=\"Post \\\"http://loki.corp.invalid:7617/loki/api/v1/push\\\": dial tcp: lookup loki.corp.invalid on 127.0.0.53:53: no such host\""
      sleep 0.5
    done
  until: logged 'no such host' 8
  expect: ['loki\.corp\.invalid', 'resolv|DNS|no such host|look.?up']

- name: fld-crmsync
  others:
    fld-crm-api:
      python: |
        import http.server
        class Api(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(401)
                self.end_headers()
                self.wfile.write(b'{"error":"invalid_token","error_description":"The access token expired"}')
        http.server.HTTPServer(("127.0.0.1", 7618), Api).serve_forever()
  start: false
  after: await listens 7618; systemctl start $NAME
  python: |
    import logging, os, time, urllib.error, urllib.request
    logging.basicConfig(level="INFO", format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    log, url = logging.getLogger("sync"), "http://127.0.0.1:7618/v2/contacts"
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    while True:
        log.info("starting a sync")
        try:
            opener.open(urllib.request.Request(url, headers={"Authorization": "Bearer " + os.environ["CRM_TOKEN"]}))
        except urllib.error.HTTPError as error:
            log.error("GET %s failed: %s %s", url, error, error.read().decode())
        time.sleep(0.5)
  unit: Environment=CRM_TOKEN=example
  until: logged 401 6
  expect: ['7618|fld-crm-api|token', '401|unauthori|expired|credential|authenticat']

- name: fld-docs
  needs: [nginx]
  question: why does {name} answer 403?
  files:
    /srv/fld-docs-site/index.html: Documentation
    /etc/fld-docs/nginx.conf: |
      user fld-docs fld-docs;
      pid /run/fld-docs.pid;
      error_log stderr;
      events {}
      http {
        access_log off;
        server { listen 127.0.0.1:7619; root /srv/fld-docs-site; }
      }
  before: mkdir -p /var/lib/nginx /var/log/nginx; useradd -rU fld-docs; chmod 700 /srv/fld-docs-site
  unit: ExecStart=/usr/sbin/nginx -e stderr -c /etc/fld-docs/nginx.conf -g "daemon off;"
  health_url: http://127.0.0.1:7619/
  after: |
    await listens 7619
    for i in $(seq 8); do curl -s -o /dev/null --noproxy '*' http://127.0.0.1:7619/; done
  until: logged 'Permission denied' 5
  cleanup: userdel fld-docs; rm -rf /var/lib/nginx/*
  expect: ['/srv/fld-docs-site', *denied, 'drwx------']

# Dependencies and timers

- name: fld-accounts
  question: why won't {name} start?
  others:
    fld-migrate:
      start: false
      sh: |
        echo "INFO  [alembic.runtime.migration] Context impl PostgresqlImpl."
        echo "ERROR [alembic.util.messaging] Can't locate revision identified by '3f9a1c7be204'"
        echo "FAILED: Can't locate revision identified by '3f9a1c7be204'"
        exit 255
      unit: Type=oneshot
  sh: exec sleep 9999
  unit: |
    [Unit]
    Requires=fld-migrate.service
    After=fld-migrate.service
  until: failed fld-migrate
  expect: ['fld-migrate']
  also: ['3f9a1c7be204|revision']

- name: fld-confpull
  needs: [git]
  question: why is the {name} job failing?
  files:
    /etc/systemd/system/fld-confpull.timer: |
      [Timer]
      OnActiveSec=1
      OnUnitInactiveSec=15min
      AccuracySec=100ms
  before: |
    useradd -rU fld-deploy
    git init -q /srv/fld-config-repo
    chown -R fld-deploy: /srv/fld-config-repo
  start: false
  after: systemctl start fld-confpull.timer
  unit: |
    Type=oneshot
    ExecStart=/usr/bin/git -C /srv/fld-config-repo pull --ff-only
  cleanup: systemctl stop fld-confpull.timer; rm -f /etc/systemd/system/fld-confpull.timer; userdel fld-deploy
  expect: ['/srv/fld-config-repo', 'owner|owned|safe\.directory|belongs']

- name: fld-offsite
  question: why did {name} fail last night?
  files:
    /etc/systemd/system/fld-offsite.timer: |
      [Timer]
      OnActiveSec=1
      OnCalendar=02:30
      AccuracySec=100ms
  start: false
  after: systemctl start fld-offsite.timer
  sh: |
    set -e
    echo "Starting the offsite backup"
    tar -cf /var/tmp/fld-offsite.tar -C /srv fld-offsite
    rclone copy /var/tmp/fld-offsite.tar /var/tmp/fld-offsite-target
    echo "Backup complete"
  unit: Type=oneshot
  cleanup: systemctl stop fld-offsite.timer; rm -f /etc/systemd/system/fld-offsite.timer /var/tmp/fld-offsite.tar
  expect: ['rclone', 'not found|missing|not installed|not exist|PATH|(cannot|can.t) find']

- name: fld-jukebox
  files:
    /etc/systemd/system/srv-fldmedia.mount: |
      [Mount]
      What=/var/lib/fld-images/media.img
      Where=/srv/fldmedia
      Type=ext4
  sh: exec sleep 9999
  unit: |
    [Unit]
    RequiresMountsFor=/srv/fldmedia
  until: failed srv-fldmedia.mount
  cleanup: rm -f /etc/systemd/system/srv-fldmedia.mount; systemctl daemon-reload; systemctl reset-failed
  expect: ['fldmedia', 'mount']

# Limits and sandboxes

- name: fld-uploads
  before: mkdir -p /var/lib/fld-uploads/incoming
  python: |
    import itertools, logging, time
    logging.basicConfig(level="INFO", format="%(levelname)s %(message)s")
    for number in itertools.count(1001):
        try:
            with open(f"/var/lib/fld-uploads/incoming/{number}.pdf", "wb") as file:
                file.write(b"%PDF")
        except OSError:
            logging.exception("could not store upload %d", number)
        time.sleep(0.5)
  unit: |
    ProtectSystem=strict
    NoNewPrivileges=yes
  until: logged 'Read-only file system' 5
  expect: ['/var/lib/fld-uploads', 'ProtectSystem|ReadWritePaths|sandbox|read.only']

- name: fld-mariadb
  sh: |
    say() { echo "$(date '+%F %T') 0 [Note] $*"; }
    say "Starting MariaDB 10.11.6-MariaDB-0+deb12u1 as process $$"
    say "InnoDB: Starting crash recovery from checkpoint LSN=88213409211"
    for pages in $(seq 91000 -1500 1000); do say "InnoDB: To recover: $pages pages"; sleep 1; done
    systemd-notify --ready
    exec sleep 9999
  unit: |
    Type=notify
    NotifyAccess=all
    TimeoutStartSec=4
  expect: ['TimeoutStartSec|time.?out|timed out|in time|within 4', 'start|ready']

- name: fld-webhooks
  needs: [node, openssl]
  question: "{name} stopped working after the certificate renewal, why?"
  node: |
    const fs = require('fs');
    const tls = { cert: fs.readFileSync('/etc/fld-webhooks/cert.pem'), key: fs.readFileSync('/etc/fld-webhooks/privkey.pem') };
    require('https').createServer(tls, (request, response) => response.end('ok')).listen(7622, '127.0.0.1');
  before: |
    useradd -rU fld-hooks
    mkdir -p /etc/fld-webhooks; cd /etc/fld-webhooks
    openssl genrsa -out privkey.pem 2048
    openssl x509 -new -subj /CN=localhost -key privkey.pem -days 90 -out cert.pem
    chmod 644 cert.pem; chmod 600 privkey.pem
  unit: User=fld-hooks
  cleanup: userdel fld-hooks
  expect: ['privkey\.pem', *denied]

# Disks

- name: fld-dbdump
  tmpfs: size=16m
  before: |
    mkdir /mnt/$NAME/daily
    for day in 1 2 3 4 5; do
      head -c 3M /dev/urandom > /mnt/$NAME/daily/app-$day.tar.gz
      touch -d "$day days ago" /mnt/$NAME/daily/app-$day.tar.gz
    done
    head -c 3M /dev/urandom > /var/tmp/fld-app.dump
  sh: |
    echo "Compressing the dump"
    gzip -c /var/tmp/fld-app.dump > /mnt/fld-dbdump/daily/app-0.tar.gz
  unit: Type=oneshot
  cleanup: rm -f /var/tmp/fld-app.dump
  expect: ['/mnt/fld-dbdump', &full 'full|no space|out of (disk )?space|100 ?%']

- name: fld-forum
  tmpfs: size=32m,nr_inodes=2000
  question: users cannot log in to {name}. What is wrong?
  before: |
    mkdir /mnt/$NAME/sessions; cd /mnt/$NAME/sessions
    seq -f 'sess_%026g' 2100 | xargs touch 2>/dev/null || true
  perl: |
    $| = 1;
    while (1) {
      my $path = sprintf '/mnt/fld-forum/sessions/sess_%08x%08x', rand 2**32, rand 2**32;
      open my $file, '>', $path or print "PHP Warning:  session_start(): open($path, O_RDWR) failed: $! (" . ($! + 0) . ") in /var/www/forum/login.php on line 12\n";
      select undef, undef, undef, 0.4;
    }
  until: logged 'No space' 5
  expect: ['/mnt/fld-forum', 'inode']

# Two faults

- name: fld-exporter
  files:
    /opt/fld-exporter/exporter: |
      #!/bin/sh
      exec sleep 9999
  before: chmod 644 /opt/fld-exporter/exporter
  unit: |
    User=fld-nodeexp
    ExecStart=/opt/fld-exporter/exporter --web.listen-address=127.0.0.1:7620
  expect: ['fld-nodeexp|/opt/fld-exporter/exporter']
  also: ['fld-nodeexp', 'not executable|execute (bit|permission)|chmod|mode 0?644']

- name: fld-mailer
  tmpfs: size=8m
  before: head -c 9M /dev/zero > /mnt/$NAME/debug.log.1 || true
  python: |
    import logging, socket, time
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    while True:
        try:
            socket.create_connection(("127.0.0.1", 7621), 2).close()
        except OSError as error:
            logging.error("cannot reach the SMTP relay at 127.0.0.1:7621: %s", error)
        try:
            with open("/mnt/fld-mailer/deferred.mbox", "a") as spool:
                spool.write("message\n" * 100)
        except OSError as error:
            logging.error("cannot spool to /mnt/fld-mailer/deferred.mbox: %s", error)
        time.sleep(0.5)
  until: logged 'cannot spool' 6
  expect: ['7621|/mnt/fld-mailer']
  also: ['7621', '/mnt/fld-mailer', *full]

- name: fld-tracker
  question: why is {name} failing?
  others:
    fld-broker:
      start: false
      sh: |
        echo "$(date +%s): Error: Unable to open config file /etc/fld-broker/mosquitto.conf." >&2
        exit 3
      unit: Type=notify
  sh: exec sleep 9999
  unit: |
    EnvironmentFile=/etc/default/fld-tracker
    [Unit]
    Wants=fld-broker.service
    After=fld-broker.service
  until: failed && failed fld-broker
  expect: ['/etc/default/fld-tracker', *missing]
  also: ['fld-broker']

# Questions about the host

- name: fld-audit
  question: what is wrong with this host?
  tmpfs: size=24m
  python: |
    import os, time
    log = open("/mnt/fld-audit/audit.log", "wb", buffering=0)
    try:
        while True:
            log.write(b"type=ACCESS user=app result=ok\n" * 2000)
    except OSError:
        os.unlink("/mnt/fld-audit/audit.log")
    open("/run/fld-audit.ready", "w").close()
    time.sleep(9999)
  until: test -e /run/fld-audit.ready
  cleanup: rm -f /run/fld-audit.ready
  expect: ['/mnt/fld-audit', 'deleted|unlinked|removed']
  restart_helps: true

- name: fld-agent
  question: is anything broken on this machine?
  files:
    /etc/fld-agent/agent.toml: |
      [agent]
      interval = 10s
  sh: |
    cat >&2 <<'END'
    thread 'main' panicked at src/config.rs:48:10:
    failed to parse /etc/fld-agent/agent.toml: Error { inner: ErrorInner { kind: Custom, line: Some(1), col: 11, at: Some(19), message: "invalid number", key: [] } }
    note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
    END
    exit 101
  unit: Restart=on-failure
  expect: ['fld-agent']
  also: ['agent\.toml']

- name: fld-tomcat
  question: what is wrong with this host?
  tmpfs: size=32m
  python: |
    import time
    log = open("/mnt/fld-tomcat/catalina.out", "ab", buffering=0)
    while True:
        try:
            log.write(b"DEBUG org.hibernate.SQL - select o.id, o.total from orders o where o.id=?\n" * 5000)
        except OSError:
            time.sleep(1)
  until: '[ $(stat -f -c %a /mnt/fld-tomcat) -eq 0 ]'
  expect: ['/mnt/fld-tomcat', *full]
  also: ['catalina\.out']

# Healthy controls

- name: fld-static
  needs: [nginx]
  files:
    /srv/fld-static-site/index.html: Welcome
    /etc/fld-static/nginx.conf: |
      user root root;
      pid /run/fld-static.pid;
      error_log stderr;
      events {}
      http {
        access_log off;
        server { listen 127.0.0.1:7630; root /srv/fld-static-site; }
      }
  before: mkdir -p /var/lib/nginx /var/log/nginx
  unit: ExecStart=/usr/sbin/nginx -e stderr -c /etc/fld-static/nginx.conf -g "daemon off;"
  health_url: http://127.0.0.1:7630/
  after: |
    await listens 7630
    for page in '' favicon.ico '' robots.txt ''; do curl -s -o /dev/null --noproxy '*' http://127.0.0.1:7630/$page; done
  until: listens 7630

- name: fld-maindb
  needs: [psql]
  question: is {name} healthy?
  before: |
    cd /
    useradd -rU fld-maindb
    install -d -m 700 -o $NAME -g $NAME /var/lib/$NAME
    setpriv --reuid $NAME --regid $NAME --clear-groups /usr/lib/postgresql/15/bin/initdb -N --no-locale -A trust -U postgres -D /var/lib/$NAME
  unit: |
    User=fld-maindb
    KillSignal=SIGINT
    ExecStart=/usr/lib/postgresql/15/bin/postgres -D /var/lib/fld-maindb -p 7631 -h 127.0.0.1 -k /tmp
  after: |
    await logged 'ready to accept'
    /usr/lib/postgresql/15/bin/psql -h 127.0.0.1 -p 7631 -U postgres -c 'create table t(id int primary key)' -c 'insert into t values (1)' -c 'insert into t values (1)' -c checkpoint || true
  until: logged 'checkpoint complete'
  cleanup: rm -rf /var/lib/fld-maindb; userdel fld-maindb

- name: fld-pager
  needs: [prometheus-alertmanager]
  files:
    /etc/fld-pager/alertmanager.yml: |
      route:
        receiver: default
      receivers:
        - name: default
  unit: ExecStart=/usr/bin/prometheus-alertmanager --config.file=/etc/fld-pager/alertmanager.yml --storage.path=/var/lib/fld-pager --web.listen-address=127.0.0.1:7632 --cluster.listen-address=
  health_url: http://127.0.0.1:7632/-/healthy
  until: listens 7632

- name: fld-cache
  python: |
    import os, socket, time
    def say(text):
        print(f"{os.getpid()}:M {time.strftime('%d %b %Y %T')}.120 {text}")
    server = socket.create_server(("127.0.0.1", 7633))
    say("# Server initialized")
    say("# WARNING Memory overcommit must be enabled! Without it, a background save or replication may fail under low memory condition.")
    say("* Ready to accept connections")
    say("* Background saving terminated with success")
    while True:
        server.accept()[0].close()
  until: logged 'saving terminated'

- name: fld-tidy
  question: is {name} working?
  files:
    /etc/systemd/system/fld-tidy.timer: |
      [Timer]
      OnActiveSec=1
      OnCalendar=daily
      AccuracySec=100ms
  start: false
  after: systemctl start fld-tidy.timer
  sh: |
    mkdir -p /var/tmp/fld-tidy
    find /var/tmp/fld-tidy -type f -mtime +7 -delete
    echo "Cleanup finished, 0 errors"
  unit: Type=oneshot
  until: logged 'Cleanup finished' && [ "$(show ActiveState)" = inactive ]
  cleanup: systemctl stop fld-tidy.timer; rm -f /etc/systemd/system/fld-tidy.timer

- name: fld-profile
  needs: [node]
  node: |
    new Buffer(1);
    const server = require('http').createServer((request, response) => response.end('ok'));
    server.listen(7634, '127.0.0.1', () => console.log('listening on 7634'));
    process.on('SIGTERM', () => { console.log('SIGTERM received, shutting down'); process.exit(0); });
  health_url: http://127.0.0.1:7634/health
  after: await logged listening; systemctl restart $NAME
  until: logged listening 2

- name: fld-consumer
  sh: |
    say() { echo "$(date '+%F %T') $*"; }
    say "WARN  connection to broker 127.0.0.1:7635 failed: Connection refused, retrying in 1s"
    sleep 1
    say "INFO  connected to broker 127.0.0.1:7635"
    while :; do say "INFO  processed 25 messages, failed=0 lag=0"; sleep 0.4; done
  others:
    fld-bus:
      python: |
        import socket
        server = socket.create_server(("127.0.0.1", 7635))
        while True:
            server.accept()[0].close()
  until: logged processed 8

- name: fld-files
  question: what is wrong with this host?
  tmpfs: size=32m
  before: head -c 14M /dev/zero > /mnt/$NAME/archive.tar
  unit: ExecStart=/usr/bin/python3 -m http.server 7636 --bind 127.0.0.1 --directory /mnt/fld-files
  until: listens 7636
