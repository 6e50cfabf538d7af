//! OAuth's authorization code flow. The consent screen is tested in `tests/browser`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::cluster::pair;
use crate::harness::*;
use crate::operations::ADMIN_KEY;

/// The example in RFC 7636.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";
const CALLBACK: &str = "https://bridge.example/done?room=1";

type Fields<'a> = &'a [(&'a str, &'a str)];

fn form(usual: Fields, changes: Fields) -> String {
    let kept =
        (usual.iter()).filter(|(name, _)| changes.iter().all(|(changed, _)| changed != name));
    let mut form = form_urlencoded::Serializer::new(String::new());
    form.extend_pairs(kept.chain(changes)).finish()
}

fn query(changes: Fields) -> String {
    let usual = [
        ("response_type", "code"),
        ("client_id", "bridge"),
        ("redirect_uri", CALLBACK),
        ("code_challenge_method", "S256"),
        ("code_challenge", CHALLENGE),
        ("scope", "play"),
        ("state", "a b&c"),
    ];
    form(&usual, changes)
}

fn approving(user: &Api, changes: Fields) -> Reply {
    user.post("/v1/authorizations", json!({"query": query(changes)}))
}

#[track_caller]
fn code_for(user: &Api, changes: Fields) -> String {
    let approval = approving(user, changes).with_status(201);
    let back = url::Url::parse(approval["redirect_to"].text()).unwrap();
    let value = |name| back.query_pairs().find(|(key, _)| key == name).unwrap().1;
    assert_eq!(value("state"), "a b&c");
    value("code").into()
}

fn exchanging(server: &Api, code: &str, changes: Fields) -> Request {
    let usual = [
        ("grant_type", "authorization_code"),
        ("code", code),
        ("code_verifier", VERIFIER),
        ("redirect_uri", CALLBACK),
        ("client_id", "bridge"),
    ];
    server
        .request("POST", "/api/token")
        .body(form(&usual, changes))
}

#[track_caller]
fn client_for(server: &Api, code: &str) -> Api {
    server.signed(exchanging(server, code, &[]).send().ok()["access_token"].text())
}

#[track_caller]
fn assert_error(reply: Reply, error: &str, cause: &str) {
    let refusal = reply.with_status(400);
    assert_eq!(refusal["error"], error, "{reply:?}");
    assert!(
        refusal["error_description"].text().contains(cause),
        "{reply:?}"
    );
}

#[test]
fn a_client_gets_a_token_with_its_scopes_and_gives_it_up() {
    let server = Server::start_with(&[
        ("PLYBOARD_MEMBERS_ONLY", "true"),
        ("PLYBOARD_API_KEY", "an-api-key-0123456789"),
        ("PLYBOARD_ADMIN_KEY", ADMIN_KEY),
    ]);
    let ada = server.signed(ADMIN_KEY).account("Ada");
    let asked = [
        ("scope", "board:play email:read webhooks admin"),
        ("prompt", "x"),
    ];
    let screen = server.get(&format!("/oauth?{}", query(&asked)));
    assert!(
        screen
            .header("Content-Security-Policy")
            .contains("frame-ancestors 'none'")
    );
    assert_eq!(
        (screen.status, screen.header("X-Frame-Options")),
        (200, "DENY")
    );
    let shown = server.post("/v1/authorizations/preview", json!({"query": query(&[])}));
    shown.ok().has(json!({
        "client": "bridge.example",
        "scopes": [{"name": "read"}, {"name": "play"}],
        "deny_url": format!("{CALLBACK}&error=access_denied&state=a+b%26c"),
    }));

    let answer = exchanging(&server, &code_for(&ada, &asked), &[]).send();
    assert_eq!(answer.header("Cache-Control"), "no-store");
    let answer = answer.ok();
    answer.has(json!({"token_type": "Bearer", "expires_in": 365 * 86_400, "scope": "board:play email:read webhooks"}));
    let client = server.signed(answer["access_token"].text());
    client.chess();
    client.get("/v1/tokens").refused("missing_scope");
    approving(&client, &[]).refused("missing_scope");
    let listed =
        json!({"label": "bridge.example (bridge)", "scopes": ["read", "play", "webhooks"]});
    ada.get("/v1/tokens").ok()["tokens"][1].has(listed);

    client
        .request("DELETE", "/api/token")
        .send()
        .with_status(204);
    client
        .request("DELETE", "/api/token")
        .send()
        .with_status(401);
    ada.get("/v1/me").ok();
}

