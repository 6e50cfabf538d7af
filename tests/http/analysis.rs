//! Analysis by the built-in engines and through a UCI engine.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::harness::*;

const WHITE_MATES_IN_ONE: &str = "6k1/5ppp/8/8/8/8/8/R3K3 w - -";
const BLACK_MATES_IN_ONE: &str = "r3k3/8/8/8/8/8/5PPP/6K1 b - -";

/// Misbehaves at its first search, and plays e4 at every later one, in any process.
const FLAKY_ENGINE: &str = r#"#!/bin/sh
while read -r command _; do
  case $command in
    uci) echo 'id name Flaky 1.0'; echo uciok ;;
    isready) echo readyok ;;
    quit) exit ;;
    go) if [ ! -e "$0.failed" ]; then : > "$0.failed"; FAULT; fi
        echo 'info depth 1 nodes 20 score cp 13 pv e2e4'; echo 'bestmove e2e4' ;;
  esac
done
"#;

pub fn server_with_flaky_engine(fault: &str) -> Server {
    let database = Database::fresh();
    let path = database.folder().join("engine");
    fs::write(&path, FLAKY_ENGINE.replace("FAULT", fault)).unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    Server::start_on(database, &[("PLYBOARD_UCI_ENGINE", path.to_str().unwrap())])
}

fn analyse(server: &Api, body: Value) -> Value {
    server.post("/v1/analysis", body).ok()
}

fn assert_mates_are_found_from_whites_side(server: &Api) {
    analyse(
        server,
        json!({"kind": "chess", "position": WHITE_MATES_IN_ONE}),
    )
    .has(json!({
        "best_move": "a1a8", "best_notation": "Ra8#", "line": ["a1a8"], "mate_in": 1,
        "proven": {"result": "win", "winner": "white"},
    }));
    let black = analyse(
        server,
        json!({"kind": "chess", "position": BLACK_MATES_IN_ONE}),
    );
    black.has(json!({"best_move": "a8a1", "mate_in": -1, "proven": {"winner": "black"}}));
    assert!(black["win_percent"]["black"].as_f64().unwrap() > 95.0);
    let ahead = analyse(
        server,
        json!({"kind": "chess", "moves": ["e4", "d5", "Qg4"]}),
    );
    assert!(ahead.has(json!({"best_notation": "Bxg4"}))["centipawns"].number() < -300);
}

#[test]
fn chess_analysis_finds_mates_and_scores_from_whites_side() {
    assert_mates_are_found_from_whites_side(&Server::start());
}

#[test]
fn the_line_is_playable_and_the_win_percents_add_up_in_every_kind() {
    let server = Server::start();
    for (kind, time_ms) in [
        ("tic_tac_toe", 1),
        ("ultimate", 1),
        ("ultimate", 50),
        ("chess", 1),
        ("chess", 50),
    ] {
        let found = analyse(&server, json!({"kind": kind, "time_ms": time_ms}));
        assert_eq!(found["line"][0].text(), found["best_move"]);
        server
            .post(
                "/v1/positions",
                json!({"kind": kind, "moves": found["line"]}),
            )
            .ok();
        let percents = found["win_percent"].as_object().unwrap().values();
        assert!((percents.filter_map(Value::as_f64).sum::<f64>() - 100.0).abs() < 0.11);
        assert_eq!(found["centipawns"].is_null(), kind != "chess");
        assert!(found["nodes"].is_u64() && found["engine"].is_string());
    }
}

#[test]
fn three_by_three_is_solved() {
    let server = Server::start();
    let after = |moves: &[&str]| {
        analyse(
            &server,
            json!({"kind": "tic_tac_toe", "moves": moves, "time_ms": 5000}),
        )
    };
    after(&["a1"]).has(json!({
        "best_move": "b2", "proven": {"result": "draw", "winner": null},
        "win_percent": {"x": 50, "o": 50}, "centipawns": null, "mate_in": null,
    }));
    after(&["b2", "b1"])
        .has(json!({"proven": {"result": "win", "winner": "x"}, "win_percent": {"x": 100}}));
}

fn assert_the_mate_leads_three_lines(server: &Api) {
    let body = json!({"kind": "chess", "position": BLACK_MATES_IN_ONE, "lines": 3});
    let found = analyse(server, body);
    assert_eq!(found["lines"].items().len(), 3);
    found.has(found["lines"][0].clone());
    found["lines"][0].has(json!({"line_notation": ["Ra1#"], "mate_in": -1}));
    assert_ne!(found["lines"][1]["mate_in"], -1);
}

#[test]
fn several_lines_begin_with_different_moves_and_the_best_is_first() {
    let server = Server::start();
    assert_the_mate_leads_three_lines(&server);
    for (kind, side) in [("tic_tac_toe", "x"), ("ultimate", "x"), ("chess", "white")] {
        let found = analyse(&server, json!({"kind": kind, "lines": 5, "time_ms": 50}));
        let lines = found["lines"].items();
        let firsts = HashSet::<&str>::from_iter(lines.iter().map(|line| line["best_move"].text()));
        assert_eq!(firsts.len(), 5, "{found}");
        assert!(lines.is_sorted_by_key(|line| -line["win_percent"][side].as_f64().unwrap()));
        for line in lines {
            server
                .post(
                    "/v1/positions",
                    json!({"kind": kind, "moves": line["line"]}),
                )
                .ok();
        }
    }
    // X can win, block, or lose in two ways.
    let body = json!({"kind": "tic_tac_toe", "position": "xx./oo./... x", "lines": 5});
    let lines = &analyse(&server, body)["lines"];
    assert_eq!(
        lines.each("win_percent").each("x"),
        json!([100.0, 50.0, 0.0, 0.0, 0.0])
    );
    assert_eq!(
        [&lines[0]["best_move"], &lines[1]["best_move"]],
        ["c3", "c2"]
    );

    let count = |position: &str| {
        let body = json!({"kind": "chess", "position": position, "lines": 4, "time_ms": 10});
        analyse(&server, body)["lines"].items().len()
    };
    assert_eq!(count("7k/8/8/8/8/8/8/K5R1 b - -"), 1);
    assert_eq!(count("k7/8/8/8/8/8/8/K7 w - -"), 0);
    for lines in [0, 6] {
        let refusal = server.post("/v1/analysis", json!({"kind": "chess", "lines": lines}));
        refusal.refused_for("invalid_request", "lines");
    }
}

