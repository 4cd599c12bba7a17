"""An OpenID provider that signs in whoever comes, and is strict with the client."""

import json
from base64 import b64encode, urlsafe_b64encode
from hashlib import sha256
from http.server import BaseHTTPRequestHandler
from secrets import token_urlsafe
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt

CLIENT = {"client_id": "hub", "client_secret": "s3cret"}


def offer_sign_in(issuer):
    """Tests then set `issuer.claims` for the ID token, and `issuer.details` for the user info."""
    issuer.RequestHandlerClass = _Endpoints
    issuer.codes, issuer.claims, issuer.details = {}, {}, {}


class _Endpoints(BaseHTTPRequestHandler):
    def do_GET(self):
        issuer, address = self.server, urlsplit(self.path)
        if address.path == "/authorization":
            asked = issuer.codes[code := token_urlsafe()] = dict(parse_qsl(address.query))
            query = urlencode({"code": code, "state": asked["state"]})
            self._reply(302, {}, location=f"{asked['redirect_uri']}?{query}")
        elif address.path == "/userinfo":
            self._reply(200, {"sub": "248289761001"} | issuer.details)
        elif address.path == "/keys":
            key = jwt.algorithms.RSAAlgorithm.to_jwk(issuer.key.public_key(), True)
            self._reply(200, {"keys": [key | {"kid": "one"}]})
        else:
            names = ("authorization", "token", "userinfo")
            endpoints = {f"{name}_endpoint": f"{issuer.url}/{name}" for name in names}
            self._reply(200, {"issuer": issuer.url, "jwks_uri": f"{issuer.url}/keys", **endpoints})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        asked = self.server.codes.pop(form["code"], {})
        challenge = urlsafe_b64encode(sha256(form["code_verifier"].encode()).digest()).rstrip(b"=")
        if (
            self.headers["Authorization"] != f"Basic {b64encode(b'hub:s3cret').decode()}"
            or asked.get("code_challenge") != challenge.decode()
            or asked["redirect_uri"] != form["redirect_uri"]
        ):
            return self._reply(400, {"error": "invalid_grant"})
        claims = {"aud": asked["client_id"], "nonce": asked["nonce"]} | self.server.claims
        return self._reply(200, {"id_token": self.server.token(**claims), "access_token": "opaque"})

    def _reply(self, status, document, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())

    def log_message(self, *_):
        pass
