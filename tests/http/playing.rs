//! Whole games, from creation to their history.

use crate::harness::*;

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
const VIEW: [&str; 9] = [
    "kind",
    "ply",
    "position",
    "board",
    "turn",
    "legal_moves",
    "last_move",
    "details",
    "outcome",
];

fn view_of(game: &Value) -> Value {
    VIEW.iter()
        .map(|&field| (field, game[field].clone()))
        .collect()
}

#[test]
fn the_kinds_come_with_their_sides_and_options() {
    let kinds = Server::start().get("/v1/kinds").ok()["kinds"].take();
    kinds.has(json!([
        {"kind": "tic_tac_toe", "sides": ["x", "o"]},
        {"kind": "ultimate", "sides": ["x", "o"]},
        {"kind": "chess", "sides": ["white", "black"]},
    ]));
    for (kind, option) in [(0, "win_length"), (1, "most_boards"), (2, "auto_claim")] {
        assert!(kinds[kind].to_string().contains(option));
    }
}

#[test]
fn a_game_has_every_field_of_the_contract() {
    let server = Server::start();
    let body = json!({"kind": "chess", "seats": {"white": {"name": "Ada"}}});
    let reply = server.post("/v1/games", body);
    let game = Game::new(&server, reply.with_status(201));
    assert_eq!(reply.header("Location"), format!("/v1/games/{}", game.id()));
    assert!(game.id().len() >= 16 && game.id().bytes().all(|c| c.is_ascii_alphanumeric()));
    assert_ne!(game.token("white"), game.token("black"));
    assert_eq!(game.created.without(&["tokens"]), game.state());

    let state = game.play("e4 e5");
    state.has(json!({
        "id": game.id(),
        "options": {"chess960": false, "auto_claim": false},
        "status": "active",
        "version": 2,
        "seats": {"white": {"name": "Ada", "bot": null, "open": false},
                  "black": {"name": null, "bot": null, "open": false}},
        "start_position": START,
        "kind": "chess",
        "ply": 2,
        "position": "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2",
        "board": ["rnbqkbnr", "pppp.ppp", "........", "....p...", "....P...", "........", "PPPP.PPP", "RNBQKBNR"],
        "turn": "white",
        "last_move": {"ply": 2, "side": "black", "move": "e7e5", "notation": "e5"},
        "details": {"check": false, "claimable_draw": null},
        "outcome": null, "offer": null, "clock": null, "unlisted": false, "tags": {},
        "comment": null, "finished_at": null,
        "played_on": state["created_at"].text()[..10],
    }));
    assert_eq!(state["legal_moves"].items().len(), 29);
    assert!(state["updated_at"].instant() >= state["created_at"].instant());
    assert_eq!(
        state["created_at"].text().len(),
        "2026-12-25T10:00:00.000Z".len()
    );
    assert_eq!(state, game.state());
}

#[test]
fn tic_tac_toe_is_won_by_a_line_and_drawn_when_full() {
    let server = Server::start();
    let won = server
        .create(json!({"kind": "tic-tac-toe"}))
        .play("a1 b1 B2 c1 c3");
    won.has(json!({
        "kind": "tic_tac_toe", "options": {"size": 3, "win_length": 3, "first": "x"},
        "status": "finished", "turn": null, "legal_moves": [], "position": "..x/.x./xoo o",
        "outcome": {"result": "win", "winner": "x", "reason": "line"},
        "details": {"winning_line": ["a1", "b2", "c3"]},
        "finished_at": won["updated_at"],
    }));
    let drawn = server
        .create(json!({"kind": "tic_tac_toe"}))
        .play("b2 a1 c3 a3 a2 c2 b1 b3 c1");
    drawn.has(json!({
        "outcome": {"result": "draw", "winner": null, "reason": "board_full"},
        "details": {"winning_line": null},
    }));
}

#[test]
fn a_large_board_takes_its_own_win_length_and_first_side() {
    let server = Server::start();
    let options = json!({"size": 19, "win_length": 4, "first": "o"});
    let game = server.create(json!({"kind": "tic_tac_toe", "options": options}));
    assert_eq!(game.created["legal_moves"].items().len(), 361);
    let end = game.play("s19 a1 s18 a2 s17 a3 s16");
    end.has(json!({"options": options, "outcome": {"winner": "o"}}));
}

