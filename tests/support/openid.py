"""An OpenID provider's public documents on loopback, and tokens signed with its key."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa


def new_key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


class Issuer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Documents)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key = new_key()

    def token(self, *, key=None, algorithm="RS256", **claims):
        """A token for alice@example.com. A claim given as None is left out."""
        usual = {
            "iss": self.url,
            "sub": "248289761001",
            "exp": time.time() + 600,
            "email": "alice@example.com",
            "email_verified": True,
        }
        claims = {name: value for name, value in (usual | claims).items() if value is not None}
        return jwt.encode(claims, self.key if key is None else key, algorithm, {"kid": "one"})


class _Documents(BaseHTTPRequestHandler):
    def do_GET(self):
        url, key = self.server.url, self.server.key.public_key()
        if self.path == "/keys":
            document = {"keys": [jwt.algorithms.RSAAlgorithm.to_jwk(key, True) | {"kid": "one"}]}
        else:
            document = {"issuer": url, "jwks_uri": f"{url}/keys"}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())

    def log_message(self, *_):
        pass


@contextmanager
def running_issuer():
    with Issuer() as issuer:
        threading.Thread(target=issuer.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield issuer
        finally:
            issuer.shutdown()
