"""Accounts, tokens, OAuth and administration."""

import base64
import hashlib
from urllib.parse import parse_qs, urlencode, urlsplit

import httpx
from calls import URL, Caller, admin, anyone, sign_up
from plyboard_client.api.accounts import (
    authorize_client,
    close_account,
    create_token,
    get_account,
    get_display_names,
    get_me,
    list_tokens,
    preview_authorization,
    rename_token,
    revoke_token,
    set_password,
)
from plyboard_client.api.administration import (
    get_admin_log,
    list_accounts,
    update_account,
)
from plyboard_client.models import (
    AccessToken,
    AccountChangeRequest,
    ConsentRequest,
    PasswordRequest,
    TokenChangeRequest,
    TokenRequest,
)


def test_a_scoped_token_is_made_renamed_and_revoked():
    password = "a long walk by the river"
    sign_up("Tess")(set_password, "Tess", body=PasswordRequest(password=password))
    credentials = TokenRequest(name="Tess", password=password)
    tess = Caller(anyone(create_token, body=credentials).token)
    limits = TokenRequest(scopes=["read"], expires_in_ms=3_600_000)
    made = tess(create_token, body=limits)
    reader = Caller(made.token)
    assert reader(get_me).name == "Tess"
    assert reader.refusal(create_token).code == "missing_scope"

    token = tess(rename_token, made.id, body=TokenChangeRequest(label="Wall"))
    assert (token.label, token.scopes) == ("Wall", ["read"])
    assert token.expires_at > token.created_at
    assert made.id in [each.id for each in tess(list_tokens).tokens]
    tess(revoke_token, made.id)
    assert reader.refusal(get_me).status == 401


def test_a_user_approves_a_client():
    user, verifier = sign_up("Olive"), "v" * 43
    digest = hashlib.sha256(verifier.encode()).digest()
    client = {"client_id": "Bridge", "redirect_uri": "http://127.0.0.1/done"}
    asked = {
        "response_type": "code",
        "scope": "play",
        "code_challenge_method": "S256",
        "code_challenge": base64.urlsafe_b64encode(digest).rstrip(b"="),
    }
    request = ConsentRequest(query=urlencode(client | asked))
    consent = user(preview_authorization, body=request)
    assert consent.client_id == "Bridge"
    assert {scope.name for scope in consent.scopes} == {"read", "play"}
    approval = user(authorize_client, body=request)

    # The exchange is not an operation of the document, which has only the type of its answer.
    (code,) = parse_qs(urlsplit(approval.redirect_to).query)["code"]
    grant = {"grant_type": "authorization_code", "code_verifier": verifier}
    answer = httpx.post(f"{URL}/api/token", data=client | grant | {"code": code})
    token = AccessToken.from_dict(answer.json())
    assert Caller(token.access_token)(get_me).name == "Olive"


def test_an_admin_finds_renames_and_erases_an_account():
    sign_up("Grase", display_name="Grace Hopper")
    (found,) = admin(list_accounts, q="Grase").accounts
    change = AccountChangeRequest(name="Grace", suspended=True)
    changed = admin(update_account, found.name, body=change)
    assert (changed.name, changed.suspended) == ("Grace", True)
    assert admin(get_account, "Grace").created_at == found.created_at
    names = admin(get_display_names, accounts="Grace").display_names
    assert names["Grace"] == "Grace Hopper"
    assert admin(get_admin_log).entries[0].account == "Grace"
    admin(close_account, "Grace", erase=True)
    assert anyone.refusal(get_account, "Grace").status == 404
