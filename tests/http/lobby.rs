//! Challenges, seeks and rematches.

use crate::cluster::pair;
use crate::harness::*;

fn path(challenge: &Value) -> String {
    format!("/v1/challenges/{}", challenge["id"].text())
}

fn rematch(game: &Game, side: &str) -> Request {
    game.acting(side, "rematch")
}

#[test]
fn an_accepted_challenge_becomes_its_game_on_its_terms() {
    let server = Server::start();
    let [ada, bob, eve] = ["Ada", "Bob", "Eve"].map(|name| server.account(name));
    let terms = json!({"kind": "tic_tac_toe", "options": {"size": 5, "win_length": 4}, "clock": {"per_move_ms": 90_000}, "unlisted": true});
    let mut body = terms.clone();
    (body["to"], body["side"]) = ("BOB".into(), "o".into());
    let asking = ada.request("POST", "/v1/challenges").key("once").json(body);
    let challenge = asking.send().with_status(201);
    challenge
        .has(terms.clone())
        .has(json!({"status": "open", "from": "Ada", "to": "Bob", "side": "o", "rated": false}));
    assert_eq!(
        challenge["expires_at"].instant() - challenge["created_at"].instant(),
        7 * 86_400_000
    );
    assert_eq!(asking.send().with_status(201), challenge);
    assert_eq!(
        [&ada, &bob, &eve].map(|caller| caller.get("/v1/challenges").ok()["challenges"]
            .items()
            .len()),
        [1, 1, 0]
    );

    let waiting = server
        .request("GET", &path(&challenge))
        .query("wait_ms=40000")
        .in_background();
    for (caller, verb) in [
        (&ada, "accept"),
        (&ada, "decline"),
        (&bob, "cancel"),
        (&eve, "accept"),
    ] {
        caller
            .settling(&challenge, verb)
            .send()
            .refused("forbidden");
    }
    let game = bob.settling(&challenge, "accept").send().ok();
    game.has(terms).has(json!({"id": challenge["id"], "status": "active", "seats": {"x": {"account": "Bob", "rating": null}, "o": {"account": "Ada"}}}));
    waiting
        .join()
        .unwrap()
        .ok()
        .has(json!({"status": "accepted"}));
    ada.settling(&challenge, "cancel")
        .send()
        .refused("challenge_closed");
}

#[test]
fn a_challenge_is_declined_or_expires_and_a_bad_one_is_refused() {
    let server = Server::start();
    let [ada, bob] = ["Ada", "Bob"].map(|name| server.account(name));
    let declined = bob.settling(
        &ada.challenge(json!({"kind": "chess", "to": "Bob"})),
        "decline",
    );
    declined
        .json(json!({"reason": " Later. "}))
        .send()
        .ok()
        .has(json!({"status": "declined", "reason": "Later."}));
    let mut stream = bob.follow("/v1/me/events");
    let brief = ada.challenge(json!({"kind": "chess", "to": "Bob", "expires_in_ms": 50}));
    while stream.event()["challenge"]["status"] != "expired" {}
    bob.settling(&brief, "accept")
        .send()
        .refused_for("challenge_closed", "expired");

    let clock = json!({"initial_ms": 60_000});
    for (mut body, code, cause) in [
        (json!({"to": "nobody"}), "not_found", "nobody"),
        (json!({"to": "ada"}), "invalid_request", "itself"),
        (json!({"side": "x"}), "invalid_options", "white and black"),
        (
            json!({"expires_in_ms": 0}),
            "invalid_request",
            "expires_in_ms",
        ),
        (
            json!({"position": "7k/5Q2/6K1/8/8/8/8/8 b - -"}),
            "invalid_position",
            "over",
        ),
        (json!({"rated": true}), "invalid_options", "clock"),
        (
            json!({"rated": true, "clock": clock, "options": {"chess960": true}}),
            "invalid_options",
            "usual",
        ),
        (
            json!({"rated": true, "clock": clock, "position": "4k3/8/8/8/8/8/8/R3K3 w - -"}),
            "invalid_options",
            "usual",
        ),
    ] {
        body["kind"] = "chess".into();
        ada.post("/v1/challenges", body).refused_for(code, cause);
    }
    for _ in 0..100 {
        ada.challenge(json!({"kind": "chess"}));
    }
    ada.post("/v1/challenges", json!({"kind": "chess"}))
        .refused_for("limit_reached", "100");
}

