//! Adding to a player's clock.

use crate::clocks::running;
use crate::cluster::pair;
use crate::harness::*;
use crate::lichess::{call, done, follow, refused};
use crate::operations::ADMIN_KEY;
use crate::tournaments::keyed;

fn giving(game: &Game, token: &str, side: &str, add_ms: i64) -> Request {
    let body = json!({"side": side, "add_ms": add_ms});
    game.request("POST", "/clock").bearer(token).json(body)
}

fn deadline(state: &Value) -> i64 {
    state["clock"]["deadline"].instant()
}

#[test]
fn a_seat_gives_time_to_its_opponent_once_for_each_key() {
    let mut server = Server::start();
    let (game, started) = running(&server, 600_000);
    let [white, black] = ["white", "black"].map(|side| game.token(side));
    let to_the_waiting_side = giving(&game, white, "black", 5000).send().ok();
    assert_eq!(deadline(&to_the_waiting_side), deadline(&started));
    let gift = giving(&game, black, "white", 15_000).key("once");
    let given = gift.send().ok();
    given.has(
        json!({"version": 4, "clock": {"remaining_ms": {"white": 615_000, "black": 605_000}}}),
    );
    assert_eq!(deadline(&given), deadline(&started) + 15_000);
    game.watch_after(3).event().has(json!({"type": "time_added", "side": "black", "added": {"side": "white", "ms": 15_000}, "game": given}));

    for (request, code) in [
        (giving(&game, white, "white", 1000), "forbidden"),
        (giving(&game, "nobody's", "white", 1000), "unauthorized"),
        (giving(&game, black, "x", 1000), "invalid_options"),
        (giving(&game, black, "white", 0), "invalid_request"),
        (giving(&game, black, "white", -1000), "invalid_request"),
        (giving(&game, black, "white", i64::MAX), "invalid_request"),
        (
            giving(&game, black, "white", 1).key("once"),
            "idempotency_key_reused",
        ),
    ] {
        game.refuses(request, code);
    }
    let moved = game
        .moving("white", "Nf3")
        .query("expected_version=2")
        .send()
        .ok();
    let spent = moved["updated_at"].instant() - started["updated_at"].instant();
    assert_eq!(game.moves()[2]["remaining_ms"], 615_000 - spent);
    assert_eq!(deadline(&moved), moved["updated_at"].instant() + 605_000);

    game.act("black", "resign").ok();
    server.restart();
    assert_eq!(gift.send().ok(), given);
    game.refuses(giving(&game, black, "white", 1000), "game_over");
    let untimed = server.chess();
    giving(&untimed, untimed.token("black"), "white", 1000)
        .send()
        .refused_for("forbidden", "no clock");
}

#[test]
fn a_takeback_keeps_the_time_that_was_given() {
    let server = Server::start();
    let game = server.create(json!({"kind": "chess", "clock": {"initial_ms": 600_000}}));
    let give = |ms| giving(&game, game.token("black"), "white", ms).send().ok();
    let take_back = |asker, other| {
        game.act(asker, "takeback/offer").ok();
        game.act(other, "takeback/accept").ok()["clock"]["remaining_ms"].clone()
    };
    assert_eq!(deadline(&give(1000)), deadline(&game.created) + 1000);
    game.play("e4 e5");
    give(20_000);
    game.play("Nf3");
    give(300_000);
    let all = json!({"white": 921_000, "black": 600_000});
    assert_eq!(take_back("white", "black"), all);
    assert_eq!(take_back("white", "black"), all);
    assert_eq!(game.state()["ply"], 0);
}

#[test]
fn an_arbiter_gives_time_to_either_side_and_a_seat_cannot_hold_up_a_round() {
    let server = keyed();
    let event = Event::new(&server.account("Eve"), json!({}));
    let [ada, bob] = event.enter(["Ada", "Bob"]);
    event.direct("start").ok();
    let game = server.game(&event.in_play()[0]);
    let gift = giving(&game, event.organiser.token(), "x", 3_600_000).key("once");
    assert_eq!(gift.send().ok(), gift.send().ok());
    giving(&game, ADMIN_KEY, "o", 1000).send().ok();
    game.watch_after(0)
        .event()
        .has(json!({"type": "time_added", "side": null}));
    let log = server.signed(ADMIN_KEY).get("/v1/admin/log").ok();
    let is_gift = |entry: &&Value| entry["action"] == "game_time_added";
    assert_eq!(log["entries"].items().iter().filter(is_gift).count(), 2);

    let stranger = server.account("Zed");
    game.refuses(giving(&game, stranger.token(), "x", 1000), "forbidden");
    giving(&game, ada.token(), "o", 600_000).send().ok();
    giving(&game, ada.token(), "o", 1000)
        .send()
        .refused_for("limit_reached", "600 s");
    for _ in 0..200 {
        giving(&game, bob.token(), "x", 1).send().ok();
    }
    giving(&game, bob.token(), "x", 1)
        .send()
        .refused_for("limit_reached", "200");

    let own = server.signed(ADMIN_KEY).admin("Boss").rated_against(&ada);
    own.refuses(giving(&own, own.token("x"), "x", 1000), "forbidden");
}

/// The time is given on `b`.
fn the_flag_falls_at_the_new_deadline(a: &Api, b: &Api) {
    let (game, started) = running(a, 2500);
    let given = giving(&game.via(b), game.token("black"), "white", 1500)
        .send()
        .ok();
    assert_eq!(deadline(&given), deadline(&started) + 1500);
    let ended = game.finished();
    ended.has(json!({"outcome": {"reason": "timeout", "winner": "black"}}));
    assert!(ended["finished_at"].instant() >= deadline(&given));
}

#[test]
fn given_time_puts_off_the_flag() {
    let server = Server::start();
    the_flag_falls_at_the_new_deadline(&server, &server);
}

#[test]
#[ignore = "needs PLYBOARD_TEST_POSTGRES"]
fn given_time_puts_off_the_flag_across_servers() {
    let [a, b] = pair();
    the_flag_falls_at_the_new_deadline(&a, &b);
}

#[test]
fn a_lichess_client_adds_time_unless_its_challenge_ruled_that_out() {
    let server = Server::start();
    let [ada, bob] = ["Ada", "Bob"].map(|name| server.account(name));
    let start = |rules: &str| {
        let form = format!("color=white&clock.limit=300&clock.increment=0&rules={rules}");
        let id = call(&ada, "challenge/Bob").body(form).send().ok()["id"].clone();
        done(call(&bob, &format!("challenge/{}/accept", id.text())));
        id.text().to_owned()
    };
    let adding = |id: &str, seconds| call(&ada, &format!("round/{id}/add-time/{seconds}"));
    let id = start("noClaimWin");
    let mut states = follow(&bob, &format!("board/game/stream/{id}"));
    states.next();
    done(adding(&id, "15"));
    states
        .next()
        .unwrap()
        .has(json!({"type": "gameState", "btime": 315_000}));
    for bad in ["0", "-5", "soon", "9223372036854775807"] {
        refused(adding(&id, bad), 400, "seconds");
    }
    refused(
        adding(&start("noClaimWin,noGiveTime"), "15"),
        400,
        "ruled out",
    );
}
