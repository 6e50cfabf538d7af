//! Refusals: their codes, their order, and that they change nothing.

use crate::harness::*;

const MISSING: &str = "0000000000000000";

#[test]
fn every_code_is_explained() {
    let server = Server::start();
    let codes = CODES.iter().flat_map(|(_, codes)| codes.split(' '));
    for code in codes.chain(["invalid_pgn", "unsupported_variant"]) {
        let page = server.get(&format!("/problems/{code}")).document();
        assert!(page.contains(code), "{page}");
    }
    server.get("/problems/no_such_code").refused("not_found");
}

#[test]
fn the_router_answers_with_problem_documents() {
    let server = Server::start();
    let game = server.chess();
    let ids = [
        MISSING,
        "short",
        "%00",
        "%ff",
        "%27%20OR%201=1",
        &"a".repeat(2000),
    ];
    let paths = ids.map(|id| format!("/v1/games/{id}"));
    for path in paths.iter().map(String::as_str).chain([
        "/v1/nothing",
        "/v2/games",
        "/nothing",
        "/docs/nothing",
        "/static/nothing",
    ]) {
        server.get(path).refused("not_found");
    }
    for rest in [
        "moves",
        "positions/0",
        "board.txt",
        "board.svg",
        "board.png",
        "game.gif",
        "pgn",
        "events",
        "review",
    ] {
        server
            .get(&format!("/v1/games/{MISSING}/{rest}"))
            .refused("not_found");
    }
    game.act("white", "draw/dance").refused("not_found");
    for (request, allowed) in [
        (server.request("PUT", "/v1/games"), "POST"),
        (server.request("POST", "/v1/kinds"), "GET"),
        (server.request("GET", "/v1/positions"), "POST"),
        (game.request("PUT", ""), "GET"),
        (game.request("PUT", "/pgn"), "HEAD"),
        (game.request("GET", "/resign"), "POST"),
        (game.request("DELETE", "/moves"), "POST"),
    ] {
        let reply = request.send();
        reply.refused("method_not_allowed");
        assert!(reply.header("Allow").contains(allowed), "{reply:?}");
    }
}