#[test]
fn a_code_gets_one_try_and_only_as_it_was_given() {
    let server = Server::start();
    let ada = server.account("Ada");
    let wrong = VERIFIER.replace('d', "e");
    for change in [
        ("code_verifier", wrong.as_str()),
        ("code_verifier", CHALLENGE),
        ("code_verifier", "short"),
        ("redirect_uri", "https://bridge.example/done"),
        ("client_id", "other"),
    ] {
        let code = code_for(&ada, &[]);
        assert_error(
            exchanging(&server, &code, &[change]).send(),
            "invalid_grant",
            change.0,
        );
        assert_error(
            exchanging(&server, &code, &[]).send(),
            "invalid_grant",
            "used",
        );
    }
    assert_error(
        exchanging(&server, "none", &[]).send(),
        "invalid_grant",
        "unknown",
    );

    let code = code_for(&ada, &[]);
    for field in [
        "grant_type",
        "code",
        "code_verifier",
        "redirect_uri",
        "client_id",
    ] {
        assert_error(
            exchanging(&server, &code, &[(field, "")]).send(),
            "invalid_request",
            field,
        );
    }
    let refresh = exchanging(&server, &code, &[("grant_type", "refresh_token")]);
    assert_error(refresh.send(), "unsupported_grant_type", "grant_type");
    assert_error(refresh.body("{").send(), "invalid_request", "JSON");
    let basic = exchanging(&server, &code, &[("client_id", "")]);
    let answer = basic
        .header("Authorization", "Basic YnJpZGdlOg==")
        .send()
        .ok();
    let client = server.signed(answer["access_token"].text());
    client.get("/v1/me").ok();
    assert_error(
        exchanging(&server, &code, &[]).send(),
        "invalid_grant",
        "revoked",
    );
    client.get("/v1/me").refused("unauthorized");

    let code = code_for(&ada, &[]);
    server
        .database
        .execute("UPDATE authorization_codes SET expires_at = expires_at - 120000");
    assert_error(
        exchanging(&server, &code, &[]).send(),
        "invalid_grant",
        "expired",
    );
}

#[test]
fn a_client_id_in_the_basic_header_may_be_form_encoded_or_not() {
    let server = Server::start();
    let ada = server.account("Ada");
    let exchange = |id: &str, name: &str| {
        let code = code_for(&ada, &[("client_id", id)]);
        let header = format!("basic {}", STANDARD.encode(format!("{name}:")));
        let request = exchanging(&server, &code, &[("client_id", "")]);
        request.header("Authorization", &header).send()
    };
    for (id, name) in [
        ("my bridge", "my bridge"),
        ("my bridge", "my+bridge"),
        ("my bridge", "my%20bridge"),
        ("c++ bridge", "c++ bridge"),
        ("https://bridge.example", "https://bridge.example"),
        ("https://bridge.example", "https%3A%2F%2Fbridge.example"),
    ] {
        exchange(id, name).ok();
    }
    assert_error(
        exchange("my bridge", "my+ferry"),
        "invalid_grant",
        "client_id",
    );
}

#[test]
fn a_clients_token_has_no_more_than_the_token_that_allowed_it() {
    let server = Server::start();
    let ada = server.account("Ada");
    let terms = json!({"scopes": ["account", "play"], "expires_in_ms": 600_000});
    let made = ada.post("/v1/tokens", terms).with_status(201);
    let limited = server.signed(made["token"].text());
    approving(&limited, &[("scope", "archive")]).refused_for("missing_scope", "archive");
    client_for(&server, &code_for(&limited, &[]));
    let listed = ada.get("/v1/tokens").ok();
    assert_eq!(listed["tokens"][2]["expires_at"], made["expires_at"]);

    let code = code_for(&limited, &[]);
    limited
        .request("DELETE", "/api/token")
        .send()
        .with_status(204);
    assert_error(
        exchanging(&server, &code, &[]).send(),
        "invalid_grant",
        "signed out",
    );
}

