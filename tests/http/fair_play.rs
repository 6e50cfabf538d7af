//! The engine and the explorer give an account no help with its rated or tournament game in play.

use crate::harness::*;

/// No list of openings has this line past its first move.
const ODD_LINE: &str = "a3 h6 Ra2 Rh7 h3 a6";
const ODD_BOARD: &str = "rnbqkbn1/1ppppppr/p6p/8/8/P6P/RPPPPPP1/1NBQKBNR";

/// A rated game of chess after `moves`, and its two players, white first.
pub fn rated_chess(server: &Server, moves: &str) -> (Game, [Api; 2]) {
    let [ada, bob] = ["Ada", "Bob"].map(|name| server.account(name));
    let terms = json!({"kind": "chess", "rated": true, "clock": {"per_move_ms": 600_000}, "side": "white", "to": "Bob"});
    let started = bob.settling(&ada.challenge(terms), "accept").send().ok();
    let tokens = json!({"white": ada.token(), "black": bob.token()});
    let game = Game::new(server, json!({"id": started["id"], "tokens": tokens}));
    game.play(moves);
    (game, [ada, bob])
}

fn list(moves: &str) -> Value {
    moves.split_whitespace().collect()
}

/// Each way to ask about the position after `moves`.
fn by_moves(api: &Api, moves: &str) -> Vec<Request> {
    let explorer = format!("/v1/explorer?kind=chess&moves={}", moves.replace(' ', ","));
    vec![
        analysis(
            api,
            json!({"kind": "chess", "moves": list(moves), "time_ms": 1}),
        ),
        api.request("GET", explorer.trim_end_matches("&moves=")),
    ]
}

fn analysis(api: &Api, body: Value) -> Request {
    api.request("POST", "/v1/analysis").json(body)
}

fn by_fen(api: &Api, fen: &str) -> Vec<Request> {
    let look_up = |route| {
        let path = format!("/v1/{route}?kind=chess&position={}", escaped(fen));
        api.request("GET", &path)
    };
    let mut requests = Vec::from(["explorer", "games", "stats", "export"].map(look_up));
    let bot_game = json!({"kind": "chess", "position": fen, "seats": {"white": {"bot": 1}}});
    requests.extend([
        analysis(api, json!({"kind": "chess", "position": fen, "time_ms": 1})),
        api.request("POST", "/v1/games").json(bot_game),
    ]);
    requests
}

fn reviewed_copy(server: &Server, moves: &str) -> Game {
    let copy = server.import_one(format!("{moves} 1-0"));
    copy.request("POST", "/review").send().with_status(202);
    eventually("the review", || {
        (copy.get("/review").ok()["status"] == "done").then_some(())
    });
    copy
}

fn by_review(api: &Api, copy: &Game) -> Vec<Request> {
    let copy = copy.via(api);
    vec![
        copy.request("POST", "/review"),
        copy.request("GET", "/review"),
        copy.request("GET", "/pgn?review=true"),
        copy.request("GET", "/moves?review=true"),
        copy.request("POST", "/moves/3/try")
            .json(json!({"move": "b4"})),
        api.request("GET", &format!("/v1/export?review=true&ids={}", copy.id())),
    ]
}

#[track_caller]
fn assert_refused(requests: impl IntoIterator<Item = Request>, game: &str) {
    for reply in requests.into_iter().map(|request| request.send()) {
        assert!(
            reply.status == 403 && reply.body.contains(game),
            "{reply:?}"
        );
    }
}

#[track_caller]
fn assert_answered(requests: impl IntoIterator<Item = Request>) {
    for reply in requests.into_iter().map(|request| request.send()) {
        assert!((200..300).contains(&reply.status), "{reply:?}");
    }
}

#[test]
fn a_try_is_refused_before_and_after_the_position_of_a_game_in_play() {
    let server = Server::start();
    let (game, [ada, _]) = rated_chess(&server, "e4 e5");
    let trying = |record: &str, ply: u32, typed: &str| {
        let copy = server.import_one(record).via(&ada);
        copy.request("POST", &format!("/moves/{ply}/try"))
            .json(json!({"move": typed}))
    };
    let helpful = [
        trying("e4 e5 Nf3 Nc6 *", 3, "d4"),
        trying("e4 c5 *", 2, "e5"),
    ];
    assert_refused(helpful, game.id());
    assert_answered([game.via(&ada).request("GET", "/moves?review=true")]);
}