#[test]
fn the_moves_of_a_record_may_go_on_past_an_automatic_draw() {
    let server = Server::start();
    let moves = [["Nf3", "Nf6", "Ng1", "Ng8"].repeat(4), vec!["e4"]].concat();
    for route in ["/v1/positions", "/v1/analysis"] {
        server
            .post(route, json!({"kind": "chess", "moves": moves}))
            .refused("game_over");
        server
            .post(
                route,
                json!({"kind": "chess", "moves": moves, "recorded": true}),
            )
            .ok();
        let past_mate =
            json!({"kind": "chess", "moves": ["f3", "e5", "g4", "Qh4", "a3"], "recorded": true});
        server.post(route, past_mate).refused("game_over");
    }
}

#[test]
fn a_finished_position_has_a_proven_result_and_no_best_move() {
    let server = Server::start();
    let mated = analyse(
        &server,
        json!({"kind": "chess", "moves": ["f3", "e5", "g4", "Qh4"]}),
    );
    mated.has(json!({"best_move": null, "best_notation": null, "line": [], "proven": {"winner": "black"}}));
    let bare = analyse(
        &server,
        json!({"kind": "chess", "position": "k7/8/8/8/8/8/8/K7 w - -"}),
    );
    bare.has(json!({"best_move": null, "proven": {"result": "draw"}}));
}

#[test]
fn a_time_position_or_move_out_of_range_is_refused() {
    let server = Server::start();
    let asked = |body| server.post("/v1/analysis", body);
    for time_ms in [0, -1, 5001] {
        asked(json!({"kind": "chess", "time_ms": time_ms}))
            .refused_for("invalid_request", "time_ms");
    }
    asked(json!({"kind": "chess", "position": "8/8/8/8/8/8/8/Kk6 w - -"}))
        .refused("invalid_position");
    asked(json!({"kind": "ultimate", "options": {"size": 4}})).refused("invalid_options");
    asked(json!({"kind": "ultimate", "moves": ["e5", "a1"]}))
        .refused("wrong_board")
        .has(json!({"ply": 2}));
}

#[test]
fn a_flood_of_analysis_is_turned_away_while_play_goes_on() {
    let server = Server::start();
    let game = server.chess();
    let slow = server
        .request("POST", "/v1/analysis")
        .json(json!({"kind": "chess", "time_ms": 5000}));
    let mut waiting = Vec::new();
    let refusal = eventually("a full queue", || {
        for request in vec![slow.clone(); 8] {
            waiting.push(std::thread::spawn(move || request.try_send()));
        }
        let answered = waiting.iter().position(|request| request.is_finished())?;
        waiting
            .swap_remove(answered)
            .join()
            .unwrap()
            .ok()
            .filter(|reply| reply.status != 200)
    });
    refusal.refused("unavailable");
    game.play("e4").has(json!({"ply": 1}));
}

#[test]
fn a_missing_or_mute_uci_engine_stops_the_start() {
    let database = Database::sqlite();
    for (path, cause) in [("./no-such-engine", "no-such-engine"), ("false", "uciok")] {
        let said = failed_start(&database, &[("PLYBOARD_UCI_ENGINE", path)]);
        assert!(
            said.contains("PLYBOARD_UCI_ENGINE") && said.contains(cause),
            "{said}"
        );
    }
}

#[test]
fn a_uci_engine_that_dies_or_hangs_fails_that_request_and_is_replaced() {
    for fault in ["exit 1", "while read -r _; do :; done"] {
        let server = server_with_flaky_engine(fault);
        let body = json!({"kind": "chess", "time_ms": 10});
        server
            .post("/v1/analysis", body.clone())
            .refused_for("unavailable", "engine");
        analyse(&server, body)
            .has(json!({"engine": "Flaky 1.0", "best_notation": "e4", "centipawns": 13}));
        assert_ne!(
            analyse(&server, json!({"kind": "tic_tac_toe"}))["engine"],
            "Flaky 1.0"
        );
    }
}

#[test]
#[ignore = "needs PLYBOARD_TEST_UCI_ENGINE"]
fn stockfish_analyses_and_reviews_chess_and_chess960() {
    let engine = required_setting("PLYBOARD_TEST_UCI_ENGINE");
    let server = Server::start_with(&[
        ("PLYBOARD_UCI_ENGINE", &engine),
        ("PLYBOARD_UCI_NODES", "50000"),
    ]);
    assert_mates_are_found_from_whites_side(&server);
    assert_the_mate_leads_three_lines(&server);
    crate::tries::assert_chess_tries_are_judged(&server);
    let only_castling_mates = "4rkr1/4p1p1/8/8/8/8/8/5KR1 w K -";
    let body =
        json!({"kind": "chess", "options": {"chess960": true}, "position": only_castling_mates});
    analyse(&server, body).has(json!({"best_move": "f1g1", "best_notation": "O-O#", "mate_in": 1}));
    let review = crate::reviews::assert_the_planted_blunder_is_labelled(&server);
    assert!(review["engine"].text().contains("Stockfish"), "{review}");
}
