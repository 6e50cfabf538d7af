//! Tournaments and adjudication.

use crate::cluster::pair;
use crate::harness::*;
use crate::operations::ADMIN_KEY;

pub fn keyed() -> Server {
    Server::start_with(&[("PLYBOARD_ADMIN_KEY", ADMIN_KEY)])
}

fn column(state: &Value, field: &str) -> Value {
    state["standings"]
        .items()
        .iter()
        .map(|standing| standing[field].clone())
        .collect()
}

/// The organiser is on `a`, and Bob listens and plays on `b`.
fn a_round_robin_runs_by_itself(a: &Api, b: &Api) {
    let event = Event::new(
        &a.account("Eve"),
        json!({"cycles": 2, "rated": true, "positions": [".../.x./... o"]}),
    );
    let [ada, bob] = event.enter(["Ada", "Bob"]);
    let bob = b.signed(bob.token());
    let (mut own, mut wall) = (
        bob.follow("/v1/me/events"),
        b.follow(&format!("{}/events?boards=true", event.path)),
    );
    wall.tells("tournament").has(
        json!({"tournament": {"status": "open", "standings": [{"number": null}, {"name": "Bob"}]}}),
    );
    event.direct("start").ok().has(json!({"status": "running", "round": 1, "rounds": 2, "pairings": [{"seats": {"x": 1, "o": 2}}]}));
    own.tells("tournament")
        .has(json!({"tournament": {"id": event.id()}}));
    let first = own.tells("game_started your_turn")["game"].clone();
    first.has(json!({"tournament": event.id(), "rated": true, "position": ".../.x./... o", "tags": {"Event": "Club night", "Round": "1"}}));
    wall.tells("tournament game_created game_started game_changed");
    let game = Game::new(
        b,
        json!({"id": first["id"], "tokens": {"x": ada.token(), "o": bob.token()}}),
    );
    game.act("o", "abort")
        .refused_for("forbidden", "cannot be aborted");
    game.mv("o", "a1").ok();
    wall.tells("game_changed")
        .has(json!({"id": null, "game": {"ply": 1}}));
    game.act("o", "takeback/offer")
        .refused_for("forbidden", "no takebacks");
    game.mv("x", "c3").ok();
    game.act("x", "resign").ok();
    let second = own.tells("your_turn game_finished tournament game_started")["game"].clone();
    second.has(json!({"position": ".../.x./... o", "seats": {"x": {"account": "Bob"}}}));
    assert!(second["seats"]["x"]["rating"].as_f64() > Some(1600.0));
    event
        .rule(second["id"].text(), json!({"result": "draw"}))
        .ok()
        .has(json!({"outcome": {"reason": "adjudication"}}));
    own.tells("game_finished tournament")
        .has(json!({"tournament": {"status": "finished", "reason": null}}));
    let state = event.state();
    assert_eq!(
        [column(&state, "name"), column(&state, "points")],
        [json!(["Bob", "Ada"]), json!([1.5, 0.5])]
    );
    state["match"].has(json!({"wins": 0, "draws": 1, "losses": 1}));
    assert_eq!(
        a.list(&format!("tournament={}", event.id())).items().len(),
        2
    );
    game.act("x", "rematch")
        .ok()
        .has(json!({"tournament": null, "rated": true}));
}

#[test]
fn a_round_robin_runs_by_itself_on_one_server() {
    let server = keyed();
    a_round_robin_runs_by_itself(&server, &server);
}

#[test]
#[ignore = "needs PLYBOARD_TEST_POSTGRES"]
fn a_round_robin_runs_by_itself_across_servers() {
    let [a, b] = pair();
    a_round_robin_runs_by_itself(&a, &b);
}

#[test]
#[ignore = "needs PLYBOARD_TEST_POSTGRES"]
fn entries_and_starts_that_race_on_two_servers_each_happen_once() {
    let servers = pair();
    let event = Event::new(
        &servers[0].signed(ADMIN_KEY),
        json!({"format": "swiss", "rounds": 3}),
    );
    let call = |place: usize, verb: &str| {
        servers[place % 2]
            .signed(ADMIN_KEY)
            .request("POST", &format!("{}/{verb}", event.path))
    };
    let names = Vec::from_iter((0..12).map(|number| format!("player{number}")));
    names.iter().for_each(|name| drop(servers[0].account(name)));
    for reply in race(
        names
            .iter()
            .enumerate()
            .map(|(place, name)| call(place, "join").json(json!({"account": name}))),
    ) {
        reply.ok();
    }
    sole_winner(
        &race((0..6).map(|place| call(place, "start"))),
        "tournament_closed",
    );
    assert_eq!(
        servers[1]
            .list(&format!("tournament={}", event.id()))
            .items()
            .len(),
        6
    );
}