#[test]
fn ultimate_sends_the_opponent_to_a_board_and_is_played_to_an_end() {
    let server = Server::start();
    let game = server.create(json!({"kind": "ultimate", "options": {"tiebreak": "most_boards"}}));
    let mut state = game.play("f6");
    state.has(json!({
        "options": {"tiebreak": "most_boards", "first": "x"},
        "details": {"active_board": "ne", "boards": ["...", "...", "..."], "winning_boards": null},
        "last_move": {"move": "f6", "notation": "f6"},
    }));
    assert!(state["position"].text().ends_with(" o ne"));
    while state["status"] == "active" {
        state = game
            .mv(state["turn"].text(), state["legal_moves"][0].text())
            .ok();
    }
    state.has(json!({"outcome": {"result": "win", "reason": "line"}}));
    let boards = state["details"]["winning_boards"].items();
    assert_eq!(boards.len(), 3);
    assert!(boards.iter().all(|name| name.text().len() <= 2), "{state}");
    assert_eq!(game.moves().items().len() as i64, state["ply"].number());
}

#[test]
fn chess_ends_by_itself_in_each_automatic_way() {
    let server = Server::start();
    let shuffle = |times| "Nf3 Nf6 Ng1 Ng8 ".repeat(times);
    let late = |clock| format!("7k/8/6K1/8/8/8/8/1R6 w - - {clock} 120");
    for (position, auto_claim, moves, reason) in [
        (START, false, "f3 e5 g4 Qh4#", "checkmate"),
        ("k7/8/8/1Q6/8/8/8/6K1 w - -", false, "Qb6", "stalemate"),
        (
            "k7/8/8/8/8/8/1r6/K7 w - -",
            false,
            "Kxb2",
            "insufficient_material",
        ),
        (&late(149), false, "Rb2", "seventy_five_moves"),
        (START, false, &shuffle(4), "fivefold_repetition"),
        (START, true, &shuffle(2), "threefold_repetition"),
        (&late(99), true, "Rb2", "fifty_moves"),
    ] {
        let options = json!({"auto_claim": auto_claim});
        let game =
            server.create(json!({"kind": "chess", "position": position, "options": options}));
        let end = json!({"status": "finished", "legal_moves": [], "outcome": {"reason": reason}});
        game.play(moves).has(end);
    }
}

#[test]
fn castling_goes_out_as_two_squares_or_in_chess960_as_king_takes_rook() {
    let server = Server::start();
    for (chess960, stored) in [(false, "e1g1"), (true, "e1h1")] {
        let game = server.create(json!({
            "kind": "chess", "options": {"chess960": chess960},
            "position": "4k3/8/8/8/8/8/8/4K2R w K -",
        }));
        assert!(game.created["legal_moves"].items().contains(&json!(stored)));
        game.play("0-0")
            .has(json!({"last_move": {"move": stored, "notation": "O-O"}}));
    }
}

#[test]
fn chance_picks_the_first_side_and_the_chess960_start_and_both_are_kept() {
    let mut server = Server::start();
    let mut kept = Vec::new();
    for body in [
        json!({"kind": "ultimate", "options": {"first": "random"}}),
        json!({"kind": "chess", "options": {"chess960": true}}),
    ] {
        let first = server.create(body.clone());
        eventually("another start", || {
            let start = &server.create(body.clone()).created["start_position"];
            (*start != first.created["start_position"]).then_some(())
        });
        assert_ne!(first.created["options"]["first"], "random");
        kept.push(first);
    }
    server.restart();
    for game in kept {
        assert_eq!(game.state(), game.created.without(&["tokens"]));
    }
}

#[test]
fn a_position_supplies_the_size_and_the_first_side() {
    let server = Server::start();
    let position = "xx../..../..../.... o";
    let game = server.create(json!({"kind": "tic_tac_toe", "position": position}));
    game.created.has(json!({
        "options": {"size": 4, "win_length": 4, "first": "o"},
        "start_position": position, "ply": 0, "turn": "o",
    }));
}

