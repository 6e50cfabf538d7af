//! `Idempotency-Key`, `expected_version` and `ETag`.

use crate::harness::*;
use crate::operations::*;

#[test]
fn a_move_whose_answer_was_lost_is_neither_refused_nor_played_twice() {
    let mut server = Server::start();
    let game = server.chess();
    let request = game
        .moving("white", "Nf3")
        .query("expected_version=0")
        .key("first");
    let connection = request.clone().query("wait_ms=60000").unanswered();
    let left = game.reaches(1);
    drop(connection);
    assert_eq!(request.send().ok(), left);

    // Nf3 is legal again, so a forgotten key would play it again.
    let later = game.play("Nf6 Ng1 Ng8");
    assert_eq!(request.send().ok(), left);
    server.restart();
    assert_eq!(request.send().ok(), left);
    assert_eq!(game.state(), later);
}

#[test]
fn every_action_can_be_repeated_with_its_key_after_the_game_is_over() {
    let server = Server::start();
    let game = server.chess();
    game.play("e4 e5");
    let requests = [
        ("white", "draw/offer"),
        ("black", "draw/decline"),
        ("black", "takeback/offer"),
        ("white", "takeback/accept"),
        ("white", "resign"),
    ]
    .map(|(side, route)| game.acting(side, route).key(route));
    let answers = requests.each_ref().map(|request| request.send().ok());
    assert_eq!(requests.map(|request| request.send().ok()), answers);
    game.state().has(json!({"version": 7}));
}

#[test]
fn a_key_belongs_to_one_request_of_one_seat_in_one_game() {
    let server = Server::start();
    let (game, other) = (server.chess(), server.chess());
    game.moving("white", "e4").key("k").send().ok();
    game.moving("black", "e5")
        .key("k")
        .send()
        .ok()
        .has(json!({"version": 2}));
    other.moving("white", "d4").key("k").send().ok();
    game.refuses(
        game.moving("white", "d4").key("k"),
        "idempotency_key_reused",
    );
    game.acting("white", "draw/offer").key("o").send().ok();
    game.refuses(
        game.acting("white", "takeback/offer").key("o"),
        "idempotency_key_reused",
    );
}

#[test]
fn a_refused_request_does_not_keep_its_key() {
    let server = Server::start();
    let game = server.chess();
    game.refuses(game.moving("white", "Ra4").key("k"), "path_blocked");
    game.moving("white", "e4").key("k").send().ok();
}

#[test]
fn a_retry_waits_as_the_original_would() {
    let server = Server::start();
    let game = server.chess();
    let request = game.moving("white", "e4").key("k");
    request.send().ok();
    let retry = request.query("wait_ms=60000").in_background();
    let replied = game.play("e5");
    assert_eq!(retry.join().unwrap().ok(), replied);
}

#[test]
fn a_move_made_for_an_earlier_position_is_not_played_in_the_current_one() {
    let server = Server::start();
    let game = server.chess();
    game.play("e4 e5");
    let on = |version: i64| {
        game.moving("white", "d4")
            .query(&format!("expected_version={version}"))
    };
    game.refuses(on(0), "stale_version");
    game.refuses(on(3), "stale_version");
    game.act("black", "draw/offer").ok();
    let resign = game.acting("white", "resign").query("expected_version=2");
    game.refuses(resign, "stale_version");
    on(2).send().ok().has(json!({"version": 4}));
    for bad in ["-1", "two", "1.5", "", "99999999999999999999999"] {
        let request = game
            .moving("black", "d5")
            .query(&format!("expected_version={bad}"));
        game.refuses(request, "invalid_request");
    }
}

#[test]
fn an_unchanged_game_is_not_sent_again() {
    let mut server = Server::start();
    let game = server.create(json!({"kind": "chess", "clock": {"per_move_ms": 600_000}}));
    let tag = game.get("").header("ETag").to_owned();
    let read = |tags: &str| game.request("GET", "").header("If-None-Match", tags).send();
    server.restart();
    for tags in [
        tag.clone(),
        format!("\"other\", {tag}"),
        format!("W/{}", tag.trim_start_matches("W/")),
    ] {
        let unchanged = read(&tags);
        assert_eq!(unchanged.with_status(304), Value::Null);
        assert_eq!(unchanged.header("ETag"), tag);
        assert_eq!(
            unchanged.header("Cache-Control"),
            game.get("").header("Cache-Control")
        );
        assert!(json!(unchanged.header("Server-Time")).instant() > 0);
    }
    game.act("white", "draw/offer").ok();
    let changed = read(&tag);
    changed.ok().has(json!({"version": 1}));
    assert_ne!(changed.header("ETag"), tag);
}

#[test]
fn a_request_for_another_etag_changes_nothing() {
    const ADMIN: &str = "the-admin-key";
    let server = Server::start_with(&[("PLYBOARD_ADMIN_KEY", ADMIN)]);
    let game = server.create(json!({"kind": "chess", "seats": {"black": {"open": true}}}));
    let tag = || game.get("").header("ETag").to_owned();
    for (request, status) in [
        (game.request("GET", ""), 200),
        (game.joining(json!({})), 200),
        (game.moving("white", "e4"), 200),
        (game.acting("white", "resign"), 200),
        (game.request("DELETE", "").bearer(ADMIN), 204),
    ] {
        let stale = request.clone().header("If-Match", "\"other\"");
        game.refuses(stale, "precondition_failed");
        let current = request.header("If-Match", &format!("\"other\", {}", tag()));
        current.send().with_status(status);
    }
}

#[test]
fn every_route_that_writes_answers_a_repeat_as_the_first_request_or_refuses_the_key() {
    let server = Server::start_with(&[("PLYBOARD_ADMIN_KEY", ADMIN_KEY)]);
    let document = server.get("/openapi.json").ok();
    for operation in operations(&document)
        .iter()
        .filter(|operation| operation.method != "GET")
    {
        let Staged { id, token } = staged(&server, operation);
        let caller = server.signed(token.as_deref().unwrap_or(ADMIN_KEY));
        let body = operation.bodies(&document)[0].clone();
        let request = calling(&caller, operation, &id)
            .body(body)
            .key(&format!("the one key of {}", fresh_name()));
        let (first, path) = (request.send(), &operation.path);
        if operation.spec["parameters"]
            .each("name")
            .items()
            .contains(&json!("Idempotency-Key"))
        {
            assert!(first.status < 300, "{path}: {}", first.status);
            let status = first.status;
            assert_eq!(
                request.send().with_status(status),
                first.with_status(status),
                "{path}"
            );
        } else {
            first.refused_for("invalid_request", "takes no Idempotency-Key");
        }
    }
    let seeking = server
        .account("Bob")
        .request("POST", "/api/challenge/ai")
        .body("level=1");
    assert_eq!(
        (seeking.clone().key("new").status(), seeking.status() < 300),
        (400, true)
    );
}
