//! Rated games.

use std::collections::HashMap;

use skillratings::Outcomes;
use skillratings::glicko2::{Glicko2Config, Glicko2Rating, glicko2};

use crate::harness::*;
use crate::operations::ADMIN_KEY;

fn shown(figure: &Value) -> String {
    format!("{:.2}", figure.as_f64().unwrap())
}

fn rating(server: &Api, name: &str) -> Value {
    server.get(&format!("/v1/accounts/{name}")).ok()["ratings"]["tic_tac_toe"].take()
}

#[test]
fn a_result_changes_both_ratings_once_and_deleting_the_game_leaves_them() {
    let server = Server::start_with(&[("PLYBOARD_ADMIN_KEY", ADMIN_KEY)]);
    let [ada, bob] = ["Ada", "Bob"].map(|name| server.account(name));
    let aborted = ada.rated_against(&bob);
    aborted.act("x", "abort").ok();
    let game = ada.rated_against(&bob);
    game.play("a1");
    for route in ["draw/offer", "takeback/offer"] {
        game.refuses(game.acting("x", route), "forbidden");
    }
    game.play("b1 a2 b2 a3");
    let seats = &game.reaches(6)["seats"];
    assert_eq!(
        [
            &seats["x"]["rating"],
            &seats["x"]["rating_change"],
            &seats["o"]["rating_change"]
        ]
        .map(shown),
        ["1500.00", "162.31", "-162.31"]
    );
    assert_eq!(
        &server.list("min_rating=1500&max_rating=1500&result=win")[0]["seats"],
        seats
    );
    aborted
        .state()
        .has(json!({"version": 1, "seats": {"x": {"rating_change": null}}}));

    let next = game.act("o", "rematch").ok();
    assert_eq!(
        (shown(&next["seats"]["x"]["rating"]), &next["rated"]),
        ("1337.69".into(), &json!(true))
    );
    game.request("DELETE", "")
        .bearer(ADMIN_KEY)
        .send()
        .with_status(204);
    let won = rating(&server, "Ada");
    assert_eq!(
        [&won["rating"], &won["deviation"]].map(shown),
        ["1662.31", "290.32"]
    );
    server
        .get("/v1/accounts/ada/ratings/tic_tac_toe")
        .ok()
        .has(json!({"history": [{"game": game.id(), "rating": won["rating"], "games": 1}]}));
    let first = server.get("/v1/ratings/tic_tac_toe?limit=1").ok();
    first.has(json!({"accounts": [{"name": "Ada", "rating": won["rating"]}]}));
    let rest = server.get(&format!(
        "/v1/ratings/tic_tac_toe?limit=1&cursor={}",
        first["next_cursor"].text()
    ));
    rest.ok()
        .has(json!({"accounts": [{"name": "Bob"}], "next_cursor": null}));
    server
        .get("/v1/ratings/chess")
        .ok()
        .has(json!({"accounts": []}));
    server.get("/v1/ratings/go").refused("not_found");
}

#[test]
fn pgn_carries_the_ratings_and_a_history_hides_an_unlisted_game() {
    let server = Server::start();
    let [ada, bob] = ["Ada", "Bob"].map(|name| server.account(name));
    let challenge = ada.challenge(json!({"kind": "chess", "to": "Bob", "side": "white", "rated": true, "unlisted": true, "clock": {"initial_ms": 600_000}}));
    let game = bob.game(bob.settling(&challenge, "accept").send().ok()["id"].text());
    for (by, mv) in [(&ada, "e4"), (&bob, "e5")] {
        game.via(by)
            .request("POST", "/moves")
            .json(json!({"move": mv}))
            .send()
            .ok();
    }
    game.request("POST", "/resign").send().ok();
    game.reaches(4);
    let pgn = game.get("/pgn").document();
    for tag in [
        r#"[WhiteElo "1500"]"#,
        r#"[WhiteRatingDiff "+162"]"#,
        r#"[BlackRatingDiff "-162"]"#,
    ] {
        assert!(pgn.contains(tag), "{pgn}");
    }
    server
        .import(&pgn)
        .has(json!({"imported": [{"duplicate": true, "warnings": []}]}));
    let games = [&ada, &bob].map(|caller| {
        caller.get("/v1/accounts/Ada/ratings/chess").ok()["history"][0]["game"].take()
    });
    assert_eq!(games, [json!(game.id()), Value::Null]);
}

