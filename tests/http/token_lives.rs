//! A token's expiry, its last use and its name, and what ends with it.

use crate::harness::*;
use crate::operations::ADMIN_KEY;

/// Long enough for a test to set up what the token is to hold, on a busy machine.
const SHORT_LIFE_MS: i64 = 4000;

fn with_life(account: &Api, ms: i64) -> Api {
    let made = account.post("/v1/tokens", json!({"expires_in_ms": ms}));
    account.signed(made.with_status(201)["token"].text())
}

#[track_caller]
fn assert_invalid(reply: Reply) {
    reply.refused_for("unauthorized", "expired");
    let challenge = reply.header("WWW-Authenticate");
    assert_eq!(challenge, r#"Bearer error="invalid_token""#);
}

/// Opens each kind of stream and wait with `doomed`, and sees that all of them stop after `end`.
fn assert_all_ends(server: &Api, doomed: impl FnOnce(&Api) -> Api, end: impl FnOnce(&Api)) {
    let boss = server.signed(ADMIN_KEY);
    let (ada, bob) = (boss.account("Ada"), boss.account("Bob"));
    let game = ada.rated_against(&bob);
    let path = format!("/v1/games/{}", game.id());
    let event = Event::new(&bob, json!({}));
    let challenge = bob.challenge(json!({"kind": "chess", "to": "Ada"}));
    let chess = ada.settling(&challenge, "accept").send().ok();
    let doomed = doomed(&ada);

    let streams = [
        "/v1/me/events",
        "/v1/events",
        &format!("{path}/events"),
        &format!("/v1/tournaments/{}/events", event.id()),
    ]
    .map(|path| doomed.follow(path));
    let lichess = [
        ("GET", "/api/stream/event"),
        (
            "GET",
            &format!("/api/board/game/stream/{}", chess["id"].text()),
        ),
        ("POST", "/api/board/seek?time=5&increment=0"),
    ]
    .map(|(method, path)| doomed.request(method, path).lines());
    let import = doomed.post("/v1/imports", json!({})).with_status(201);
    let wait = format!("{path}?after_version=999&wait_ms=60000");
    let waits = [
        doomed.request("GET", &wait),
        (server.request("GET", &wait).bearer("a seat's")).header("Member-Token", doomed.token()),
    ]
    .map(Request::in_background);
    let moving = game.moving("x", "b2").bearer(doomed.token());
    let moving = moving.query("wait_ms=60000").in_background();
    eventually("the move", || (game.state()["turn"] == "o").then_some(()));

    end(&doomed);
    for wait in waits {
        assert_invalid(wait.join().unwrap());
    }
    moving.join().unwrap().ok().has(json!({"turn": "o"}));
    for stream in streams {
        stream.for_each(drop);
    }
    for lines in lichess {
        lines.for_each(drop);
    }
    eventually("the seek's end", || {
        (bob.get("/v1/challenges").ok()["challenges"] == json!([])).then_some(())
    });
    assert_invalid(doomed.get("/v1/me"));
    let by_import = server.signed(import["token"].text());
    let reading = by_import.request("GET", &format!("/v1/imports/{}", import["id"].text()));
    let reading = reading.header("Member-Token", ada.token());
    reading.send().refused("unauthorized");
}

fn club() -> Server {
    Server::start_with(&[
        ("PLYBOARD_MEMBERS_ONLY", "true"),
        ("PLYBOARD_ADMIN_KEY", ADMIN_KEY),
    ])
}

#[test]
fn streams_waits_seeks_and_imports_tokens_end_when_their_token_expires() {
    assert_all_ends(&club(), |ada| with_life(ada, SHORT_LIFE_MS), |_| {});
}

#[test]
fn they_end_when_it_is_revoked_too() {
    let revoke = |doomed: &Api| {
        _ = doomed
            .request("DELETE", "/api/token")
            .send()
            .with_status(204)
    };
    assert_all_ends(&club(), |ada| ada.scoped(&["play", "archive"]), revoke);
}

#[test]
fn an_expired_token_is_refused_unlisted_and_deleted_and_takes_no_room() {
    let mut server = Server::start();
    let (ada, bob) = (server.account("Ada"), server.account("Bob"));
    let game = ada.rated_against(&bob);
    let expired = with_life(&ada, 1);
    eventually("expiry", || {
        (expired.get("/v1/me").status == 401).then_some(())
    });
    assert_invalid(game.moving("x", "b2").bearer(expired.token()).send());
    assert_invalid(expired.post("/v1/games", json!({"kind": "chess"})));
    assert_invalid(expired.request("DELETE", "/v1/accounts/Ada").send());
    let refusal = expired.get("/api/account");
    assert!(refusal.header("WWW-Authenticate").contains("invalid_token"));
    let test = server
        .request("POST", "/api/token/test")
        .body(expired.token());
    assert_eq!(test.send().ok(), json!({expired.token(): null}));

    for _ in 1..100 {
        with_life(&ada, 600_000);
    }
    ada.post("/v1/tokens", json!({})).refused("limit_reached");
    let listed = ada.get("/v1/tokens").ok();
    assert_eq!(listed["tokens"].items().len(), 100);
    server.restart();
    let rows = || {
        server
            .database
            .execute("UPDATE tokens SET id = id WHERE account = 'Ada'")
    };
    eventually("tidying", || (rows() == 100).then_some(()));
}

#[test]
fn a_token_shows_its_last_use_and_can_be_renamed() {
    let mut server = Server::start();
    let opened = server.post(
        "/v1/accounts",
        json!({"name": "Ada", "token_label": "phone"}),
    );
    let ada = server.signed(opened.with_status(201)["token"].text());
    let made = ada.post("/v1/tokens", json!({"expires_in_ms": 600_000}));
    let made = made.with_status(201);
    let listed = || ada.get("/v1/tokens").ok()["tokens"].take();
    listed().has(json!([{"label": "phone"}, {"label": null, "last_used_at": null}]));

    let token = made["token"].text();
    server.signed(token).get("/v1/me").ok();
    let used = listed()[1]["last_used_at"].instant();
    assert!(used >= listed()[1]["created_at"].instant());
    let stored = "UPDATE tokens SET id = id WHERE last_used_at IS NOT NULL";
    eventually("the uses", || {
        (server.database.execute(stored) == 2).then_some(())
    });
    server.restart();
    assert_eq!(listed()[1]["last_used_at"].instant(), used);
    let test = server.request("POST", "/api/token/test").body(token);
    assert_eq!(
        test.send().ok()[token]["expires"],
        made["expires_at"].instant()
    );

    let rename = |by: &Api, label: &str| {
        let request = by.request("PATCH", &format!("/v1/tokens/{}", made["id"].text()));
        request.json(json!({"label": label})).send()
    };
    rename(&ada, " tablet ")
        .ok()
        .has(json!({"label": "tablet", "current": false}));
    rename(&ada, "a\nb").refused_for("invalid_request", "label");
    rename(&server.account("Bob"), "mine").refused("not_found");
    assert_eq!(listed()[1]["label"], "tablet");
}

#[test]
fn a_name_may_be_typed_with_its_at_sign() {
    let server = Server::start();
    let (ada, _bob) = (server.account("@Ada"), server.account("Bob"));
    server
        .get("/v1/accounts/@ada")
        .ok()
        .has(json!({"name": "Ada"}));
    let challenge = ada.challenge(json!({"kind": "chess", "to": "@Bob"}));
    assert_eq!(challenge["to"], "Bob");
    let game = ada.create(json!({"kind": "chess", "seats": {"white": {"account": "@Ada"}}}));
    assert_eq!(server.list("account=@Ada").each("id"), json!([game.id()]));
    let doubled = server.post("/v1/accounts", json!({"name": "@@Eve"}));
    doubled.refused("invalid_request");
}
