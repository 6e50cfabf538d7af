//! The usual slips, each answered with its fix.

use crate::harness::*;

#[test]
fn a_body_that_is_not_json_is_shown_as_it_should_be() {
    let server = Server::start();
    let game = server.create(json!({"kind": "tic_tac_toe"}));
    for (body, fix) in [
        ("move=b2", r#"-d '{"move":"b2"}'"#),
        ("b2", r#"-d '{"move":"e4"}'"#),
        ("{move:b2}", r#"-d '{"move":"e4"}'"#),
    ] {
        game.acting("x", "moves")
            .body(body)
            .send()
            .refused_for("invalid_request", fix);
    }
}

#[test]
fn a_field_in_the_wrong_place_or_shape_is_shown_in_its_own() {
    let server = Server::start();
    for (field, value, fix) in [
        ("size", json!(5), r#""options":{"size":5}"#),
        ("clock", json!("1+2"), r#""initial_ms":60000"#),
        ("clock", json!(600), r#""increment_ms":3000"#),
        ("per_move_ms", json!(900), r#""clock":{"per_move_ms":900}"#),
        ("x", json!("Ada"), r#""seats":{"x":{"name":"Ada"}}"#),
        ("result", json!("1-0"), "POST /v1/import"),
    ] {
        let body = json!({"kind": "tic_tac_toe", field: value});
        server
            .post("/v1/games", body)
            .refused_for("invalid_request", fix);
    }
}

#[test]
fn a_finished_game_sent_to_create_is_pointed_to_import() {
    let server = Server::start();
    let mate = json!({"kind": "chess", "moves": ["f3", "e5", "g4", "Qh4#"]});
    server
        .post("/v1/games", mate)
        .refused_for("invalid_position", "/v1/import");
    let pgn = server.request("POST", "/v1/games").body("1. e4 e5 1-0");
    pgn.send().refused_for("invalid_request", "/v1/import");
    let quoted = server.post("/v1/import", json!("[Event \"?\"]\n\n1. e4 e5 1-0"));
    quoted.refused_for("invalid_request", "JSON");
}

#[test]
fn an_id_is_told_from_a_token() {
    let server = Server::start();
    let game = server.chess();
    let resigning = game.request("POST", "/resign").bearer(game.id());
    resigning
        .send()
        .refused_for("unauthorized", "This is the game's id");
}

#[test]
fn a_wrong_route_names_the_nearest() {
    let server = Server::start();
    let game = server.chess();
    let at = |rest| format!("/v1/games/{}{rest}", game.id());
    for (path, nearest) in [
        (at("/move"), format!("mean {}?", at("/moves"))),
        (at("/board"), at("/board.txt")),
        (at("/resing"), at("/resign")),
        ("/games".into(), "mean /v1/games?".into()),
        ("/wp-admin/setup".into(), "setup. The routes".into()),
    ] {
        server.get(&path).refused_for("not_found", &nearest);
    }
}

#[test]
fn a_trailing_slash_and_a_kind_in_one_word_just_work() {
    let server = Server::start();
    let created = server
        .post("/v1/games/", json!({"kind": "tictactoe"}))
        .with_status(201);
    let listed = server.get("/v1/games/?kind=TicTacToe").ok();
    assert_eq!(listed["games"].each("id"), json!([created["id"]]));
    assert_eq!(server.get("/docs/").status, 200);
}

#[test]
fn another_languages_piece_is_not_played_as_a_pawn() {
    let server = Server::start();
    let game = server.chess();
    for typed in ["Cc3", "Ff4", "Dd3"] {
        game.refuses(game.moving("white", typed), "unreadable_move");
    }
    assert_eq!(game.mv("white", "N f3").ok()["last_move"]["move"], "g1f3");
}