#[test]
fn after_kills_under_rated_play_the_ratings_equal_a_replay_and_the_stream_is_whole() {
    let mut server = Server::start();
    let names = ["Ada", "Bob", "Cy"];
    let players = names.map(|name| server.account(name));
    let mut heard: Vec<Value> = Vec::new();
    for round in 0..5 {
        let seen = heard.last().map_or(-1, |event| event["id"].number());
        let games = Vec::from_iter(
            (0..6).map(|n| players[n % 3].rated_against(&players[(n + 1 + round % 2) % 3])),
        );
        heard.extend(
            server
                .follow(&format!("/v1/events?after_version={seen}"))
                .take(7),
        );
        let endings = games.iter().enumerate().map(|(n, game)| {
            game.play("a1 b2");
            game.acting(["x", "o"][(n + round) % 2], "resign")
                .key("end")
        });
        let endings = Vec::from_iter(endings);
        let _under_way = Vec::from_iter(endings[1..].iter().map(Request::unanswered));
        endings[0].send().ok();
        server.kill();
        server.restart();
        race(endings).iter().for_each(|reply| drop(reply.ok()));
    }
    let resumed = server
        .request("GET", "/v1/events")
        .header("Last-Event-ID", &heard.last().unwrap()["id"].to_string());
    heard.extend(resumed.stream().take(90 - heard.len()));
    assert_eq!(
        heard,
        Vec::from_iter(server.follow("/v1/events?after_version=-1").take(90))
    );

    let mut replayed = HashMap::<&str, Glicko2Rating>::new();
    let finished = Vec::from_iter(
        heard
            .iter()
            .filter(|event| event["type"] == "game_finished")
            .map(|event| &event["game"]),
    );
    assert_eq!(finished.len(), 30);
    for game in finished {
        let [x, o] = ["x", "o"].map(|side| game["seats"][side]["account"].text());
        let result = if game["outcome"]["winner"] == "x" {
            Outcomes::WIN
        } else {
            Outcomes::LOSS
        };
        let [before_x, before_o] =
            [x, o].map(|name| replayed.get(name).copied().unwrap_or_default());
        let after = glicko2(&before_x, &before_o, &result, &Glicko2Config::new());
        assert_eq!(
            shown(&game["seats"]["x"]["rating_change"]),
            shown(&json!(after.0.rating - before_x.rating))
        );
        replayed.extend([(x, after.0), (o, after.1)]);
    }
    for name in names {
        let stored = rating(&server, name);
        assert_eq!(
            (shown(&stored["rating"]), stored["games"].number()),
            (shown(&json!(replayed[name].rating)), 20)
        );
    }
}

/// Rated games are rated in order, so once a later one is, an earlier one never will be.
fn games_rated_before_one_more(ada: &Api, bob: &Api) -> i64 {
    let last = ada.rated_against(bob);
    last.is_lost_by("o");
    last.reaches(4);
    rating(ada, "Ada")["games"].number() - 1
}

#[test]
fn a_game_in_which_either_side_has_not_moved_is_not_rated() {
    let server = Server::start();
    let [ada, bob] = ["Ada", "Bob"].map(|name| server.account(name));
    for (moves, loser) in [(0, "x"), (0, "o"), (1, "x"), (1, "o")] {
        let game = ada.rated_against(&bob);
        if moves == 1 {
            game.play("a1");
        }
        game.act(loser, "resign").ok();
    }
    let clock = json!({"per_move_ms": 600_000, "first_move_ms": 100});
    let event = Event::new(
        &server.account("Eve"),
        json!({"rated": true, "clock": clock}),
    );
    for entrant in [&ada, &bob] {
        event.ask(entrant, "join", json!({})).ok();
    }
    let _listening = bob.follow("/v1/me/events");
    event.direct("start").ok();
    let ended = event.reaches("status", json!("finished"));
    ended.has(json!({"pairings": [{"outcome": {"reason": "forfeit"}}], "standings": [{"points": 1.0}, {"points": 0.0}]}));
    assert_eq!(games_rated_before_one_more(&ada, &bob), 0);
}

#[test]
fn a_ruling_is_rated_unless_the_organiser_plays_in_the_game() {
    let server = Server::start();
    let [ada, bob, eve] = ["Ada", "Bob", "Eve"].map(|name| server.account(name));
    for organiser in [&ada, &eve] {
        let event = Event::new(organiser, json!({"rated": true}));
        for entrant in [&ada, &bob] {
            event.ask(entrant, "join", json!({})).ok();
        }
        let id = event.direct("start").ok()["pairings"][0]["game"].take();
        let seats = server.game(id.text()).state()["seats"].take();
        let token = |side: &str| {
            if seats[side]["account"] == "Ada" {
                ada.token()
            } else {
                bob.token()
            }
        };
        Game::new(
            &server,
            json!({"id": id, "tokens": {"x": token("x"), "o": token("o")}}),
        )
        .play("a1 b2");
        event.give_round_to_x();
        event.reaches("status", json!("finished"))["standings"]
            .has(json!([{"points": 1.0}, {"points": 0.0}]));
    }
    assert_eq!(games_rated_before_one_more(&ada, &bob), 1);
}
