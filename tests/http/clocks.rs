//! Clocks in real time. Their arithmetic is tested in the domain, where time is an argument.

use std::thread::sleep;
use std::time::Duration;

use crate::harness::*;

/// Longer than the three seconds after which a gap counts as an outage.
pub const OUTAGE: Duration = Duration::from_millis(4200);

/// Clocks stand still for this long after an outage.
const GRACE_MS: i64 = 3000;

/// A game of chess in which white's clock has just started.
pub fn running(server: &Api, initial_ms: i64) -> (Game, Value) {
    let clock = json!({"initial_ms": initial_ms, "increment_ms": 0});
    let game = server.create(json!({"kind": "chess", "clock": clock}));
    let started = game.play("e4 e5");
    (game, started)
}

/// Asserts that the next event gives the whole outage back with its grace, and that the game goes on.
#[track_caller]
pub fn assert_outage_given_back(game: &Game, started: &Value) {
    let adjusted = game.watch_after(2).event();
    adjusted.has(json!({"type": "clock_adjusted", "side": null, "game": {"status": "active"}}));
    let deadline = adjusted["game"]["clock"]["deadline"].instant();
    let credit = deadline - started["clock"]["deadline"].instant();
    let since_the_move = adjusted["at"].instant() - started["updated_at"].instant();
    assert!(
        (OUTAGE.as_millis() as i64..=since_the_move).contains(&(credit - GRACE_MS)),
        "{credit} ms"
    );
    let moved = game
        .moving("white", "Nf3")
        .query("expected_version=2")
        .send();
    moved.ok().has(json!({"version": 4}));
}

#[test]
fn clocks_run_once_both_have_moved_and_follow_the_servers_time() {
    let server = Server::start();
    let clock = json!({"initial_ms": 600_000, "increment_ms": 2000});
    let game = server.create(json!({"kind": "tic_tac_toe", "clock": clock}));
    let allowed =
        |state: &Value| state["clock"]["deadline"].instant() - state["updated_at"].instant();
    game.created["clock"].has(json!({
        "initial_ms": 600_000, "increment_ms": 2000, "per_move_ms": null,
        "first_move_ms": 300_000, "remaining_ms": {"x": 600_000, "o": 600_000},
    }));
    assert_eq!(allowed(&game.created), 300_000);
    assert_eq!(allowed(&game.play("a1")), 300_000);
    let started = game.play("b2");
    assert_eq!(allowed(&started), 600_000);

    let reply = game.mv("x", "c3");
    let moved = reply.ok();
    let left = 602_000 - (moved["updated_at"].instant() - started["updated_at"].instant());
    moved["clock"].has(json!({"remaining_ms": {"x": left, "o": 600_000}}));
    assert!(json!(reply.header("Server-Time")).instant() >= moved["updated_at"].instant());
    assert_eq!(
        game.moves().each("remaining_ms"),
        json!([600_000, 600_000, left])
    );
    assert_eq!(game.state(), moved);
    game.act("o", "resign")
        .ok()
        .has(json!({"clock": {"deadline": null}}));
}

#[test]
fn a_per_move_clock_of_thirty_days_also_covers_the_first_move_and_waits_for_a_guest() {
    let server = Server::start();
    let month = 2_592_000_000_i64;
    let body = json!({"kind": "ultimate", "clock": {"per_move_ms": month}, "seats": {"o": {"open": true}}});
    let game = server.create(body);
    game.created["clock"]
        .has(json!({"initial_ms": null, "first_move_ms": month, "deadline": null}));
    let joined = game.joining(json!({})).send().ok();
    assert_eq!(
        joined["clock"]["deadline"].instant() - joined["updated_at"].instant(),
        month
    );
}

#[test]
fn a_flag_falls_with_nobody_asking() {
    let server = Server::start();
    let (game, started) = running(&server, 200);
    let mut stream = game.watch_after(2);
    let ended = stream.event();
    ended.has(json!({"type": "ended", "side": null, "game": {
        "outcome": {"result": "win", "winner": "black", "reason": "timeout"},
        "clock": {"remaining_ms": {"white": 0, "black": 200}, "deadline": null},
    }}));
    assert!(ended["at"].instant() >= started["clock"]["deadline"].instant());
    assert_eq!(stream.next(), None);
    game.refuses(game.moving("white", "Nf3"), "game_over");
}

#[test]
fn a_flag_falls_after_a_restart_though_the_game_is_never_loaded_by_a_request() {
    let mut server = Server::start();
    let (game, _) = running(&server, 1000);
    server.restart();
    eventually("the flag", || {
        (server.list("reason=timeout").each("id") == json!([game.id()])).then_some(())
    });
}

#[test]
fn a_missed_first_move_aborts_the_game() {
    let server = Server::start();
    let clock = json!({"per_move_ms": 60_000, "first_move_ms": 100});
    let game = server.create(json!({"kind": "ultimate", "clock": clock}));
    let aborted = json!({"game": {"outcome": {"result": "none", "reason": "aborted"}}});
    game.watch_after(0).event().has(aborted);
}

#[test]
fn a_move_at_the_deadline_counts_or_loses_on_time_but_never_both() {
    let server = Server::start();
    let move_after = |delay_ms| {
        let (game, started) = running(&server, 300);
        sleep(Duration::from_millis(delay_ms));
        let reply = game.mv("white", "Nf3");
        let (ply, winner) = if reply.status == 200 {
            assert!(reply.ok()["updated_at"].instant() < started["clock"]["deadline"].instant());
            (3, "white")
        } else {
            reply.refused("game_over");
            (2, "black")
        };
        game.finished()
            .has(json!({"ply": ply, "version": ply + 1, "outcome": {"winner": winner}}));
    };
    std::thread::scope(|scope| {
        for delay_ms in (260..=310).step_by(5) {
            scope.spawn(move || move_after(delay_ms));
        }
    });
}

#[test]
fn nobody_loses_on_time_because_the_server_was_down() {
    let mut server = Server::start();
    let untimed = server.chess();
    let (game, started) = running(&server, 4000);
    server.kill();
    sleep(OUTAGE);
    server.restart();
    assert_outage_given_back(&game, &started);
    untimed.state().has(json!({"version": 0}));
}

#[test]
fn a_game_left_waiting_for_seven_days_is_aborted() {
    let mut server = Server::start();
    let game = server.create(json!({"kind": "chess", "seats": {"black": {"open": true}}}));
    server.kill();
    let (created, week) = (
        game.created["created_at"].instant(),
        7 * 24 * 60 * 60 * 1000,
    );
    server.database.execute(&format!(
        "UPDATE setups SET header = replace(header, '{created}', '{}');
         UPDATE jobs SET due_at = due_at - {week}",
        created - week
    ));
    server.restart();
    eventually("the expiry", || {
        server.list("reason=aborted").get(0).cloned()
    })
    .has(json!({"id": game.id()}));
}
