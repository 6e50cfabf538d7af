//! `wait_ms`. The long waits outlast any test, so an answer at all shows that it was woken.

use std::time::{Duration, Instant};

use crate::harness::*;

#[track_caller]
fn answered_early(began: Instant, reply: Reply) -> Value {
    assert!(began.elapsed() < PATIENCE, "the wait ran out");
    reply.ok()
}

#[test]
fn a_move_waits_for_a_reply_an_offer_or_the_end() {
    let server = Server::start();
    for route in ["moves", "draw/offer", "resign", "abort"] {
        let (game, began) = (server.chess(), Instant::now());
        let waiter = game
            .moving("white", "e4")
            .query("wait_ms=60000")
            .in_background();
        game.reaches(1);
        let answer = match route {
            "moves" => game.mv("black", "e5"),
            _ => game.act("black", route),
        };
        assert_eq!(answered_early(began, waiter.join().unwrap()), answer.ok());
    }
}

#[test]
fn a_wait_for_a_turn_sleeps_through_ones_own_offer() {
    let server = Server::start();
    let (game, began) = (server.chess(), Instant::now());
    let waiter = game
        .request("GET", "?turn=black&wait_ms=60000")
        .in_background();
    game.act("black", "draw/offer").ok();
    game.act("white", "draw/decline").ok();
    let moved = game.play("e4");
    assert_eq!(answered_early(began, waiter.join().unwrap()), moved);
}

#[test]
fn a_host_waits_for_a_guest() {
    let server = Server::start();
    let game = server.create(json!({"kind": "ultimate", "seats": {"o": {"open": true}}}));
    let began = Instant::now();
    let waiters = ["turn=x", "after_version=0"].map(|until| {
        game.request("GET", "?wait_ms=60000")
            .query(until)
            .in_background()
    });
    let joined = game.joining(json!({})).send().ok().without(&["tokens"]);
    for waiter in waiters {
        assert_eq!(answered_early(began, waiter.join().unwrap()), joined);
    }
}

#[test]
fn a_condition_that_already_holds_is_answered_at_once() {
    let server = Server::start();
    let (game, began) = (server.chess(), Instant::now());
    let state = game.play("f3 e5 g4");
    for until in ["turn=black", "after_version=2", "after_version=-1"] {
        assert_eq!(
            answered_early(began, game.get(&format!("?wait_ms=60000&{until}"))),
            state
        );
    }
    let mate = answered_early(
        began,
        game.moving("black", "Qh4").query("wait_ms=60000").send(),
    );
    assert_eq!(
        answered_early(began, game.get("?wait_ms=60000&turn=black")),
        mate
    );
}

#[test]
fn when_the_time_is_up_the_answer_is_the_game_as_it_stands() {
    let server = Server::start();
    let game = server.chess();
    for request in [
        game.moving("white", "e4"),
        game.request("GET", "?turn=white"),
        game.request("GET", "?after_version=1"),
    ] {
        let began = Instant::now();
        request
            .query("wait_ms=200")
            .send()
            .ok()
            .has(json!({"version": 1}));
        assert!(began.elapsed() >= Duration::from_millis(200));
    }
}

#[test]
fn a_wait_that_does_not_fit_is_refused_and_plays_nothing() {
    let server = Server::start();
    let game = server.chess();
    for query in [
        "wait_ms=100",
        "wait_ms=100&turn=x",
        "wait_ms=100&after_version=new",
    ] {
        game.get(&format!("?{query}")).refused("invalid_request");
    }
    for query in [
        "wait_ms=60001",
        "wait_ms=-1",
        "wait_ms=1s",
        "wait_ms=1&wait_ms=2",
    ] {
        game.refuses(game.moving("white", "e4").query(query), "invalid_request");
        game.get(&format!("?turn=white&{query}"))
            .refused_for("invalid_request", "wait_ms");
    }
}