#[test]
fn a_swiss_waits_for_its_organiser_and_takes_late_entries_and_withdrawals() {
    let mut server = keyed();
    let event = Event::new(
        &server.account("Eve"),
        json!({"format": "swiss", "rounds": 3, "manual_rounds": true}),
    );
    event.direct("next-round").refused("tournament_not_started");
    event
        .direct("start")
        .refused_for("too_few_entrants", "at least 2");
    let [ada, bob] = event.enter(["Ada", "Bob"]);
    event
        .direct("start")
        .refused_for("too_few_entrants", "at most 1 rounds");
    let [cy] = event.enter(["Cy"]);
    let rated = cy.rated_against(&ada);
    let loser = if rated.state()["seats"]["x"]["account"] == "Ada" {
        "x"
    } else {
        "o"
    };
    rated.is_lost_by(loser);
    let state = event.direct("start").ok();
    assert_eq!(
        [column(&state, "name"), column(&state, "number")],
        [json!(["Ada", "Cy", "Bob"]), json!([3, 1, 2])]
    );
    state["pairings"][1].has(json!({"game": null, "seats": {"x": 3}, "outcome": null}));
    event
        .direct("next-round")
        .refused_for("round_not_over", "1 of its games");
    event
        .ask(&bob, "withdraw", json!({"account": "Ada"}))
        .refused("forbidden");
    event.ask(&bob, "withdraw", json!({})).ok();
    event.enter(["Di", "Ed"]);
    event.score(1, "1-0");
    server.restart();
    assert_eq!(event.state()["round"], 1);
    let state = event.direct("next-round").ok();
    let seats = Vec::from_iter(
        state["pairings"].items()[2..]
            .iter()
            .map(|pairing| pairing["seats"].clone()),
    );
    assert_eq!(seats, [json!({"x": 3, "o": 1}), json!({"x": 5, "o": 4})]);
    let report = server.get(&format!("{}/trf", event.path)).document();
    assert!(
        report.contains("192 FIDE_DUTCH\r\n") && report.contains("  1.0    1  0000 - U\r\n"),
        "{report}"
    );
}

#[test]
fn whoever_misses_their_first_move_forfeits_and_levels_play_at_the_set_time() {
    let server = keyed();
    let starts_at = (chrono::Utc::now() + chrono::TimeDelta::seconds(3)).to_rfc3339();
    let clock = json!({"per_move_ms": 600_000, "first_move_ms": 2000});
    let event = Event::new(
        &server.account("Eve"),
        json!({"starts_at": starts_at, "clock": clock, "rated": true, "round_gap_ms": 100}),
    );
    let empty = Event::new(&event.organiser, json!({"starts_at": starts_at}));
    event.ask(&event.organiser, "join", json!({})).ok();
    for _ in 0..2 {
        event.ask(&event.organiser, "join", json!({"bot": 1})).ok();
    }
    let state = event.reaches("status", json!("finished"));
    state["standings"][2].has(json!({"name": "Eve", "points": 0.0}));
    assert!(
        column(&state, "name")
            .items()
            .contains(&json!("Plyboard level 1 (2)"))
    );
    let forfeits = state["pairings"]
        .items()
        .iter()
        .filter(|pairing| pairing["outcome"]["reason"] == "forfeit");
    assert_eq!(forfeits.count(), 2);
    assert_eq!(
        server.get("/v1/accounts/Eve").ok()["ratings"]["tic_tac_toe"]["games"],
        0
    );
    assert!(
        empty.reaches("status", json!("cancelled"))["reason"]
            .text()
            .contains("at least 2")
    );
}

