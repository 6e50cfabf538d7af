//! Server-Sent Events.

use crate::harness::*;

#[test]
fn each_change_is_one_event_with_the_game_after_it_live_and_replayed() {
    let mut server = Server::start();
    let body = json!({"kind": "chess", "seats": {"black": {"open": true}}, "clock": {"initial_ms": 600_000, "increment_ms": 1000}});
    let mut game = server.create(body);
    let live = game.watch();
    let joined = game.joining(json!({})).send().ok();
    game.created["tokens"]["black"] = joined["tokens"]["black"].clone();
    let answers = [
        ("created", None, game.created.without(&["tokens"])),
        ("joined", Some("black"), joined.without(&["tokens"])),
        ("moved", Some("white"), game.play("e4")),
        (
            "offered",
            Some("black"),
            game.act("black", "draw/offer").ok(),
        ),
        (
            "declined",
            Some("white"),
            game.act("white", "draw/decline").ok(),
        ),
        (
            "offered",
            Some("white"),
            game.act("white", "takeback/offer").ok(),
        ),
        (
            "took_back",
            Some("black"),
            game.act("black", "takeback/accept").ok(),
        ),
        ("ended", Some("black"), game.act("black", "abort").ok()),
    ];
    let expected = answers.map(|(name, side, game)| {
        json!({"version": game["version"], "type": name, "side": side, "added": null, "at": game["updated_at"], "game": game})
    });
    assert_eq!(live.collect::<Vec<_>>(), expected);
    server.restart();
    assert_eq!(game.watch_after(-1).collect::<Vec<_>>(), expected);
}

#[test]
fn a_final_move_is_one_moved_event_and_closes_the_stream() {
    let server = Server::start();
    let game = server.create(json!({"kind": "chess", "options": {"auto_claim": true}}));
    game.play("Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1");
    let mut stream = game.watch();
    stream.event().has(json!({"version": 7}));
    let end = game.play("Ng8");
    end.has(json!({"outcome": {"reason": "threefold_repetition"}}));
    stream.event().has(json!({"type": "moved", "game": end}));
    assert_eq!(stream.next(), None);
}

#[test]
fn a_stream_resumes_after_the_last_event_id_which_beats_the_parameter() {
    let server = Server::start();
    let game = server.chess();
    game.play("f3 e5 g4 Qh4");
    let events = game.request("GET", "/events");
    let versions = |request: Request| Value::from_iter(request.stream()).each("version");
    let seen = |id| events.clone().header("Last-Event-ID", id);
    assert_eq!(versions(events.clone()), json!([4]));
    assert_eq!(
        versions(events.clone().query("after_version=1")),
        json!([2, 3, 4])
    );
    assert_eq!(versions(seen("2").query("after_version=-1")), json!([3, 4]));
    seen("4").send().with_status(204);
    game.get("/events?after_version=4").with_status(204);
    seen("latest").send().refused("invalid_request");
    game.get("/events?after_version=-2")
        .refused("invalid_request");
}

#[test]
fn a_resume_point_beyond_the_game_is_refused() {
    let server = Server::start();
    let game = server.chess();
    game.act("white", "resign").ok();
    game.get("/events?after_version=2")
        .refused("invalid_request");
}

#[test]
fn watchers_who_come_at_any_moment_see_no_gap_or_repeat_and_idle_ones_hold_up_nobody() {
    let server = Server::start();
    let game = server.create(json!({"kind": "tic_tac_toe", "options": {"size": 19}}));
    let events = game.request("GET", "/events?after_version=-1");
    let never_read = events.unanswered();
    drop(events.unanswered());
    let mut state = game.state();
    let mut watchers = Vec::new();
    for ply in 0..300 {
        if ply % 60 == 0 {
            let events = events.clone();
            watchers.push(std::thread::spawn(move || {
                Value::from_iter(events.stream()).each("version")
            }));
        }
        state = game
            .mv(state["turn"].text(), state["legal_moves"][0].text())
            .ok();
    }
    game.act("x", "resign").ok();
    for watcher in watchers {
        assert_eq!(watcher.join().unwrap(), Value::from_iter(0..=301));
    }
    drop(never_read);
}

#[test]
fn a_quiet_stream_sends_comments_and_then_still_sends_events() {
    let server = Server::start();
    let game = server.chess();
    let mut stream = game.watch();
    stream.event();
    stream.comment();
    let moved = game.play("e4");
    assert_eq!(stream.event()["game"], moved);
}
