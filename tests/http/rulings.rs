//! Draws for a side that cannot mate, and lines that are too long to win.

use crate::harness::*;

/// One push of the g-pawn from a wall that nothing passes.
const NEARLY_LOCKED: &str = "4k3/8/8/p1p1p1p1/P1P1P3/6P1/8/4K3 w - - 0 1";
const LOCKED: &str = "4k3/8/8/p1p1p1p1/P1P1P1P1/8/8/4K3 b - - 0 1";
/// After `Qg7+` black must take the queen, and only black has anything left.
const QUEEN_AGAINST_PAWN: &str = "6k1/8/8/p7/8/8/6Q1/K7 b - -";

fn drawn(reason: &str) -> Value {
    json!({"result": "draw", "winner": null, "reason": reason})
}

#[test]
fn a_dead_position_ends_the_game() {
    let mut server = Server::start();
    let game = server.create(json!({"kind": "chess", "position": NEARLY_LOCKED}));
    assert_eq!(game.play("g4")["outcome"], drawn("dead_position"));
    server.restart();
    game.state()
        .has(json!({"status": "finished", "legal_moves": [], "outcome": drawn("dead_position")}));
    assert_eq!(
        server.list("reason=dead_position").each("id"),
        json!([game.id()])
    );
}

#[test]
fn only_the_last_position_of_a_list_is_judged_dead() {
    let server = Server::start();
    let past_it = json!({"kind": "chess", "position": LOCKED, "moves": ["Kd8", "Kd1"]});
    let view = server.post("/v1/positions", past_it.clone()).ok();
    view.has(json!({"ply": 2, "outcome": drawn("dead_position")}));
    let analysis = server.post("/v1/analysis", past_it.clone()).ok();
    analysis.has(json!({"best_move": null, "proven": {"result": "draw"}}));
    let refusal = server
        .post("/v1/games", past_it)
        .refused("invalid_position");
    assert!(refusal["detail"].text().contains("dead position"));
}

#[test]
fn a_record_keeps_its_result_in_a_dead_position() {
    let server = Server::start();
    let outcome = |result| {
        let record = format!("[FEN \"{LOCKED}\"]\n\n1... Kd8 2. Kd1 {result}");
        server.import_one(record).state()["outcome"].clone()
    };
    assert_eq!(outcome("1/2-1/2"), drawn("dead_position"));
    outcome("1-0").has(json!({"winner": "white", "reason": "recorded"}));
}

#[test]
fn a_side_that_cannot_mate_does_not_win_by_resignation() {
    let server = Server::start();
    let resigned = |side, moves| {
        let game = server.create(json!({"kind": "chess", "position": QUEEN_AGAINST_PAWN}));
        game.play(moves);
        game.act(side, "resign").ok()["outcome"].clone()
    };
    let unwinnable = drawn("resignation_vs_insufficient_material");
    assert_eq!(resigned("black", "Kh8 Qg7+"), unwinnable);
    assert_eq!(resigned("black", "Kh8 Qg7+ Kxg7"), unwinnable);
    resigned("black", "Kh8 Qg6").has(json!({"winner": "white", "reason": "resignation"}));
    resigned("white", "Kh8 Qg7+").has(json!({"winner": "black", "reason": "resignation"}));
}

#[test]
fn a_side_that_cannot_mate_does_not_win_on_time() {
    let server = Server::start();
    for (position, moves) in [
        ("r3k3/8/8/8/8/8/8/2B3K1 b - -", "Kd8 Kg2"),
        (QUEEN_AGAINST_PAWN, "Kh8 Qg7+"),
    ] {
        let clock = json!({"per_move_ms": 100});
        let game = server.create(json!({"kind": "chess", "position": position, "clock": clock}));
        game.play(moves);
        assert_eq!(
            game.finished()["outcome"],
            drawn("timeout_vs_insufficient_material")
        );
    }
}

#[test]
fn with_exact_length_a_longer_line_does_not_win() {
    let mut server = Server::start();
    let options = json!({"size": 7, "win_length": 3, "exact_length": true});
    let game = server.create(json!({"kind": "tic_tac_toe", "options": options}));
    game.play("a1 a7 b1 c7 d1 e7 c1")
        .has(json!({"status": "active"}));
    server.restart();
    game.play("b7")
        .has(json!({"options": options, "outcome": {"winner": "o"}}));
}
