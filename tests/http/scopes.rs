//! What a token may do when it has only some of its account's rights.

use crate::harness::*;
use crate::operations::*;

const ALL: [&str; 7] = [
    "read", "play", "archive", "organise", "webhooks", "account", "admin",
];
const PASSWORD: &str = "analytical engine";

fn all_but(scope: &str) -> Vec<&'static str> {
    ALL.into_iter().filter(|&other| other != scope).collect()
}

fn with_admin_key() -> (Server, Api) {
    let server = Server::start_with(&[("PLYBOARD_ADMIN_KEY", ADMIN_KEY)]);
    let boss = server.signed(ADMIN_KEY);
    (server, boss)
}

#[track_caller]
fn assert_lacks(reply: Reply, scope: &str) {
    reply.refused_for("missing_scope", &format!("\"{scope}\""));
    assert_eq!(
        reply.header("WWW-Authenticate"),
        format!(r#"Bearer error="insufficient_scope", scope="{scope}""#)
    );
}

#[test]
fn every_operation_needs_the_scope_that_the_document_gives_it_and_no_other() {
    let (server, _) = with_admin_key();
    let document = server.get("/openapi.json").ok();
    for operation in operations(&document) {
        let name = operation.spec["operationId"].text();
        let ways = operation.spec["security"].as_array();
        let documented = ways
            .into_iter()
            .flatten()
            .find_map(|way| way["oauth"][0].as_str());
        let scope = match documented {
            Some(scope) => scope,
            None if operation.method == "GET" => "read",
            None if ["view_position", "preview_authorization"].contains(&name) => "read",
            None => panic!("{name} has no scope in src/api/scopes.rs"),
        };
        let Staged { mut id, token } = staged(&server, &operation);
        // Where the call is in order for a seat or a key, any account will do: the scope is checked first.
        let account = match token.filter(|token| token.starts_with("plyboard_")) {
            Some(token) => server.signed(&token),
            None => server.account(&fresh_name()),
        };
        if name == "give_time" {
            id = account
                .rated_against(&server.account(&fresh_name()))
                .id()
                .into();
        }
        // The examples enter and withdraw others, which is the organiser's right.
        let body = match name {
            "join_tournament" | "withdraw_from_tournament" => String::new(),
            _ => operation.bodies(&document)[0].replace("Ada", &fresh_name()),
        };
        let call = |scopes: &[&str]| calling(&account.scoped(scopes), &operation, &id).body(&body);
        if scope != "read" {
            assert_lacks(call(&all_but(scope)).send(), scope);
        }
        let allowed = call(&[scope]);
        // A first password is the one thing that takes every scope.
        if operation.method == "GET" && allowed.status() < 400 || name == "set_password" {
            continue;
        }
        let reply = allowed.send();
        assert!(!reply.body.contains("missing_scope"), "{reply:?}");
    }
}

/// Each handler of Lichess's API, its scope, and a call of it.
const LICHESS: &str = "
    lichess_move play POST /api/bot/game/ID/move/e2e4
    lichess_game_stream play GET /api/board/game/stream/ID
    lichess_end play POST /api/bot/game/ID/resign
    lichess_offer play POST /api/board/game/ID/draw/yes
    lichess_add_time play POST /api/round/ID/add-time/15
    lichess_send_chat play POST /api/bot/game/ID/chat?room=player&text=hi
    lichess_read_chat play GET /api/bot/game/ID/chat
    lichess_unsupported play POST /api/board/game/ID/berserk
    lichess_challenge_ai play POST /api/challenge/ai?level=1
    lichess_challenge play POST /api/challenge/Bob
    lichess_answer play POST /api/challenge/ID/cancel
    lichess_seek play POST /api/board/seek
    lichess_upgrade play POST /api/bot/account/upgrade
    lichess_playing read GET /api/account/playing
    lichess_events read GET /api/stream/event
    lichess_challenges read GET /api/challenge
    lichess_token_test read POST /api/token/test
    exchange_code read POST /api/token
    revoke_own_token read DELETE /api/token
    lichess_account read GET /api/account
    lichess_user read GET /api/user/Bob
    lichess_status read GET /api/users/status?ids=Bob
    lichess_online_bots read GET /api/bot/online
    lichess_tournament read GET /api/tournament/EVENT
    lichess_export_user read GET /api/games/user/Ada
    lichess_export_ids read POST /api/games/export/_ids
    lichess_export read GET /game/export/ID
";

#[test]
fn lichess_routes_need_their_scopes() {
    let server = Server::start();
    let (ada, bob) = (server.account("Ada"), server.account("Bob"));
    let challenge = bob.challenge(json!({"kind": "chess", "to": "Ada", "side": "black"}));
    let (id, other) = (challenge["id"].text(), ada.scoped(&all_but("play")));
    ada.settling(&challenge, "accept").send().ok();
    let (reader, event) = (ada.scoped(&[]), Event::new(&bob, json!({"kind": "chess"})));
    let services = include_str!("../../src/api/lichess/mod.rs").split(".service(");
    for service in services.skip(1) {
        let (_, handler) = service.split_once(')').unwrap().0.split_once("::").unwrap();
        let row =
            (LICHESS.lines()).find_map(|row| row.trim().strip_prefix(handler)?.strip_prefix(' '));
        let row = row.unwrap_or_else(|| panic!("{handler} has no scope"));
        let (scope, call) = row.split_once(' ').unwrap();
        let (method, path) = call.split_once(' ').unwrap();
        let path = path.replace("ID", id).replace("EVENT", event.id());
        if scope == "read" {
            let status = ada.scoped(&[]).request(method, &path).status();
            // No code is sent with the exchange.
            assert!(
                status < 300 || (handler, status) == ("exchange_code", 400),
                "{call}"
            );
        } else {
            let refusal = other.request(method, &path).send().with_status(403);
            assert!(refusal["error"].text().contains("\"play\""), "{call}");
        }
    }
    let player = ada.scoped(&["play"]);
    let moved = player.request("POST", &format!("/api/bot/game/{id}/move/e2e4"));
    moved.send().ok();

    let tested = |api: &Api| {
        let test = server.request("POST", "/api/token/test").body(api.token());
        test.send().ok()[api.token()]["scopes"].clone()
    };
    assert_eq!(tested(&reader), "challenge:read,preference:read,read");
    assert!(tested(&player).text().starts_with("bot:play,board:play,"));
    assert!(!tested(&other).text().contains("play"));
}

#[test]
fn a_token_that_only_reads_cannot_use_its_accounts_seat_or_import() {
    let server = Server::start();
    let (ada, bob) = (server.account("Ada"), server.account("Bob"));
    let (game, reader) = (ada.rated_against(&bob), ada.scoped(&["read"]));
    let moving = || game.moving("x", "b2").key("first");
    assert_lacks(moving().bearer(reader.token()).send(), "play");
    moving().bearer(ada.scoped(&["play"]).token()).send().ok();
    assert_lacks(moving().bearer(reader.token()).send(), "play");

    let importing = ada.request("POST", "/v1/import?unlisted=true");
    let report = importing.body("1. e4 *").send().ok();
    let import = report["import"]["id"].text();
    reader.get(&format!("/v1/imports/{import}")).ok();
    assert_eq!(reader.list(&format!("import={import}")).items().len(), 1);
    let undo = reader.request("DELETE", &format!("/v1/imports/{import}"));
    assert_lacks(undo.send(), "archive");
}

#[test]
fn only_a_token_that_may_play_hears_of_messages() {
    let server = Server::start();
    let (ada, bob) = (server.account("Ada"), server.account("Bob"));
    let game = ada.rated_against(&bob);
    let [mut reader, mut player] =
        ["read", "play"].map(|scope| bob.scoped(&[scope]).follow("/v1/me/events"));
    crate::messages::say(&game, "x", "Hello");
    game.act("x", "resign").ok();
    player.tells("message game_finished");
    reader.tells("game_finished");
}

#[test]
fn a_repeat_by_another_token_gets_no_imports_token() {
    let server = Server::start();
    let ada = server.account("Ada");
    let open = |api: &Api| api.request("POST", "/v1/imports").key("once").send();
    let first = open(&ada).with_status(201);
    assert_eq!(open(&ada).with_status(201)["token"], first["token"]);
    assert_lacks(open(&ada.scoped(&["play"])), "archive");
    let repeat = open(&ada.scoped(&["archive"])).with_status(201);
    assert_eq!(
        (&repeat["id"], &repeat["token"]),
        (&first["id"], &Value::Null)
    );
}

#[test]
fn an_admins_token_is_an_admins_only_with_that_scope() {
    let (server, boss) = with_admin_key();
    let (teacher, pupil) = (boss.admin("teacher"), server.account("pupil"));
    let event = Event::new(&pupil, json!({}));
    let secret = server.create(json!({"kind": "chess", "unlisted": true}));
    let (plain, admin) = (
        teacher.scoped(&all_but("admin")),
        teacher.scoped(&["admin"]),
    );
    assert_eq!(plain.list(""), json!([]));
    assert_eq!(admin.list("").each("id"), json!([secret.id()]));
    let tournament = format!("/v1/tournaments/{}", event.id());
    for (method, path, body) in [
        ("GET", "/v1/accounts", Value::Null),
        ("PATCH", "/v1/accounts/pupil", json!({"display_name": "P"})),
        ("POST", "/v1/tokens", json!({"name": "pupil"})),
        (
            "PUT",
            "/v1/accounts/pupil/password",
            json!({"password": PASSWORD}),
        ),
        (
            "POST",
            &format!("{tournament}/join"),
            json!({"account": "pupil"}),
        ),
        ("POST", &format!("{tournament}/cancel"), json!({})),
        ("DELETE", &format!("/v1/games/{}", secret.id()), Value::Null),
        ("DELETE", "/v1/accounts/pupil", Value::Null),
    ] {
        let send = |api: &Api| match &body {
            Value::Null => api.request(method, path).send(),
            body => api.request(method, path).json(body.clone()).send(),
        };
        assert_lacks(send(&plain), "admin");
        let reply = send(&admin);
        assert!(reply.status < 300, "{reply:?}");
    }
    assert_lacks(admin.post("/v1/tokens", json!({})), "account");
    assert_lacks(admin.post("/v1/games", json!({"kind": "chess"})), "play");
}

#[test]
fn entering_oneself_is_playing_and_entering_others_is_organising() {
    let server = Server::start();
    let ada = server.account("Ada");
    let event = Event::new(&ada, json!({}));
    let (player, organiser) = (ada.scoped(&["play"]), ada.scoped(&["organise"]));
    assert_lacks(event.ask(&player, "join", json!({"bot": 1})), "organise");
    assert_lacks(
        event.ask(&organiser, "join", json!({"account": "Ada"})),
        "play",
    );
    event.ask(&organiser, "join", json!({"bot": 1})).ok();
    event.ask(&player, "join", json!({"account": "Ada"})).ok();
}

#[test]
fn no_token_makes_one_with_more_scopes_or_a_longer_life() {
    let server = Server::start();
    let opening = json!({"name": "Ada", "password": PASSWORD});
    server
        .post("/v1/accounts", opening.clone())
        .with_status(201);
    let whole = server.post("/v1/tokens", opening).with_status(201);
    whole.has(json!({"scopes": ALL, "expires_at": null}));
    let asked = json!({"name": " @ada", "password": PASSWORD, "scopes": [" Account", "board:play"], "expires_in_ms": 600_000});
    let made = server.post("/v1/tokens", asked).with_status(201);
    let limits =
        json!({"scopes": ["read", "play", "account"], "expires_at": made["expires_at"].text()});
    made.has(limits.clone());

    let make = |body| server.signed(made["token"].text()).post("/v1/tokens", body);
    make(json!({})).with_status(201).has(limits);
    assert_lacks(make(json!({"scopes": ["archive"]})), "archive");
    make(json!({"expires_in_ms": 600_001})).refused_for("forbidden", "outlives");
    let less = make(json!({"scopes": [], "expires_in_ms": 1000})).with_status(201);
    assert_eq!(less["scopes"], json!(["read"]));
    assert!(less["expires_at"].instant() < made["expires_at"].instant());
    make(json!({"scopes": ["fly"]})).refused_for("invalid_request", "\"fly\"");
    for life in [0, -1, i64::MAX] {
        make(json!({"expires_in_ms": life})).refused_for("invalid_request", "expires_in_ms");
    }
}

#[test]
fn a_limited_token_cannot_give_its_account_a_first_password() {
    let server = Server::start();
    let bot = server.account("Bot");
    let set = |api: &Api| {
        let request = api.request("PUT", "/v1/accounts/Bot/password");
        request.json(json!({"password": PASSWORD})).send()
    };
    assert_lacks(set(&bot.scoped(&["account"])), "play");
    let brief = bot.post("/v1/tokens", json!({"expires_in_ms": 600_000}));
    let brief = server.signed(brief.with_status(201)["token"].text());
    set(&brief).refused_for("forbidden", "expires");
    set(&bot).with_status(204);
    let change = json!({"password": "difference engine", "old_password": PASSWORD});
    let request = bot
        .scoped(&["account"])
        .request("PUT", "/v1/accounts/@Bot/password");
    request.json(change).send().with_status(204);
}

#[test]
fn whoever_a_member_token_lets_in_has_only_its_scopes() {
    let server = Server::start_with(&[
        ("PLYBOARD_MEMBERS_ONLY", "true"),
        ("PLYBOARD_ADMIN_KEY", ADMIN_KEY),
    ]);
    let ada = server.signed(ADMIN_KEY).account("Ada");
    let game = ada.create(json!({"kind": "chess", "seats": {"black": {"open": true}}}));
    let join = |member: &Api| {
        let request = server.request("POST", &format!("/v1/games/{}/join", game.id()));
        request.header("Member-Token", member.token()).send()
    };
    assert_lacks(join(&ada.scoped(&["read"])), "play");
    join(&ada.scoped(&["play"])).ok();
}