#[test]
fn neither_player_is_answered_until_the_game_is_over_and_others_always_are() {
    let server = Server::start();
    let (game, [ada, bob]) = rated_chess(&server, ODD_LINE);
    let longer = format!("{ODD_LINE} e4 e5");
    let copy = reviewed_copy(&server, &longer);
    let one_move_on = ODD_BOARD.replace("RPPPPPP1/1NBQ", "1PPPPPP1/RNBQ");
    let questions = |api: &Api| {
        [
            by_moves(api, ODD_LINE),
            by_moves(api, "h3 a6 a3 h6 Ra2 Rh7"),
            by_moves(api, &longer),
            by_fen(api, &format!("{ODD_BOARD} w Kq - 17 40")),
            by_fen(api, &format!("{ODD_BOARD} w - -")),
            by_fen(api, &format!("{one_move_on} b Kq - 1 4")),
            by_review(api, &copy),
        ]
        .concat()
    };
    assert_refused([questions(&ada), questions(&bob)].concat(), game.id());
    by_moves(&ada, ODD_LINE)[0]
        .send()
        .refused_for("forbidden", "still in play");
    let form = format!("level=1&fen={}", escaped(game.state()["position"].text()));
    for through_lichess in [
        ada.request("POST", "/api/challenge/ai").body(form),
        ada.request("GET", &format!("/game/export/{}", copy.id())),
        ada.request("POST", "/api/games/export/_ids?evals=true")
            .body(copy.id()),
    ] {
        let refusal = through_lichess.send().with_status(400);
        assert!(refusal["error"].text().contains(game.id()));
    }
    assert_answered(questions(&server.account("Cy")));

    assert_answered(by_moves(&ada, "e4 e5"));
    assert_answered([copy.via(&ada).request("GET", "/pgn")]);
    let position = json!({"kind": "chess", "moves": list(ODD_LINE)});
    ada.post("/v1/positions", position.clone()).ok();
    ada.create(position);

    game.act("white", "resign").ok();
    assert_answered(questions(&ada));
}

#[test]
fn in_a_known_opening_only_the_very_position_is_refused() {
    let server = Server::start();
    let (game, [ada, _]) = rated_chess(&server, "");
    let other_game = reviewed_copy(&server, "e4 e5 Nf3 Nc6 Bb5");
    let bot_game = json!({"kind": "chess", "seats": {"black": {"bot": 1}}});
    for (next, so_far) in [("", ""), ("e4 e5 Nf3 Nc6", "e4 e5 Nf3 Nc6")] {
        game.play(next);
        assert_refused(by_moves(&ada, so_far), game.id());
        assert_answered(by_moves(&ada, "e4"));
        assert_answered(by_moves(&ada, "e4 e5 Nf3 Nc6 Bb5"));
        assert_answered(by_review(&ada, &other_game));
        ada.create(bot_game.clone());
    }
    let copy = reviewed_copy(&server, "e4 e5 Nf3 Nc6");
    assert_refused(by_review(&ada, &copy), game.id());
}

#[test]
fn a_bot_does_not_reply_to_a_move_that_is_copied_from_the_game() {
    let server = Server::start();
    let (game, [ada, _]) = rated_chess(&server, ODD_LINE);
    let seats = json!({"white": {"bot": 1}, "black": {"account": "Ada"}});
    let moves = list(ODD_LINE.trim_end_matches(" a6"));
    let second = ada.create(json!({"kind": "chess", "moves": moves, "seats": seats}));
    let moving = |mv| second.request("POST", "/moves").json(json!({"move": mv}));
    assert_refused([moving("a6")], game.id());
    moving("a4").send().refused("piece_cannot_move_that_way");
    moving("a5").send().ok();
}

#[test]
fn a_tournament_game_counts_even_if_unrated_and_a_casual_game_does_not() {
    let server = Server::start();
    let start = "x../.o./... x";
    let event = Event::new(
        &server.account("Org"),
        json!({"rated": false, "positions": [start]}),
    );
    let [ada, bob] = ["Ada", "Bob"].map(|name| server.account(name));
    let asking = |api: &Api| analysis(api, json!({"kind": "tic_tac_toe", "position": start}));
    let seats = json!({"x": {"account": "Ada"}});
    ada.create(json!({"kind": "tic_tac_toe", "position": start, "seats": seats}));
    assert_answered([asking(&ada)]);

    for player in [&ada, &bob] {
        event.ask(player, "join", json!({})).ok();
    }
    event.direct("start").ok();
    let game = eventually("the game", || event.in_play().pop());
    assert_refused([asking(&ada), asking(&bob)], &game);
    assert_answered([asking(&event.organiser)]);
}

#[test]
fn mistakes_are_refused_as_their_games_review_is() {
    let server = Server::start();
    let (game, [ada, _]) = rated_chess(&server, ODD_LINE);
    reviewed_copy(&server, &format!("{ODD_LINE} f3 e5 g4"));
    assert_refused([ada.request("GET", "/v1/mistakes")], game.id());
    assert_answered([server.request("GET", "/v1/mistakes")]);
}