#[test]
fn deleted_games_and_closed_accounts_leave_a_tournament_whole() {
    let server = keyed();
    let (event, admin) = (
        Event::new(&server.account("Eve"), json!({"kind": "chess"})),
        server.signed(ADMIN_KEY),
    );
    let [ada, ..] = event.enter(["Ada", "Bob", "Cy", "Di"]);
    event.direct("start").ok();
    let games = event.in_play();
    ada.request("DELETE", "/v1/accounts/Ada")
        .send()
        .with_status(204);
    let pgn = server
        .get(&format!("/v1/games/{}/pgn", games[0]))
        .document();
    assert!(
        pgn.contains("[Event \"Club night\"]") && pgn.contains("[Round \"1\"]"),
        "{pgn}"
    );
    for game in &games {
        admin
            .request("DELETE", &format!("/v1/games/{game}"))
            .send()
            .with_status(204);
    }
    let state = event.reaches("round", json!(2));
    let outcomes = Vec::from_iter(
        state["pairings"]
            .items()
            .iter()
            .map(|pairing| pairing["outcome"]["reason"].clone()),
    );
    assert_eq!(
        json!(outcomes),
        json!(["resignation", "aborted", null, "forfeit"])
    );
    let last = event.in_play().remove(0);
    event
        .direct("cancel")
        .ok()
        .has(json!({"status": "cancelled"}));
    server
        .game(&last)
        .state()
        .has(json!({"outcome": {"reason": "aborted"}}));
    assert!(event.in_play().is_empty());
    event.direct("cancel").refused("tournament_closed");
}

#[test]
fn a_request_that_does_not_fit_is_refused_by_name() {
    let server = keyed();
    let eve = server.account("Eve");
    for (changes, code, cause) in [
        (
            json!({"format": "swiss"}),
            "invalid_options",
            "number of rounds",
        ),
        (
            json!({"format": "swiss", "rounds": 41}),
            "invalid_options",
            "1 to 40",
        ),
        (
            json!({"format": "knockout"}),
            "invalid_request",
            "round_robin or swiss",
        ),
        (json!({"rounds": 3}), "invalid_options", "no rounds"),
        (json!({"cycles": 0}), "invalid_options", "cycles"),
        (json!({"name": " "}), "invalid_request", "name"),
        (json!({"name": "a\nb"}), "invalid_request", "control"),
        (json!({"clock": null}), "invalid_request", "clock"),
        (
            json!({"starts_at": "tonight"}),
            "invalid_request",
            "starts_at",
        ),
        (
            json!({"games_at_once": 0}),
            "invalid_options",
            "games_at_once",
        ),
        (
            json!({"positions": [".../.../... x", "8/8/8/8/8/8/8/8 w - -"]}),
            "invalid_position",
            "Position 2",
        ),
        (
            json!({"positions": ["xxx/oo./... o"]}),
            "invalid_position",
            "already over",
        ),
    ] {
        eve.post("/v1/tournaments", plan(changes))
            .refused_for(code, cause);
    }
    let event = Event::new(&eve, json!({}));
    let [ada, _] = event.enter(["Ada", "Bob"]);
    event
        .ask(&ada, "join", json!({"bot": 1}))
        .refused("forbidden");
    event
        .ask(&eve, "join", json!({"account": "Ada"}))
        .refused("forbidden");
    event
        .ask(&eve, "join", json!({"bot": 9}))
        .refused("invalid_options");
    event.direct("withdraw").refused_for("not_found", "entrant");
    event.direct("start").ok();
    event
        .direct("join")
        .refused_for("tournament_closed", "already started");
    let game = event.in_play().remove(0);
    ada.post(
        &format!("/v1/games/{game}/adjudicate"),
        json!({"result": "draw"}),
    )
    .refused("forbidden");
    event
        .rule(&game, json!({"result": "win"}))
        .refused_for("invalid_request", "winner");
    event
        .rule(server.chess().id(), json!({"result": "draw"}))
        .refused("forbidden");
    event
        .ask(&eve, "withdraw", json!({"number": 3}))
        .refused("not_found");
    event.ask(&eve, "withdraw", json!({"number": 2})).ok()["standings"][1]
        .has(json!({"withdrawn": true}));
}

#[test]
fn a_repeated_request_makes_one_tournament_and_an_unlisted_one_shows_only_to_its_organiser() {
    let server = keyed();
    let (eve, mut public) = (server.account("Eve"), server.follow("/v1/events"));
    let create = |changes| {
        eve.request("POST", "/v1/tournaments")
            .key("once")
            .json(plan(changes))
            .send()
    };
    let hidden = [(); 2].map(|()| create(json!({"unlisted": true})).with_status(201));
    assert_eq!(hidden[0], hidden[1]);
    create(json!({})).refused("idempotency_key_reused");
    let listed = Event::new(&eve, json!({}));
    public
        .tells("tournament")
        .has(json!({"tournament": {"id": listed.id()}}));
    let count = |by: &Api, query: &str| {
        by.get(&format!("/v1/tournaments?{query}")).ok()["tournaments"]
            .items()
            .len()
    };
    assert_eq!(
        [
            count(&server, ""),
            count(&eve, ""),
            count(&eve, "status=running")
        ],
        [1, 2, 0]
    );
}
