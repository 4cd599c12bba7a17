import pytest

from ops_common.errors import UserError
from ops_common.identity import Caller
from ops_common.oidc import Provider
from ops_common.settings import load_settings
from ops_common.settings.auth import OidcSettings
from tests.support.openid import new_key, running_issuer
from tests.support.program import free_port, write_settings


@pytest.fixture(scope="module")
def issuer():
    with running_issuer() as running:
        yield running


def identify(issuer, claims, **settings):
    provider = Provider(OidcSettings(**{"issuer": issuer.url} | settings))
    return provider.caller(provider.verify(issuer.token(**{"aud": "ops"} | claims), "ops"), "http")


@pytest.mark.parametrize(
    ("claim", "groups"), [(["sre", 7], ("sre",)), ("sre", ("sre",)), (None, ())]
)
def test_a_token_names_a_person_and_their_groups(issuer, claim, groups):
    assert identify(issuer, {"groups": claim}) == Caller("oidc:alice@example.com", "http", groups)


def test_only_a_link_in_the_settings_reaches_a_local_account(issuer):
    assert identify(issuer, {"sub": "root"}, user_claim="sub").user == "oidc:root"
    assert identify(issuer, {}, accounts={"alice@example.com": "alice"}).user == "alice"


@pytest.mark.parametrize(
    ("claims", "reason"),
    [
        ({"iss": "https://other.example"}, "Invalid issuer"),
        ({"aud": "another-app"}, "Audience doesn't match"),
        ({"aud": None}, 'missing the "aud"'),
        ({"exp": 1}, "expired"),
        ({"exp": None}, 'missing the "exp"'),
        ({"key": new_key()}, "Signature verification failed"),
        ({"key": "s" * 32, "algorithm": "HS256"}, "alg value is not allowed"),
        ({"key": "", "algorithm": "none"}, "alg value is not allowed"),
        ({"email_verified": False}, "has not verified"),
        ({"email_verified": None}, "has not verified"),
        ({"email": None}, "no usable 'email'"),
        ({"email": "a@example.com\napproved"}, "no usable 'email'"),
    ],
)
def test_a_bad_token_is_refused_with_the_reason(issuer, claims, reason):
    with pytest.raises(UserError, match=reason):
        identify(issuer, claims)


def test_a_wrong_issuer_setting_is_explained(issuer):
    for url, advice in {
        f"{issuer.url}/": "calls itself",
        f"http://127.0.0.1:{free_port()}": r"Check auth\.oidc\.issuer",
    }.items():
        with pytest.raises(UserError, match=advice):
            Provider(OidcSettings(issuer=url)).verify(issuer.token(), "ops")


def test_the_issuer_needs_tls(tmp_path):
    with pytest.raises(UserError, match=r"auth\.oidc\.issuer: use an https://"):
        load_settings(write_settings(tmp_path, auth={"oidc": {"issuer": "http://id.example"}}))
