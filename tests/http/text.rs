//! Answers for a person at a shell.

use crate::harness::*;
use crate::operations::*;

#[track_caller]
fn read(request: Request) -> String {
    let reply = request.query("format=text").send();
    assert_eq!(reply.header("content-type"), "text/plain; charset=utf-8");
    reply.body
}

#[test]
fn a_game_is_created_played_and_read_back_in_words() {
    let server = Server::start();
    let body = json!({"kind": "tic_tac_toe", "seats": {"x": {"name": "Ada"}, "o": {"open": true}}});
    let created = read(server.request("POST", "/v1/games").json(body));
    let words = Vec::from_iter(created.split_whitespace());
    let ["game", id, "token", "x", x, ..] = words[..] else {
        panic!("{created}")
    };
    assert!(created.ends_with("Waiting for a player to join.\n"));
    let joined = read(server.game(id).joining(json!({})));
    let o = joined
        .lines()
        .nth(1)
        .unwrap()
        .strip_prefix("token o ")
        .unwrap();
    let game = Game::new(&server, json!({"id": id, "tokens": {"x": x, "o": o}}));
    game.play("a1 b1 a2");
    let offered = read(game.acting("x", "draw/offer"));
    assert!(
        offered.ends_with("X played a2.\nX offers a draw.\nO to move.\n"),
        "{offered}"
    );
    game.play("b2");
    let board = "3 x . .\n2 x o .\n1 x o .\n  a b c";
    let end = "Tic-tac-toe: X (Ada) against O.\nX played a3.\nX wins with a line.";
    assert_eq!(
        read(game.moving("x", "a3")),
        format!("game {id}\n{board}\n{end}\n")
    );
    let sheet = "1. a1 b1\n2. a2 b2\n3. a3\nX wins with a line.\n";
    assert_eq!(read(game.request("GET", "/moves")), sheet);

    read(game.request("POST", "/review"));
    let review = eventually("the review", || {
        Some(read(game.request("GET", "/review"))).filter(|text| text.contains("is done"))
    });
    let table =
        "\nMove     X's chances\n1. a1            50%\n1... b1         100%  blunder\n      b1 ";
    assert!(review.contains(table), "{review}");
    assert!(review.contains("\n      Better: 1... b2"), "{review}");
}

#[test]
fn ultimate_names_its_forced_and_won_boards() {
    let server = Server::start();
    let position = format!(
        "{0}...oo..../{1} o c",
        "........./".repeat(5),
        ["........."; 3].join("/")
    );
    let game = server.create(json!({"kind": "ultimate", "position": position}));
    game.play("f4");
    let text = read(game.request("GET", ""));
    assert!(
        text.ends_with("Won by O: centre\nX to move in the south-east board.\n"),
        "{text}"
    );
}

#[test]
fn chess_shows_its_clocks_and_numbers_its_moves_from_the_start_position() {
    let server = Server::start();
    let game = server.create(
        json!({"kind": "chess", "position": "4k3/8/8/8/8/8/8/R3K3 b - - 0 40",
        "clock": {"initial_ms": 300_000, "increment_ms": 0}}),
    );
    let text = read(game.moving("black", "Kd8"));
    assert!(
        text.contains("\nWhite 5:00, Black 5:00. First move within "),
        "{text}"
    );
    game.play("Ra8+");
    let sheet = "40. ... Kd8\n41. Ra8+\nBlack to move, in check.\n";
    assert_eq!(read(game.request("GET", "/moves")), sheet);
}

#[test]
fn a_refusal_is_its_sentence_and_the_moves_as_a_score_sheet_writes_them() {
    let server = Server::start();
    let game = server.chess();
    let refusal = read(game.moving("white", "Ra4"));
    let expected = "The rook on a1 cannot reach a4: the pawn on a2 is in the way.\n\
                    Legal moves: Na3 Nc3 Nf3 Nh3 a3 a4 b3";
    assert!(refusal.starts_with(expected), "{refusal}");
    assert_eq!(read(game.moving("black", "e5")), "It is white's turn.\n");
    let unknown = read(game.request("GET", "?colour=red"));
    assert_eq!(unknown, "This route has no parameter \"colour\".\n");
    game.get("?format=xml").refused("invalid_request");
}

#[test]
fn the_list_has_a_line_for_each_game_whatever_its_names_hold() {
    let server = Server::start();
    let names = "[White \"Ada\u{202e}\"] [Black \"Bob\"] [Date \"1999.01.20\"]";
    let (first, second) = (
        server.import_one(format!("{names} 1. e4 1-0")),
        server.chess(),
    );
    let list = read(server.request("GET", "/v1/games"));
    let [newer, older] = Vec::from_iter(list.lines())[..] else {
        panic!("{list}")
    };
    assert!(newer.starts_with(second.id()) && newer.ends_with("White to move."));
    assert!(older.starts_with(first.id()) && older.contains("1999-01-20  Chess: White (Ada"));
    assert!(!list.contains('\u{202e}'));
    assert!(read(server.request("GET", "/v1/games?limit=1")).contains("cursor=c"));
}

#[test]
fn every_route_that_answers_in_json_answers_in_text_and_the_others_say_that_they_cannot() {
    let server = Server::start_with(&[("PLYBOARD_ADMIN_KEY", ADMIN_KEY)]);
    let document = server.get("/openapi.json").ok();
    for operation in operations(&document) {
        let Staged { id, token } = staged(&server, &operation);
        let call = calling(&server, &operation, &id).body(&operation.bodies(&document)[0]);
        let call = token.iter().fold(call, |call, token| call.bearer(token));
        let reply = call.query("format=text").send();
        let content = operation.spec["responses"]["200"]["content"].as_object();
        if content.is_some_and(|types| !types.contains_key("application/json")) {
            assert!(
                reply.status == 400 && reply.body.contains("format"),
                "{reply:?}"
            );
        } else if !reply.body.is_empty() {
            assert_eq!(reply.header("content-type"), "text/plain; charset=utf-8");
            assert!(
                reply.status < 300 && !reply.body.starts_with('{'),
                "{reply:?}"
            );
        }
    }
}

#[test]
fn a_route_with_no_words_of_its_own_gives_its_fields_line_by_line() {
    let server = Server::start();
    let created = read(
        server
            .request("POST", "/v1/accounts")
            .json(json!({"name": "Ada"})),
    );
    let token = created
        .lines()
        .find_map(|line| line.strip_prefix("token: "));
    let me = read(server.signed(token.unwrap()).request("GET", "/v1/me"));
    assert!(me.starts_with("name: Ada\n"), "{me}");
    assert_eq!(read(server.request("GET", "/healthz")), "status: ok\n");
    server
        .get("/healthz?format=xml")
        .refused_for("invalid_request", "json, text");
    server.get("/healthz?format=%20JSON").ok();
}

#[test]
fn no_operation_has_both_text_and_json_in_its_types() {
    let document = Server::start().get("/openapi.json").ok();
    for operation in operations(&document) {
        let responses = operation.spec["responses"].to_string();
        let has = |media_type| responses.contains(media_type);
        assert!(
            !(has("text/plain") && has("application/json")),
            "{}",
            operation.path
        );
    }
}

#[test]
fn json_ends_in_a_newline() {
    let server = Server::start();
    let game = format!("/v1/games/{}", server.chess().id());
    for path in [
        &game,
        &format!("{game}/moves"),
        "/v1/games",
        "/v1/kinds",
        "/healthz",
        "/none",
    ] {
        assert!(server.get(path).body.ends_with("}\n"), "{path}");
    }
}
