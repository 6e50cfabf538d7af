//! Two server processes on one Postgres, and a Postgres that goes away.

use std::sync::Arc;
use std::thread::sleep;

use crate::clocks::{OUTAGE, assert_outage_given_back, running};
use crate::harness::*;

const ADMIN_KEY: &str = "an-admin-key-0123456789";

/// Both start at once, so they also race to migrate.
pub fn pair() -> [Server; 2] {
    let database = Arc::new(Database::postgres());
    let start = || Server::start_on(database.clone(), &[("PLYBOARD_ADMIN_KEY", ADMIN_KEY)]);
    std::thread::scope(|scope| {
        [(); 2]
            .map(|()| scope.spawn(start))
            .map(|run| run.join().unwrap())
    })
}

#[test]
#[ignore = "needs PLYBOARD_TEST_POSTGRES"]
fn any_server_takes_any_request_and_none_answers_from_a_stale_copy() {
    let [a, b] = pair();
    let here = a.chess();
    let there = here.via(&b);
    for (white, black) in [("e4", "e5"), ("Bc4", "Nc6"), ("Qh5", "Nf6")] {
        let request = |game: &Game| game.moving("white", white).key(white);
        let moved = request(&here).send().ok();
        assert_eq!(request(&there).send().ok(), moved);
        let replied = there.mv("black", black).ok();
        assert_eq!(here.state(), replied);
    }
    there.mv("white", "Qxf7").ok();
    here.mv("black", "a6").refused("game_over");
    assert_eq!(here.moves(), there.moves());
}

#[test]
#[ignore = "needs PLYBOARD_TEST_POSTGRES"]
fn watchers_and_waiters_hear_of_what_happens_on_the_other_server() {
    let [a, b] = pair();
    let here = a.chess();
    let there = here.via(&b);
    let mut stream = there.watch_after(0);
    let waiter = there
        .moving("white", "e4")
        .query("wait_ms=60000")
        .in_background();
    here.reaches(1);
    let replied = here.play("e5");
    assert_eq!(waiter.join().unwrap().ok(), replied);
    stream.event().has(json!({"version": 1}));
    assert_eq!(stream.event()["game"], replied);

    here.request("DELETE", "")
        .bearer(ADMIN_KEY)
        .send()
        .with_status(204);
    there.get("").refused("not_found");
    assert_eq!(stream.next(), None);
}

#[test]
#[ignore = "needs PLYBOARD_TEST_POSTGRES"]
fn races_across_servers_have_one_winner() {
    let servers = pair();
    for round in 0..8 {
        let game = servers[0].create(json!({"kind": "chess", "seats": {"black": {"open": true}}}));
        let copies = || (0..6).map(|n| (n, game.via(&servers[n % 2])));
        let joins = race(copies().map(|(_, game)| game.joining(json!({}))));
        let guest = Game::new(&servers[0], sole_winner(&joins, "seat_taken"));
        let openings = ["a3", "b3", "c3", "d3", "e3", "f3"];
        sole_winner(
            &race(copies().map(|(n, game)| game.moving("white", openings[n]))),
            "not_your_turn",
        );
        let repeats =
            copies().map(|(n, _)| guest.via(&servers[n % 2]).moving("black", "e5").key("k"));
        for reply in race(repeats) {
            reply.ok().has(json!({"version": 3}));
        }

        let pgn = format!("[Round \"{round}\"]\n\n1. d4 d5 *");
        let imports = race(
            servers
                .iter()
                .map(|server| server.request("POST", "/v1/import").body(&pgn)),
        );
        let [first, second] = [0, 1].map(|n| imports[n].ok()["imported"][0].take());
        assert_eq!(first["id"], second["id"]);
        assert_ne!(first["duplicate"], second["duplicate"]);
    }
}

#[test]
#[ignore = "needs PLYBOARD_TEST_POSTGRES"]
fn the_survivor_keeps_the_clocks_and_bots_of_a_server_that_dies() {
    let [mut a, b] = pair();
    let bots = a.create(json!({"kind": "chess", "seats": {"black": {"bot": 8}}}));
    let (timed, started) = running(&a, 1500);
    bots.mv("white", "a3").ok();
    a.kill();
    // The dead server's clients get their grace first.
    let mut stream = timed.via(&b).watch_after(2);
    let mut events = std::iter::repeat_with(|| stream.event());
    let ending = events.find(|event| event["type"] != "clock_adjusted");
    ending.unwrap().has(json!({"type": "ended", "game": {
        "outcome": {"winner": "black", "reason": "timeout"},
        "last_move": started["last_move"],
    }}));
    bots.via(&b)
        .watch_after(1)
        .event()
        .has(json!({"type": "moved", "side": "black"}));
}

#[test]
#[ignore = "needs PLYBOARD_TEST_POSTGRES"]
fn a_database_outage_is_reported_survived_and_given_back_once() {
    let [a, b] = pair();
    let quiet = a.chess();
    let mut stream = quiet.via(&b).watch_after(0);
    let (game, started) = running(&a, 4000);
    a.database.set_reachable(false);
    let during =
        [quiet.moving("white", "e4"), b.request("GET", "/readyz")].map(Request::in_background);
    sleep(OUTAGE);
    for request in during {
        request.join().unwrap().refused("unavailable");
    }
    assert_eq!(b.get("/healthz").status, 200);
    a.database.set_reachable(true);
    for server in [&a, &b] {
        eventually("readiness", || {
            (server.get("/readyz").status == 200).then_some(())
        });
    }
    assert_outage_given_back(&game, &started);
    assert_eq!(quiet.play("d4"), stream.event()["game"]);
}
