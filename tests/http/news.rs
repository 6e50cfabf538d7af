//! Streams across games.

use crate::cluster::pair;
use crate::harness::*;
use crate::operations::ADMIN_KEY;
use crate::tournaments::keyed;

fn is_online(server: &Api, expected: bool) {
    eventually("a change of presence", || {
        (server.get("/v1/accounts/Bob").ok()["online"] == expected).then_some(())
    });
}

/// Ada acts on `a`, and Bob listens on `b`.
fn an_account_hears_all_that_concerns_it(a: &Api, b: &Api) {
    let (ada, bob) = (a.account("Ada"), b.account("Bob"));
    let mut stream = bob.follow("/v1/me/events");
    is_online(a, true);
    a.chess();
    let game = ada.rated_against(&a.signed(bob.token()));
    let asked = stream.tells("challenge");
    asked.has(
        json!({"challenge": {"id": game.id(), "status": "open"}, "game": null, "tournament": null}),
    );
    stream
        .tells("challenge game_started")
        .has(json!({"game": {"id": game.id(), "version": 0}}));
    game.play("a1");
    stream
        .tells("your_turn")
        .has(json!({"id": null, "game": {"ply": 1, "turn": "o"}}));
    game.play("b1");
    game.act("x", "draw/offer").ok();
    stream
        .tells("your_turn")
        .has(json!({"game": {"turn": "x", "offer": {"by": "x"}}}));
    game.act("o", "draw/accept").ok();
    stream
        .tells("game_finished")
        .has(json!({"game": {"seats": {"o": {"rating_change": 0}}}}));
    game.act("x", "rematch").ok();
    stream
        .tells("rematch_offered")
        .has(json!({"game": {"status": "waiting"}}));
    game.act("o", "rematch").ok();
    stream.tells("game_started your_turn");

    let open = ada.challenge(json!({"kind": "chess", "to": "Bob"}));
    stream.tells("challenge");
    let mut fresh = bob.follow("/v1/me/events");
    fresh
        .tells("challenge")
        .has(json!({"id": null, "challenge": open}));
    fresh.tells("your_turn");
    let mut resumed = bob.follow(&format!("/v1/me/events?after_version={}", asked["id"]));
    resumed.tells("challenge game_started game_finished rematch_offered game_started challenge challenge your_turn");

    let id = &bob.get("/v1/tokens").ok()["tokens"][0]["id"];
    a.signed(bob.token())
        .request("DELETE", &format!("/v1/tokens/{}", id.text()))
        .send()
        .with_status(204);
    bob.get("/v1/me").refused("unauthorized");
    assert_eq!(
        [stream, fresh, resumed].map(|mut stream| stream.next()),
        [None, None, None]
    );
    is_online(a, false);
}

#[test]
fn an_account_hears_of_its_challenges_games_and_turns_until_its_token_is_revoked() {
    let server = Server::start();
    an_account_hears_all_that_concerns_it(&server, &server);
}

#[test]
#[ignore = "needs PLYBOARD_TEST_POSTGRES"]
fn an_account_hears_of_what_happens_on_another_server() {
    let [a, b] = pair();
    an_account_hears_all_that_concerns_it(&a, &b);
}

#[test]
fn a_wall_still_follows_a_board_after_its_player_is_renamed() {
    let server = keyed();
    let admin = server.signed(ADMIN_KEY);
    let event = Event::new(&admin.account("Organiser"), json!({}));
    let [ada, bob] = ["Ada", "Bob"].map(|name| admin.account(name));
    for entrant in [&ada, &bob] {
        event.ask(entrant, "join", json!({})).ok();
    }
    event.direct("start").ok();
    let mut wall = admin.follow(&format!("{}/events?boards=true", event.path));
    let mut board_at = |ply: u32| loop {
        let news = wall.event();
        if news["type"] == "game_changed" && news["game"]["ply"] == ply {
            break news["game"].clone();
        }
    };
    let tokens = json!({"x": ada.token(), "o": bob.token()});
    let game = Game::new(&server, json!({"id": board_at(0)["id"], "tokens": tokens}));
    admin.changing("Ada", json!({"name": "Eve"})).send().ok();
    game.play("a1 b1");
    board_at(2).has(json!({"seats": {"x": {"account": "Eve"}}}));
}

#[test]
fn an_account_still_hears_of_its_turns_after_its_opponent_is_renamed() {
    let server = keyed();
    let admin = server.signed(ADMIN_KEY);
    let [ada, bob] = ["Ada", "Bob"].map(|name| admin.account(name));
    let game = ada.rated_against(&bob);
    game.play("a1");
    let mut stream = bob.follow("/v1/me/events");
    stream.tells("your_turn");
    admin.changing("Ada", json!({"name": "Eve"})).send().ok();
    game.play("b1 a2");
    let turn = stream.tells("your_turn");
    turn.has(json!({"game": {"ply": 3, "seats": {"x": {"account": "Eve"}}}}));
}