#[test]
fn a_faulty_request_is_refused_and_redirects_nowhere() {
    let server = Server::start();
    let ada = server.account("Ada");
    let addresses = "javascript:alert(1) JavaScript://a.example/%0aalert(1) java\tscript:alert(1) data:text/html,x \
        blob:https://a.example/1 file:///x /here //a.example https://a.example/#x https://club.example@a.example/";
    let mut faults =
        Vec::from_iter((addresses.split(' ')).map(|uri| ("redirect_uri", uri, "invalid_request")));
    faults.extend([
        ("response_type", "token", "unsupported_response_type"),
        ("code_challenge_method", "plain", "invalid_request"),
        ("code_challenge_method", "", "invalid_request"),
        ("code_challenge", "", "invalid_request"),
        ("code_challenge", "abc", "invalid_request"),
        ("client_id", "a\u{202e}b", "invalid_request"),
        ("scope", "play fly", "invalid_scope"),
    ]);
    for (name, value, error) in faults {
        let opening = server.request("GET", &format!("/oauth?{}", query(&[(name, value)])));
        assert_error(opening.send(), error, name);
        let page = opening.header("Accept", "text/html").send();
        assert_eq!((page.status, page.headers.get("Location")), (400, None));
        approving(&ada, &[(name, value)]).refused_for("invalid_request", name);
    }
    let twice = format!("/oauth?{}&redirect_uri=https://b.example", query(&[]));
    assert_error(server.get(&twice), "invalid_request", "once");
}

#[test]
fn the_user_is_told_who_really_gets_the_code() {
    let server = Server::start();
    let ada = server.account("Ada");
    for (uri, client, kind) in [
        ("http://127.0.0.1:49152/done", "127.0.0.1:49152", "loopback"),
        ("http://[::1]:8/", "[::1]:8", "loopback"),
        (
            "http://localhost.a.example",
            "localhost.a.example",
            "insecure_site",
        ),
        ("HTTPS://A.example:443\\@b.example", "a.example", "site"),
        ("com.example.app:/done", "com.example.app:", "app"),
        ("myapp://club.example/done", "myapp:", "app"),
    ] {
        let changes = [("redirect_uri", uri)];
        let shown = server.post(
            "/v1/authorizations/preview",
            json!({"query": query(&changes)}),
        );
        shown
            .ok()
            .has(json!({"client": client, "client_kind": kind}));
        exchanging(&server, &code_for(&ada, &changes), &changes)
            .send()
            .ok();
    }
}

#[test]
fn a_page_on_another_site_can_exchange_its_code_and_read_why_a_token_fails() {
    let server = Server::start_with(&[("PLYBOARD_PUBLIC_URL", "https://club.example")]);
    let code = code_for(&server.account("Ada"), &[]);
    let from_page = |request: Request| request.header("Origin", "https://bridge.example").send();
    let asking = server.request("OPTIONS", "/api/token");
    let asking = asking.header("Access-Control-Request-Method", "DELETE");
    let allowed = from_page(asking.header("Access-Control-Request-Headers", "authorization"));
    assert!(
        allowed
            .header("Access-Control-Allow-Methods")
            .contains("DELETE")
    );
    for status in [200, 400] {
        let answer = from_page(exchanging(&server, &code, &[]));
        assert_eq!(
            (answer.status, answer.header("Access-Control-Allow-Origin")),
            (status, "*")
        );
        let exposed = answer.header("Access-Control-Expose-Headers");
        assert!(exposed.contains("www-authenticate"));
    }
}

#[test]
#[ignore = "needs PLYBOARD_TEST_POSTGRES"]
fn a_code_works_on_any_server_and_once_on_all() {
    let [a, b] = pair();
    let ada = a.account("Ada");
    let client = client_for(&b, &code_for(&ada, &[]));
    a.signed(client.token()).get("/v1/me").ok();

    let code = code_for(&ada, &[]);
    let replies = race([&a, &b, &a, &b].map(|server| exchanging(server, &code, &[])));
    let won = Vec::from_iter(replies.iter().filter(|reply| reply.status == 200));
    assert_eq!(won.len(), 1);
    for server in [&a, &b] {
        let stolen = server.signed(won[0].ok()["access_token"].text());
        stolen.get("/v1/me").refused("unauthorized");
    }
}