#[test]
fn a_body_that_cannot_be_read_is_refused_with_its_cause() {
    let server = Server::start();
    let create = |body: &[u8]| server.request("POST", "/v1/games").body(body).send();
    for (body, cause) in [
        ("", "kind"),
        ("kind=chess", "JSON"),
        (r#"{"kind":"chess""#, "JSON"),
        (r#"{"kind":"chess"} {}"#, "JSON"),
        (r#"{"kind":"go"}"#, "go"),
        (r#"{"kind":7}"#, "kind"),
        (r#"{"kind":"chess","kind":"ultimate"}"#, "kind"),
        (r#"{"kind":"chess","colour":"white"}"#, "colour"),
        (r#"{"kind":"chess","options":{"fast":true}}"#, "fast"),
        (
            r#"{"kind":"chess","options":{"chess960":"yes"}}"#,
            "chess960",
        ),
        (r#"{"kind":"tic_tac_toe","options":{"size":3.5}}"#, "size"),
        (r#"{"kind":"chess","seats":{"white":{"elo":1}}}"#, "elo"),
        (r#"{"kind":"chess","clock":{"delay_ms":1}}"#, "delay_ms"),
        (r#"{"kind":"chess","moves":"e4"}"#, "moves"),
        (
            r#"{"kind":"chess","clock":{"per_move_ms":"5m"}}"#,
            "a whole number",
        ),
        (r#"{"kind":"chess","clock":[1000,0,null,null]}"#, "clock"),
        (
            r#"{"kind":"chess","seats":{"white":["Ada",null,null]}}"#,
            "white",
        ),
        (
            r#"{"kind":"chess","seats":{"white":{},"white":{}}}"#,
            "twice",
        ),
        (
            r#"{"kind":"chess","tags":{"Site":"a","Site":"b"}}"#,
            "twice",
        ),
        (r#"{"kind":"chess","tags":{"Round":3}}"#, "Round"),
        (r#"{"kind":"chess","tags":{"Result":"1-0"}}"#, "Result"),
        (r#"{"kind":"chess","tags":{"a b":"c"}}"#, "a b"),
        (r#"{"kind":"chess","tags":{"Site":"a\u0000"}}"#, "Site"),
    ] {
        create(body.as_bytes()).refused_for("invalid_request", cause);
    }
    for body in [
        &b"[]"[..],
        b"[\"chess\"]",
        b"7",
        b"{\"kind\":\"\xff\"}",
        &[b'['; 100_000],
    ] {
        create(body).refused("invalid_request");
    }
    assert_eq!(server.list(""), json!([]));
}

#[test]
fn an_unknown_parameter_or_field_is_refused_by_name_on_every_route() {
    let server = Server::start();
    let game = server.chess();
    let reads = [
        "",
        "/moves",
        "/positions/0",
        "/board.txt",
        "/board.svg",
        "/board.png",
        "/game.gif",
        "/pgn",
        "/events",
        "/review",
    ];
    let mut requests = reads.map(|rest| game.request("GET", rest)).to_vec();
    requests
        .extend(["/v1/kinds", "/v1/games", "/v1/export"].map(|path| server.request("GET", path)));
    requests.push(server.request("POST", "/v1/import").body("1. e4 *"));
    for path in ["/v1/games", "/v1/positions", "/v1/analysis"] {
        requests.push(server.request("POST", path).json(json!({"kind": "chess"})));
    }
    let bodiless = [
        "join",
        "resign",
        "abort",
        "draw/offer",
        "draw/claim",
        "takeback/decline",
        "review",
    ];
    for route in bodiless {
        requests.push(game.acting("white", route));
        let reply = game
            .acting("white", route)
            .json(json!({"surprise": 1}))
            .send();
        reply.refused_for("invalid_request", "surprise");
    }
    requests.push(game.moving("white", "e4"));
    for request in requests {
        request
            .query("surprise=1")
            .send()
            .refused_for("invalid_request", "surprise");
    }
    game.state().has(json!({"version": 0}));
}

#[test]
fn options_seats_and_clocks_that_do_not_fit_are_invalid_options() {
    let server = Server::start();
    let grid = |options| json!({"kind": "tic_tac_toe", "options": options});
    let seat = |seat| json!({"kind": "chess", "seats": {"white": seat}});
    let clock = |clock| json!({"kind": "chess", "clock": clock});
    let drawn =
        |options| json!({"kind": "tic_tac_toe", "position": ".../.../... x", "options": options});
    for (body, cause) in [
        (grid(json!({"size": 2})), "size"),
        (grid(json!({"size": 20})), "size"),
        (grid(json!({"size": -3})), "size"),
        (grid(json!({"size": 259})), "size"),
        (grid(json!({"win_length": 4})), "win_length"),
        (grid(json!({"first": "white"})), "first"),
        (grid(json!({"chess960": true})), "chess960"),
        (drawn(json!({"size": 4})), "size"),
        (drawn(json!({"first": "o"})), "first"),
        (
            json!({"kind": "ultimate", "options": {"tiebreak": "coin"}}),
            "tiebreak",
        ),
        (json!({"kind": "ultimate", "seats": {"white": {}}}), "white"),
        (seat(json!({"bot": 0})), "level"),
        (seat(json!({"bot": 9})), "level"),
        (seat(json!({"bot": 1, "open": true})), "open"),
        (seat(json!({"name": "Ada", "open": true})), "open"),
        (clock(json!({})), "clock"),
        (
            clock(json!({"initial_ms": 99, "increment_ms": 0})),
            "initial_ms",
        ),
        (
            clock(json!({"initial_ms": 100, "increment_ms": -1})),
            "increment_ms",
        ),
        (
            clock(json!({"per_move_ms": 2_592_000_001_i64})),
            "per_move_ms",
        ),
        (
            clock(json!({"per_move_ms": 100, "initial_ms": 100})),
            "clock",
        ),
    ] {
        server
            .post("/v1/games", body)
            .refused_for("invalid_options", cause);
    }
    assert_eq!(server.list(""), json!([]));
}

#[test]
fn a_malformed_contradictory_or_finished_start_is_an_invalid_position() {
    let server = Server::start();
    let closed = format!("xxx......{} o nw", "/.........".repeat(8));
    for (kind, position, cause) in [
        ("tic_tac_toe", "x../... o", "rows"),
        ("tic_tac_toe", "x.q/.../... o", "q"),
        ("tic_tac_toe", "xxx/ooo/... x", "Both"),
        ("tic_tac_toe", "xxx/oo./... o", "over"),
        ("ultimate", &closed, "closed"),
        ("chess", "", "FEN"),
        ("chess", "8/8/8/8/8/8/8/Kk6 w - -", "kings"),
        ("chess", "4k3/8/8/8/8/8/4R3/4K3 w - -", "taken"),
        ("chess", "4k3/8/8/8/8/8/4P3/4K3 w K -", "rook"),
        ("chess", "4k3/8/8/8/8/8/8/4K3 w - -", "over"),
    ] {
        let body = json!({"kind": kind, "position": position});
        server
            .post("/v1/games", body)
            .refused_for("invalid_position", cause);
    }
    let opening = |moves| server.post("/v1/games", json!({"kind": "chess", "moves": moves}));
    opening(json!(["f3", "e5", "g4", "Qh4"])).refused("invalid_position");
    opening(json!(["e4", "e4"]))
        .refused("piece_cannot_move_that_way")
        .has(json!({"ply": 2}));
    assert_eq!(server.list(""), json!([]));
}

#[track_caller]
fn assert_moves_refused(game: &Game, moves: &[(&str, &str)]) {
    let state = game.state();
    for (typed, code) in moves {
        let problem = game.refuses(game.moving(state["turn"].text(), typed), code);
        assert_eq!(problem["legal_moves"], state["legal_moves"]);
    }
}

#[test]
fn a_refused_mark_gets_the_first_code_that_applies() {
    let server = Server::start();
    let plain = server.create(json!({"kind": "tic_tac_toe", "moves": ["b2"]}));
    let unreadable = ["", "5", "centre", "b2\0"].map(|typed| (typed, "unreadable_move"));
    assert_moves_refused(&plain, &unreadable);
    assert_moves_refused(
        &plain,
        &[
            ("d1", "off_board"),
            ("a0", "off_board"),
            ("B2", "cell_taken"),
        ],
    );

    let rows =
        "xxx....../........./........./........./....o..../........./........./........./........o";
    let ultimate = server.create(json!({"kind": "ultimate", "position": format!("{rows} x c")}));
    let refusals = [
        ("j1", "off_board"),
        ("a9", "board_closed"),
        ("i1", "wrong_board"),
        ("e5", "cell_taken"),
    ];
    assert_moves_refused(&ultimate, &refusals);
}

#[test]
fn a_refused_chess_move_gets_the_first_code_that_applies_in_any_notation() {
    let server = Server::start();
    let start = server.chess();
    assert_moves_refused(
        &start,
        &[
            ("hello", "unreadable_move"),
            ("0000", "unreadable_move"),
            ("e4e5", "no_piece"),
            ("e7e5", "not_your_piece"),
            ("a1b2", "own_piece_on_target"),
            ("Nd2", "own_piece_on_target"),
            ("a1b3", "piece_cannot_move_that_way"),
            ("e5", "piece_cannot_move_that_way"),
            ("a1a4", "path_blocked"),
            ("Ra4", "path_blocked"),
            ("e2e4q", "invalid_promotion"),
            ("O-O", "castling_not_allowed"),
            ("e1g1", "castling_not_allowed"),
        ],
    );
    let sentence = "The rook on a1 cannot reach a4: the pawn on a2 is in the way.";
    start
        .mv("white", "Ra4")
        .refused_for("path_blocked", sentence);

    let position = "4r3/2P5/6k1/R7/8/R7/4N3/4K3 w - -";
    let pinned = server.create(json!({"kind": "chess", "position": position}));
    assert_moves_refused(
        &pinned,
        &[
            ("c8", "promotion_required"),
            ("c7c8k", "invalid_promotion"),
            ("Nc3", "king_in_check"),
            ("e2c3", "king_in_check"),
            ("Ra4", "ambiguous_move"),
            ("Qd1", "no_piece"),
        ],
    );
}

#[test]
fn checks_run_in_the_order_request_game_token_key_version_state_move() {
    let server = Server::start();
    let game = server.chess();
    game.moving("white", "e4").key("used").send().ok();
    let post = |id: &str| server.request("POST", &format!("/v1/games/{id}/moves"));
    let wrong = |request: Request| request.json(json!({"move": "nonsense"}));
    let stale = |request: Request| wrong(request).query("expected_version=0");
    let white = || game.acting("white", "moves");
    for (request, code) in [
        (post(MISSING).json(json!({"move": 4})), "invalid_request"),
        (post("malformed").json(json!({})), "invalid_request"),
        (stale(post(MISSING)).key("used"), "not_found"),
        (stale(post(game.id())).key("used"), "unauthorized"),
        (stale(white()).key("used"), "idempotency_key_reused"),
        (stale(white()), "stale_version"),
        (wrong(white()), "not_your_turn"),
        (game.moving("black", "nonsense"), "unreadable_move"),
    ] {
        game.refuses(request, code);
    }
    game.act("black", "resign").ok();
    game.refuses(stale(white()), "stale_version");
    game.refuses(wrong(white()), "game_over");
    for route in [
        "resign",
        "abort",
        "draw/offer",
        "draw/accept",
        "draw/claim",
        "takeback/offer",
    ] {
        game.refuses(game.acting("white", route), "game_over");
    }
}

#[test]
fn the_icon_that_browsers_ask_for_unbidden_is_the_logo() {
    let server = Server::start();
    let logo = server.get("/static/logo.svg").document();
    assert_eq!(server.get("/favicon.ico").document(), logo);
}
