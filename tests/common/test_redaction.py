import time

import pytest

from ops_common.redaction import mask, mask_command

# Each text has its secrets between « and ». Tokens are split so that no scanner reports them.
SECRETS = [
    "login password=«hunter2» user=bob",
    "DB_PASSWORD=«p@ss,w;rd&1» next",
    "PGPASSWORD='«two words»' psql",
    '{"user": "bob", "password": "«a \\"b\\" c»", "n": 1}',
    '{"log":"{\\"api_key\\":\\"«abc123»\\",\\"n\\":1}"}',
    "{'client_secret': '«abc»', 'n': 1}",
    '{"token"=>"«abc»"}',
    "password: «hunter»",
    "Credentials(user=bob, password=«hunter2»)",
    "GET /cb?access_token=«abc.def»&state=1 HTTP/1.1",
    "Server=db;User Id=sa;Pwd=«s3cret»;Encrypt=true",
    "aws_secret_access_key = «wJalr/K7MDENG+bPx»",
    "X-Api-Key: «abc123»",
    "Authorization: Bearer «abcdef»",
    "Authorization: Basic «dXNlcjpwYXNz»",
    "sent bearer «a1b2c3d4e5» upstream",
    "Cookie: «sid=abc; theme=dark»",
    "postgres://app:«s3cret»@db:5432/shop",
    "redis://:«p@ss»@cache:6379",
    "amqp://app:«a/b+c»@mq/vhost",
    "app:«s3cret»@tcp(db:3306)/shop",
    "ALTER ROLE app PASSWORD '«s3cret»'",
    "CREATE USER a IDENTIFIED BY '«s3cret»'",
    "<password>«s3cret»</password>",
    "COMMAND=/usr/bin/mysql -u root -p«s3cret» shop",
    "run --db-password «s3cret» --verbose",
    "curl -u bob:«s3cret» https://example.org",
    "数据库密码：«abc123»",
    "key «AKIA" + "IOSFODNN7EXAMPLE» used",
    "with «ghp" + "_0123456789abcdefghijABCDEFGHIJ012345»",
    "with «xoxb" + "-1234567890-abcdefABCDEF»",
    "with «sk-" + "proj-abcDEF0123456789abcdef».",
    "jwt «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl» expired",
    "-----BEGIN RSA PRIVATE KEY-----«\nMIIEow\nabc\n»-----END RSA PRIVATE KEY----- loaded",
    "«" + "MIIEowIBAAKCAQEAx7Yz" * 3 + "abcd»",
]
DIAGNOSTICS = [
    'FATAL: password authentication failed for user "app"',
    "password authentication failed for user app",
    "Failed password for invalid user admin from 10.0.0.1 port 22 ssh2",
    "Access denied for user 'app'@'localhost' (using password: YES)",
    "failed to refresh token: connection refused",
    "invalid token: signature is invalid",
    "open /etc/passwd: permission denied",
    "pam_unix(sshd:auth): authentication failure; logname= uid=0",
    "sudo: bob : TTY=pts/0 ; PWD=/home/bob ; USER=root",
    "max_tokens=100 token_count=5 password_file=/run/secrets/db bypass=1",
    "missing bearer token, basic authentication is off",
    "GET http://db:5432/users/bob@example.org",
    "task-0123456789abcdef0123 on disk-0123456789abcdef",
    "sha256: " + "0123456789abcdef" * 4,
    '{"token": null, "password": ""}',
]


@pytest.mark.parametrize("marked", SECRETS)
def test_masks_the_secret_and_nothing_else(marked):
    before, _, rest = marked.partition("«")
    secret, _, after = rest.partition("»")

    masked = mask(before + secret + after)

    assert masked == f"{before}[masked]{after}"
    assert mask(masked) == masked


@pytest.mark.parametrize("text", DIAGNOSTICS)
def test_keeps_diagnostics(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        (["app", "--password", "two words", "-v"], "app --password [masked] -v"),
        (["app", "--api-key=a b'c"], "app --api-key=[masked]"),
        (["java", "-Ddb.password=x", "-jar", "a.jar"], "java -Ddb.password=[masked] -jar a.jar"),
        (["mysql", "-uroot", "-ps3cret", "-P3306"], "mysql -uroot -p[masked] -P3306"),
        (["/bin/sshpass", "-p", "x", "ssh", "-p", "22"], "/bin/sshpass -p [masked] ssh -p 22"),
        (["redis-server", "--requirepass", "x"], "redis-server --requirepass [masked]"),
        (["psql", "--no-password", "shop", "-p", "5432"], "psql --no-password shop -p 5432"),
        (["app", "--token-file", "/run/token"], "app --token-file /run/token"),
        (["sh", "-c", "TOKEN=abc run"], "sh -c TOKEN=[masked]"),
    ],
)
def test_masks_command_lines(command, shown):
    assert mask_command(command) == shown


@pytest.mark.parametrize(
    "unit",
    ["password", 'token="', "a://b:", "://a:@", "eyJ", "--a", "bearer ", "mysql ", "<token>a", "A"],
)
def test_repetition_does_not_stall(unit):
    started = time.process_time()

    mask(unit * (300_000 // len(unit)) + " </ @tcp( secret ")

    assert time.process_time() - started < 10  # Quadratic time would be many minutes.