#[test]
fn an_opening_is_history_at_version_0_and_cannot_be_taken_back() {
    let server = Server::start();
    let game = server.create(json!({"kind": "chess", "moves": ["e4", "c5", "nf3"]}));
    game.created
        .has(json!({"version": 0, "ply": 3, "turn": "black", "start_position": START}));
    game.refuses(
        game.acting("white", "takeback/offer"),
        "nothing_to_take_back",
    );
    game.play("d6").has(json!({"version": 1, "ply": 4}));
    assert_eq!(
        game.moves().each("notation"),
        json!(["e4", "c5", "Nf3", "d6"])
    );
    game.act("white", "abort").ok();
}

#[test]
fn every_ply_can_be_looked_at_and_only_the_last_has_an_outcome() {
    let server = Server::start();
    let game = server.chess();
    let states = [game.state(), game.play("e4"), game.play("e5")];
    let end = game.act("white", "resign").ok();
    end.has(json!({"outcome": {"result": "win", "winner": "black", "reason": "resignation"}}));
    assert_eq!(game.get("/positions/0").ok(), view_of(&states[0]));
    assert_eq!(game.get("/positions/1").ok(), view_of(&states[1]));
    assert_eq!(game.get("/positions/2").ok(), view_of(&end));
    game.get("/positions/3").refused("not_found");
    game.moves().has(json!([
        {"ply": 1, "side": "white", "move": "e2e4", "notation": "e4",
         "position": states[1]["position"], "played_at": states[1]["updated_at"],
         "remaining_ms": null, "comment": null, "nags": [], "variations": []},
        {"ply": 2, "side": "black", "position": states[2]["position"]},
    ]));
}

#[test]
fn a_position_is_judged_without_storing_a_game() {
    let server = Server::start();
    let view =
        |moves: Value| server.post("/v1/positions", json!({"kind": "chess", "moves": moves}));
    view(json!(["f3", "e5", "g4", "Qh4"])).ok().has(json!({
        "turn": null, "legal_moves": [], "details": {"check": true},
        "outcome": {"winner": "black", "reason": "checkmate"},
    }));
    view(json!(["e4", "Ra5"]))
        .refused("path_blocked")
        .has(json!({"ply": 2}));
    let past_the_end = view(json!(["f3", "e5", "g4", "Qh4", "a3"]));
    past_the_end.refused("game_over").has(json!({"ply": 5}));
    assert_eq!(server.list(""), json!([]));
    assert_eq!(
        view(json!(["e4"])).ok(),
        view_of(&server.chess().play("e4"))
    );
}

#[test]
fn boards_are_drawn_for_any_ply_and_from_either_side() {
    let server = Server::start();
    let game = server.chess();
    game.play("e4");
    for (route, media_type) in [
        ("/board.txt", "text/plain"),
        ("/board.svg", "image/svg+xml"),
    ] {
        assert!(
            game.get(route)
                .header("Content-Type")
                .starts_with(media_type)
        );
        let drawn = |query: &str| game.get(&format!("{route}?{query}")).document();
        assert_eq!(drawn(""), drawn("ply=1"));
        assert_ne!(drawn(""), drawn("ply=0"));
        assert_ne!(drawn(""), drawn("side=black"));
        game.get(&format!("{route}?ply=2")).refused("not_found");
        game.get(&format!("{route}?side=green"))
            .refused("invalid_request");
        for kind in ["tic_tac_toe", "ultimate"] {
            let grid = server.create(json!({"kind": kind}));
            let empty = grid.get(route).document();
            grid.play("b2");
            assert_ne!(grid.get(route).document(), empty);
        }
    }
    let letters = game.get("/board.txt").document().replace([' ', '|'], "");
    assert!(letters.contains("abcdefgh"), "{letters}");
}

#[test]
fn a_body_is_json_whatever_its_type_and_null_means_absent() {
    let server = Server::start();
    let body = r#"{"kind":"chess","options":{"size":null},"position":null,"moves":null,
        "seats":{"white":null,"black":{"name":null,"bot":null,"open":null}},
        "clock":null,"unlisted":null,"tags":null}"#;
    for media_type in [
        "application/x-www-form-urlencoded",
        "text/plain",
        "application/json",
    ] {
        for mark in ["", "\u{feff}"] {
            let request = server
                .request("POST", "/v1/games")
                .header("Content-Type", media_type);
            let created = request
                .body(format!("{mark}{body}"))
                .send()
                .with_status(201);
            created.has(json!({"status": "active", "start_position": START}));
        }
    }
}
