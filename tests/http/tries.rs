//! Another move in place of one that was played.

use crate::harness::*;

fn trying(game: &Game, ply: impl std::fmt::Display, typed: &str) -> Reply {
    let request = game.request("POST", &format!("/moves/{ply}/try"));
    request.json(json!({"move": typed})).send()
}

pub fn assert_chess_tries_are_judged(server: &Api) {
    let game = server.import_one("1. e4 e5 2. Qh5 Nc6 3. Bc4 Nf6 4. Qxf7# 1-0");
    let before = game.state();
    let bad = trying(&game, 6, "a7a6").ok();
    bad.has(json!({
        "good": false, "move": "a7a6", "notation": "a6", "label": "blunder",
        "refutation": [{"move": "h5f7", "notation": "Qxf7#"}], "allowed": ["mate"],
    }));
    let why = bad["explanation"].text();
    assert!(why.contains("Qxf7#") && !why.contains("better"), "{why}");
    assert!(bad["win_percent"]["black"].as_f64().unwrap() < 5.0);
    (trying(&game, 7, "Qxf7").ok())
        .has(json!({"good": true, "notation": "Qxf7#", "refutation": []}));
    assert_eq!(game.state(), before);
}

#[test]
fn a_chess_move_is_refuted_without_giving_the_best_away() {
    assert_chess_tries_are_judged(&Server::start());
}

#[test]
fn every_move_that_keeps_the_result_of_three_by_three_is_good() {
    let server = Server::start();
    let game = server.create(json!({"kind": "tic_tac_toe"}));
    game.play("b2 b1 a1 c3 a3 a2 c1");
    let good = || {
        let cells = "a1 a2 a3 b1 b3 c1 c2 c3".split(' ');
        Vec::from_iter(cells.filter(|cell| trying(&game, 2, cell).ok()["good"] == true))
    };
    assert_eq!(good(), ["a1", "a3", "c1", "c3"]);
    game.request("POST", "/review").send().with_status(202);
    eventually("the review", || {
        (game.get("/review").ok()["status"] == "done").then_some(())
    });
    assert_eq!(good(), ["a1", "a3", "c1", "c3"]);
}

#[test]
fn an_unfinished_game_a_ply_out_of_range_and_an_illegal_move_are_refused() {
    let server = Server::start();
    let game = server.create(json!({"kind": "ultimate"}));
    game.play("e5 d6");
    trying(&game, 1, "a1").refused("game_not_finished");
    game.act("x", "resign").ok();
    for ply in [0, 3, u64::MAX] {
        trying(&game, ply, "a1").refused_for("not_found", "no move at ply");
    }
    trying(&game, "last", "a1").refused_for("invalid_request", "ply");
    (trying(&game, 2, "a1").refused("wrong_board")).has(json!({"ply": 2}));
    trying(&game, 2, "f4").ok().has(json!({"notation": "f4"}));
}
