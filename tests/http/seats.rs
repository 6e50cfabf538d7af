//! Seats, tokens, joining and aborting.

use crate::harness::*;

const OWN_TOKEN: &str = "a-token-that-the-joiner-made-up-0123456789";

fn invitation(server: &Server) -> Game {
    server.create(json!({"kind": "chess", "seats": {"black": {"open": true}}}))
}

#[test]
fn a_game_waits_until_its_open_seat_is_taken() {
    let server = Server::start();
    let game = invitation(&server);
    game.created
        .has(json!({"status": "waiting", "turn": null, "legal_moves": []}));
    assert_eq!(
        game.created["tokens"],
        json!({"white": game.token("white")})
    );
    game.refuses(game.moving("white", "e4"), "game_not_started");
    for route in ["resign", "draw/offer", "draw/claim", "takeback/offer"] {
        game.refuses(game.acting("white", route), "game_not_started");
    }
    game.refuses(game.joining(json!({"side": "white"})), "seat_taken");
    game.refuses(game.joining(json!({"side": "x"})), "invalid_options");

    let guest = Game::new(&server, game.joining(json!({"name": "Grace"})).send().ok());
    guest.created.has(json!({
        "status": "active", "version": 1, "turn": "white",
        "seats": {"black": {"name": "Grace", "open": false}},
    }));
    assert_eq!(
        guest.created["tokens"],
        json!({"black": guest.token("black")})
    );
    game.refuses(game.joining(json!({})), "seat_taken");
    game.mv("white", "e4").ok();
    guest.mv("black", "e5").ok();
}

#[test]
fn two_open_seats_are_filled_by_choice_and_then_by_what_is_left() {
    let server = Server::start();
    let seats = json!({"x": {"open": true}, "o": {"open": true}});
    let game = server.create(json!({"kind": "ultimate", "seats": seats}));
    game.created.has(json!({"tokens": {}}));
    let first = game.joining(json!({"side": "o"})).send().ok();
    assert!(first.has(json!({"status": "waiting"}))["tokens"]["o"].is_string());
    let second = game.request("POST", "/join").send().ok();
    assert!(second.has(json!({"status": "active"}))["tokens"]["x"].is_string());
}

#[test]
fn a_join_with_its_own_token_can_be_repeated_after_moves_and_a_restart() {
    let mut server = Server::start();
    let game = invitation(&server);
    let join = game.joining(json!({"token": OWN_TOKEN}));
    let seated = json!({"tokens": {"black": OWN_TOKEN}});
    assert_eq!(join.send().ok().has(seated.clone()), &join.send().ok());
    game.mv("white", "e4").ok();
    server.restart();
    let guest = Game::new(&server, join.send().ok());
    guest.created.has(seated);
    guest.mv("black", "e5").ok().has(json!({"version": 3}));
    game.refuses(
        game.joining(json!({"token": OWN_TOKEN.repeat(2)})),
        "seat_taken",
    );
}

#[test]
fn a_guests_key_gives_one_token_in_each_game_that_it_joins() {
    let server = Server::start();
    let [first, second] = [(); 2].map(|()| {
        let game = invitation(&server);
        game.refuses(game.joining(json!({})).key("short"), "invalid_request");
        let join = game.joining(json!({})).key("0f3a9c2e7b1d4a68");
        let token = join.send().ok()["tokens"]["black"].take();
        assert_eq!(join.send().ok()["tokens"]["black"], token);
        token
    });
    assert_ne!(first.text(), second.text());
}

#[test]
fn a_repeated_join_does_not_take_the_second_open_seat() {
    let server = Server::start();
    let seats = json!({"x": {"open": true}, "o": {"open": true}});
    let game = server.create(json!({"kind": "tic_tac_toe", "seats": seats}));
    for reply in race(vec![game.joining(json!({"token": OWN_TOKEN})); 6]) {
        assert_eq!(reply.ok()["tokens"], json!({"x": OWN_TOKEN}));
    }
    game.state().has(json!({"status": "waiting", "version": 1}));
}

#[test]
fn a_joiners_token_is_32_to_255_visible_characters() {
    let server = Server::start();
    let game = invitation(&server);
    for token in [
        "t".repeat(31),
        "t".repeat(256),
        "é".repeat(32),
        "t ".repeat(20),
    ] {
        game.refuses(game.joining(json!({"token": token})), "invalid_request");
    }
    for length in [32, 255] {
        let join = invitation(&server).joining(json!({"token": "t".repeat(length)}));
        Game::new(&server, join.send().ok())
            .act("black", "resign")
            .ok();
    }
}

#[test]
fn every_action_needs_a_token_of_this_game() {
    let server = Server::start();
    let (game, other) = (server.chess(), server.chess());
    let offers = ["offer", "accept", "decline"]
        .map(|verb| [format!("draw/{verb}"), format!("takeback/{verb}")]);
    let others = ["moves", "resign", "abort", "draw/claim"].map(String::from);
    for route in offers.concat().iter().chain(&others) {
        let body = if route == "moves" {
            json!({"move": "e4"})
        } else {
            json!({})
        };
        let bare = game.request("POST", &format!("/{route}")).json(body);
        let basic = format!("Basic {}", game.token("white"));
        for request in [
            bare.clone().bearer(other.token("white")),
            bare.clone().bearer(""),
            bare.clone().header("Authorization", &basic),
            bare,
        ] {
            game.refuses(request, "unauthorized");
        }
    }
    let unnamed = game.request("POST", "/resign");
    assert!(
        unnamed
            .send()
            .header("WWW-Authenticate")
            .starts_with("Bearer")
    );
    let loosely = format!("bearer  {}", game.token("white"));
    unnamed.header("Authorization", &loosely).send().ok();
}

#[test]
fn either_seat_may_abort_until_both_have_moved() {
    let server = Server::start();
    let aborted = json!({"outcome": {"result": "none", "winner": null, "reason": "aborted"}});
    let waiting = invitation(&server);
    waiting.act("white", "abort").ok().has(aborted.clone());
    waiting.refuses(waiting.joining(json!({})), "game_over");

    let (early, late) = (server.chess(), server.chess());
    early.play("e4");
    early.act("black", "abort").ok().has(aborted);
    late.play("e4 e5");
    late.refuses(late.acting("white", "abort"), "too_late_to_abort");
}

#[test]
fn a_null_seat_is_absent_even_under_another_kinds_side() {
    let server = Server::start();
    let seats = json!({"x": null, "o": null, "white": {"name": "Ada"}, "black": null});
    let game = server.create(json!({"kind": "chess", "seats": seats}));
    game.created
        .has(json!({"status": "active", "seats": {"white": {"name": "Ada"}}}));
}
