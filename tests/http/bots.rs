//! Bot seats. The benchmarks measure their strength, and whether they keep short clocks.

use crate::harness::*;

const SCHOLARS_MATE_IN_ONE: [&str; 6] = ["e4", "e5", "Bc4", "Nc6", "Qh5", "Nf6"];

fn against(server: &Api, mut body: Value, side: &str, level: u8) -> Game {
    body["seats"] = json!({side: {"bot": level}});
    server.create(body)
}

fn exchange(game: &Game, side: &str, typed: &str) -> Value {
    game.moving(side, typed).query("wait_ms=60000").send().ok()
}

#[test]
fn a_bot_is_one_request_per_move_in_every_kind() {
    let server = Server::start();
    for (kind, person, bot, typed) in [
        ("tic_tac_toe", "x", "o", "b2"),
        ("ultimate", "x", "o", "e5"),
        ("chess", "white", "black", "e4"),
    ] {
        let game = against(&server, json!({"kind": kind}), bot, 3);
        game.created
            .has(json!({"status": "active", "seats": {bot: {"bot": 3, "open": false}}}));
        assert_eq!(game.created["tokens"], json!({person: game.token(person)}));
        exchange(&game, person, typed)
            .has(json!({"ply": 2, "turn": person, "last_move": {"side": bot}}));
    }
}

#[test]
fn a_bot_moves_first_once_the_other_seat_is_taken() {
    let server = Server::start();
    let game = server
        .create(json!({"kind": "chess", "seats": {"white": {"bot": 1}, "black": {"open": true}}}));
    game.get("?after_version=0&wait_ms=100")
        .ok()
        .has(json!({"version": 0}));
    game.joining(json!({})).send().ok();
    game.watch_after(1)
        .event()
        .has(json!({"type": "moved", "side": "white"}));
}

#[test]
fn two_bots_play_to_the_end_and_their_games_vary() {
    let server = Server::start();
    let seats = json!({"x": {"bot": 1}, "o": {"bot": 2}});
    let games = [(); 2].map(|()| server.create(json!({"kind": "ultimate", "seats": seats})));
    let [first, second] = games.map(|game| game.finished()["position"].take());
    assert_ne!(first, second);
    let perfect = json!({"x": {"bot": 8}, "o": {"bot": 8}});
    let game = server.create(json!({"kind": "tic_tac_toe", "seats": perfect}));
    game.finished()
        .has(json!({"outcome": {"reason": "board_full"}}));
}

#[test]
fn the_top_level_takes_a_mate() {
    let server = Server::start();
    let game = against(
        &server,
        json!({"kind": "chess", "moves": SCHOLARS_MATE_IN_ONE}),
        "white",
        8,
    );
    game.finished()
        .has(json!({"ply": 7, "outcome": {"winner": "white", "reason": "checkmate"}}));
}

#[test]
fn a_bot_accepts_takebacks_and_a_search_that_was_overtaken_plays_nothing() {
    let server = Server::start();
    let game = against(&server, json!({"kind": "chess"}), "black", 8);
    game.mv("white", "a3").ok();
    let asked = game.act("white", "takeback/offer").ok();
    // The bot may have been quicker than the offer, or have let it lapse by moving.
    let mut answer = game.watch_after(asked["version"].number()).event();
    if answer["type"] == "moved" {
        let asked = game.act("white", "takeback/offer").ok();
        answer = game.watch_after(asked["version"].number()).event();
    }
    answer.has(json!({"type": "took_back", "side": "black", "game": {"ply": 0}}));
    exchange(&game, "white", "h3")
        .has(json!({"ply": 2, "version": answer["version"].number() + 2}));

    game.mv("white", "a3").ok();
    let end = game.act("white", "resign").ok();
    exchange(
        &against(&server, json!({"kind": "chess"}), "black", 8),
        "white",
        "a3",
    );
    assert_eq!(game.state(), end);
}

#[test]
fn a_bot_takes_a_draw_only_when_it_stands_worse_or_knows_it_is_drawn() {
    let server = Server::start();
    for (body, person, bot, answer) in [
        (
            json!({"kind": "chess", "position": "4k3/8/8/8/8/8/8/QR2K3 w - -"}),
            "white",
            "black",
            "ended",
        ),
        (
            json!({"kind": "chess", "position": "qr2k3/8/8/8/8/8/8/4K3 w - -"}),
            "white",
            "black",
            "declined",
        ),
        (json!({"kind": "tic_tac_toe"}), "x", "o", "ended"),
    ] {
        let game = against(&server, body, bot, 8);
        game.act(person, "draw/offer").ok();
        game.watch_after(1)
            .event()
            .has(json!({"type": answer, "side": bot}));
    }
}

#[test]
fn a_bots_turn_is_taken_up_again_after_a_crash() {
    let mut server = Server::start();
    let game = against(&server, json!({"kind": "chess"}), "black", 8);
    game.mv("white", "a3").ok();
    server.restart();
    game.watch_after(1)
        .event()
        .has(json!({"type": "moved", "side": "black"}));
}

#[test]
fn a_bot_plays_on_a_running_clock_and_is_charged_for_its_time() {
    let server = Server::start();
    let clock = json!({"initial_ms": 600_000, "increment_ms": 0});
    let body = json!({"kind": "ultimate", "clock": clock, "moves": ["e5"]});
    let game = against(&server, body, "x", 8);
    let mut state = game.state();
    for _ in 0..2 {
        state = exchange(&game, "o", state["legal_moves"][0].text());
        state.has(json!({"outcome": null, "turn": "o"}));
    }
    assert!(state["clock"]["remaining_ms"]["x"].number() < 600_000);
}

#[test]
fn a_bot_gets_its_turn_behind_a_crowd_of_others() {
    let server = Server::start();
    let both = |level: u8| json!({"white": {"bot": level}, "black": {"bot": level}});
    for _ in 0..40 {
        server.create(json!({"kind": "chess", "seats": both(8)}));
    }
    let game = server.create(json!({"kind": "chess", "seats": both(1)}));
    let mut events = game.watch_after(0);
    for _ in 0..2 {
        events.event().has(json!({"type": "moved"}));
    }
}