#[test]
fn a_seek_meets_the_nearest_in_rating_on_the_same_terms() {
    let server = Server::start();
    let [strong, weak, also_strong, also_weak] =
        ["strong", "weak", "also_strong", "also_weak"].map(|name| server.account(name));
    strong.rated_against(&weak).is_lost_by("o");
    also_strong.rated_against(&also_weak).is_lost_by("o");
    let seek = |caller: &Api, side, options| {
        caller.challenge(json!({"kind": "tic_tac_toe", "side": side, "options": options}))
    };
    let waiting = [seek(&weak, "x", json!({})), seek(&strong, "x", json!({}))];
    for other in [json!({"size": 4}), json!({"first": "random"})] {
        seek(&also_strong, "random", other).has(json!({"status": "open", "to": null}));
    }
    let paired = seek(&also_strong, "random", json!({"size": 3}));
    paired.has(json!({"id": waiting[1]["id"], "status": "accepted", "from": "strong", "to": "also_strong"}));
    server
        .game(paired["id"].text())
        .state()
        .has(json!({"seats": {"x": {"account": "strong"}}}));
    seek(&weak, "o", json!({})).has(json!({"status": "open"}));
    assert_eq!(
        server.get("/v1/challenges").ok()["challenges"]
            .items()
            .len(),
        4
    );
}

#[test]
fn guests_agree_to_a_rematch_with_their_tokens_and_sides_swapped() {
    let server = Server::start();
    let game = server.create(json!({"kind": "chess", "unlisted": true, "options": {"chess960": true}, "clock": {"initial_ms": 600_000}, "seats": {"white": {"name": "Ada"}}}));
    game.refuses(rematch(&game, "white"), "game_not_finished");
    let finished = game.act("white", "resign").ok();
    game.get("/rematch").refused("not_found");
    let waiting = game
        .request("GET", "/rematch?wait_ms=40000")
        .in_background();

    let offered = rematch(&game, "white").send().ok();
    offered.has(json!({"status": "waiting", "unlisted": true, "start_position": finished["start_position"], "clock": {"initial_ms": 600_000},
        "seats": {"white": {"name": null, "open": false, "reserved": true}, "black": {"name": "Ada", "reserved": false}}}));
    assert_eq!(waiting.join().unwrap().ok(), offered);
    assert_eq!(rematch(&game, "white").send().ok(), offered);
    let next = Game::new(
        &server,
        json!({"id": offered["id"], "tokens": {"white": game.token("black"), "black": game.token("white")}}),
    );
    next.refuses(next.joining(json!({})), "seat_taken");
    next.refuses(next.moving("white", "a3"), "game_not_started");
    rematch(&game, "black")
        .send()
        .ok()
        .has(json!({"id": offered["id"], "status": "active"}));
    next.play("a3 a6");
    assert_eq!(game.state(), finished);
}

#[test]
fn a_bot_agrees_to_a_rematch_and_an_abort_declines_one() {
    let server = Server::start();
    let game = server.create(json!({"kind": "tic_tac_toe", "seats": {"o": {"bot": 1}}}));
    game.act("x", "resign").ok();
    server
        .game(rematch(&game, "x").send().ok()["id"].text())
        .reaches(1)
        .has(json!({"seats": {"x": {"bot": 1}}, "turn": "o"}));

    let game = server.chess();
    game.act("white", "resign").ok();
    let next = server.game(rematch(&game, "white").send().ok()["id"].text());
    next.request("POST", "/abort")
        .bearer(game.token("black"))
        .send()
        .ok();
    game.get("/rematch")
        .ok()
        .has(json!({"id": next.id(), "outcome": {"reason": "aborted"}}));
}

/// Each race must make exactly one game, or none where a cancel wins.
fn each_race_makes_one_game(a: &Api, b: &Api) {
    let [ada, bob, eve] = ["Ada", "Bob", "Eve"].map(|name| a.account(name));
    let eve = b.signed(eve.token());
    let mut games = 0;
    for size in 3..9 {
        let terms = json!({"kind": "tic_tac_toe", "options": {"size": size}});
        let seek = ada.challenge(terms.clone());
        sole_winner(
            &race([&bob, &eve].map(|it| it.settling(&seek, "accept"))),
            "challenge_closed",
        );

        let seek = ada.challenge(terms.clone());
        let won = sole_winner(
            &race([ada.settling(&seek, "cancel"), eve.settling(&seek, "accept")]),
            "challenge_closed",
        );
        games += usize::from(won["status"] == "active");

        let seeking = |it: &Api| it.request("POST", "/v1/challenges").json(terms.clone());
        for seekers in [vec![&bob, &eve], vec![&ada, &bob, &eve]] {
            let replies = race(seekers.into_iter().map(seeking));
            assert_eq!(
                replies
                    .iter()
                    .filter(|reply| reply.with_status(201)["status"] == "accepted")
                    .count(),
                1
            );
        }

        let game = a.chess();
        game.act("white", "resign").ok();
        let replies = race([rematch(&game, "white"), rematch(&game.via(b), "black")]);
        assert_eq!(replies[0].ok()["id"], replies[1].ok()["id"]);
        game.get("/rematch").ok().has(json!({"status": "active"}));
        games += 5;
        assert_eq!(a.list("limit=200").items().len(), games);
    }
}

#[test]
fn races_in_the_lobby_make_one_game() {
    let server = Server::start();
    each_race_makes_one_game(&server, &server);
}

#[test]
#[ignore = "needs PLYBOARD_TEST_POSTGRES"]
fn races_in_the_lobby_make_one_game_across_servers() {
    let [a, b] = pair();
    each_race_makes_one_game(&a, &b);
}