#[test]
fn the_public_hears_only_of_what_is_listed() {
    let server = Server::start();
    let [ada, _bob] = ["Ada", "Bob"].map(|name| server.account(name));
    server.chess();
    let mut stream = server.follow("/v1/events");
    server
        .create(json!({"kind": "chess", "unlisted": true}))
        .act("white", "resign")
        .ok();
    server.import("1. e4 *");
    ada.challenge(json!({"kind": "chess", "to": "Bob"}));
    ada.challenge(json!({"kind": "chess", "unlisted": true}));
    let seek = ada.challenge(json!({"kind": "chess"}));
    ada.settling(&seek, "cancel").send().ok();
    stream.tells("challenge").has(json!({"challenge": seek}));
    stream
        .tells("challenge")
        .has(json!({"challenge": {"status": "cancelled"}}));

    let game = server.create(json!({"kind": "chess", "seats": {"black": {"open": true}}}));
    game.joining(json!({})).send().ok();
    game.act("white", "resign").ok();
    for (kind, status) in [
        ("game_created", "waiting"),
        ("game_started", "active"),
        ("game_finished", "finished"),
    ] {
        stream
            .tells(kind)
            .has(json!({"game": {"id": game.id(), "status": status}}));
    }
}

#[test]
fn old_news_is_dropped_and_a_wrong_resume_point_is_refused() {
    let mut server = Server::start();
    (0..3).for_each(|_| drop(server.chess()));
    assert_eq!(server.follow("/v1/events?after_version=5").event()["id"], 6);
    for wrong in ["7", "-2", "soon"] {
        server
            .request("GET", "/v1/events")
            .header("Last-Event-ID", wrong)
            .send()
            .refused("invalid_request");
    }
    server.terminate();
    server
        .database
        .execute("UPDATE change_log SET at = at - 604800001 WHERE number <= 4");
    server.restart();
    eventually("the old news to go", || {
        (server.request("GET", "/v1/events?after_version=3").status() == 409).then_some(())
    });
    server
        .get("/v1/events?after_version=0")
        .refused("resume_too_old");
    for after in [4, -1] {
        assert_eq!(
            server
                .follow(&format!("/v1/events?after_version={after}"))
                .event()["id"],
            5
        );
    }
}

#[test]
fn an_account_has_twenty_streams_at_most() {
    let server = Server::start();
    let bob = server.account("Bob");
    let streams = [(); 20].map(|()| bob.follow("/v1/me/events"));
    bob.get("/v1/me/events")
        .refused_for("rate_limited", "20 streams");
    drop(streams);
    is_online(&server, false);
}

#[test]
fn a_stream_opens_with_the_id_to_resume_from() {
    let server = keyed();
    let ada = server.signed(ADMIN_KEY).account("Ada");
    let event = Event::new(&ada, json!({}));
    let paths = ["/v1", "/v1/me", &event.path].map(|path| format!("{path}/events"));
    let ids = paths.each_ref().map(|path| ada.follow(path).opening_id());
    event.direct("cancel").ok();
    for (path, id) in paths.iter().zip(ids) {
        let request = ada.request("GET", path);
        let mut resumed = request.header("Last-Event-ID", &id.to_string()).stream();
        assert_eq!(resumed.opening_id(), id);
        let missed = resumed.tells("tournament");
        missed.has(json!({"tournament": {"status": "cancelled"}}));
        assert!(missed["id"].number() > id);
    }
}

#[test]
fn a_resumed_stream_never_takes_a_tournament_back_to_an_earlier_state() {
    let server = keyed();
    let event = Event::new(&server.signed(ADMIN_KEY), json!({}));
    let path = format!("{}/events", event.path);
    let mut live = server.follow(&path);
    event.enter(["Ada"]);
    live.tells("tournament")
        .has(json!({"tournament": {"status": "open"}}));
    event.direct("cancel").ok();
    let resumed = server.follow(&format!("{path}?after_version=-1"));
    let states = Value::from_iter(resumed.take(3)).each("tournament");
    assert_eq!(states.each("status"), json!(vec!["cancelled"; 3]));
}

/// The game is deleted on `a`, after `b` has sent it.
fn a_deleted_game_is_in_no_stream(a: &Api, b: &Api) {
    let (admin, ada) = (a.signed(ADMIN_KEY), a.signed(ADMIN_KEY).account("Ada"));
    let start = || ada.create(json!({"kind": "chess", "seats": {"white": {"account": "Ada"}}}));
    let replayed = |path: &str| {
        let stream = b.signed(ada.token());
        stream.follow(&format!("{path}?after_version=-1"))
    };
    let game = start();
    game.act("black", "resign").ok();
    replayed("/v1/events").tells("game_created game_started game_finished");
    replayed("/v1/me/events").tells("game_started game_finished");

    let record = admin.get("/v1/export").document();
    let deleting = game.request("DELETE", "").bearer(ADMIN_KEY);
    deleting.send().with_status(204);
    let next = start();
    let only_the_next_is_sent = || {
        for path in ["/v1/events", "/v1/me/events"] {
            assert_eq!(replayed(path).event()["game"]["id"], next.id());
        }
    };
    only_the_next_is_sent();

    assert_eq!(admin.import_one(record).id(), game.id());
    let hiding = game.request("PATCH", "").bearer(ADMIN_KEY);
    hiding.json(json!({"unlisted": true})).send().ok();
    only_the_next_is_sent();
}

#[test]
fn a_deleted_game_is_not_sent_again_nor_is_an_import_that_takes_its_id() {
    let server = keyed();
    a_deleted_game_is_in_no_stream(&server, &server);
}

#[test]
#[ignore = "needs PLYBOARD_TEST_POSTGRES"]
fn a_game_that_another_server_deleted_is_not_sent_again() {
    let [a, b] = pair();
    a_deleted_game_is_in_no_stream(&a, &b);
}
