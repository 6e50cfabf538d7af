//! Servers that are for members only, and what an API key hides. `permissions.rs` has a stranger at every route.

use crate::admins::club;
use crate::harness::*;

pub const MEMBERS_ONLY: (&str, &str) = ("PLYBOARD_MEMBERS_ONLY", "true");

#[test]
fn a_stranger_gets_the_page_and_the_sign_in_and_nothing_else() {
    let (server, teacher) = club(&[MEMBERS_ONLY]);
    let login = json!({"name": "ada", "password": "three unrelated words"});
    server
        .post("/v1/accounts", login.clone())
        .refused_for("unauthorized", "members only");
    teacher.post("/v1/accounts", login.clone()).with_status(201);
    let ada = server.signed(server.post("/v1/tokens", login).with_status(201)["token"].text());
    ada.post("/v1/accounts", json!({"name": "friend"}))
        .refused("forbidden");
    for path in [
        "/",
        "/static/js/main.js",
        "/favicon.ico",
        "/docs/",
        "/openapi.json",
    ] {
        assert_eq!(server.get(path).status, 200, "{path}");
    }

    let game = ada.chess();
    let of_game = |rest| format!("/v1/games/{}{rest}", game.id());
    for path in [
        of_game("/"),
        of_game("/board.svg"),
        of_game("/board.png"),
        of_game("/game.gif"),
        of_game("/pgn"),
        "/v1/accounts/ada".into(),
    ] {
        server
            .get(&path)
            .refused_for("unauthorized", "members only");
        assert_eq!(server.request("HEAD", &path).status(), 401);
        let answer = ada.get(&path);
        assert_eq!(answer.status, 200, "{answer:?}");
        assert!(
            answer
                .headers
                .get_all("Cache-Control")
                .iter()
                .any(|rule| rule == "private")
        );
    }
    let export = format!("/game/export/{}", game.id());
    for path in ["/api/user/ada", "/api/users/status?ids=ada", &export] {
        assert!(
            server.get(path).with_status(401)["error"]
                .text()
                .contains("members only")
        );
        assert_eq!(ada.get(path).status, 200, "{path}");
    }
    ada.get("/metrics").refused("forbidden");
    assert_eq!(teacher.get("/metrics").status, 200);
}

#[test]
fn a_seats_token_works_only_beside_a_members() {
    let (server, teacher) = club(&[MEMBERS_ONLY]);
    let ada = teacher.account("ada");
    let game = ada.chess();
    let as_ada = |request: Request| request.header("Member-Token", ada.token());
    game.mv("white", "e4")
        .refused_for("unauthorized", "Member-Token");
    as_ada(game.moving("white", "e4")).send().ok();
    // It would hide who made the game.
    let unsigned = server
        .request("POST", "/v1/games")
        .json(json!({"kind": "chess"}));
    as_ada(unsigned).send().refused("unauthorized");

    let mut events = as_ada(game.request("GET", "/events").bearer(game.token("black"))).stream();
    events.tells("moved");
    teacher
        .changing("ada", json!({"suspended": true}))
        .send()
        .ok();
    assert_eq!(events.count(), 0);
    as_ada(game.moving("black", "e5"))
        .send()
        .refused("suspended");
}

#[test]
fn the_api_key_opens_accounts_and_reads_the_metrics() {
    let server = Server::start_with(&[MEMBERS_ONLY, ("PLYBOARD_API_KEY", "sesame")]);
    let keyed = server.signed("sesame");
    keyed.account("ada").chess();
    assert_eq!(keyed.get("/metrics").status, 200);
    let said = failed_start(&Database::sqlite(), &[("PLYBOARD_MEMBERS_ONLY", "ture")]);
    assert!(said.contains("true or false"), "{said}");
}

#[test]
fn with_an_api_key_a_stranger_is_not_told_who_is_online() {
    let server = Server::start_with(&[("PLYBOARD_API_KEY", "sesame")]);
    let keyed = server.signed("sesame");
    let ada = keyed.account("ada");
    let _stream = ada.follow("/v1/me/events");
    for (caller, sees) in [
        (&*server, false),
        (&server.signed("guess"), false),
        (&keyed, true),
        (&ada, true),
    ] {
        assert_eq!(caller.get("/v1/accounts/ada").ok()["online"], sees);
        let status = caller.get("/api/users/status?ids=ada").ok();
        assert_eq!(status[0].get("online").is_some(), sees);
    }
}
