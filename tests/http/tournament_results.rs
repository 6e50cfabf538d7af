//! Correcting the results of games that were played here.

use crate::harness::*;
use crate::operations::ADMIN_KEY;
use crate::tournaments::keyed;

/// An account's chess ratings, once there are `count` of them.
pub fn history(server: &Api, name: &str, count: usize) -> Value {
    eventually("the ratings", || {
        let path = format!("/v1/accounts/{name}/ratings/chess");
        let history = server.get(&path).ok()["history"].take();
        (history.items().len() == count).then_some(history)
    })
}

fn rounded(history: &Value, field: &str) -> Vec<i64> {
    let figure = |entry: &Value| entry[field].as_f64().unwrap().round() as i64;
    history.items().iter().map(figure).collect()
}

pub fn game_of(event: &Event, index: usize, [white, black]: [&Api; 2]) -> Game {
    let id = event.state()["pairings"][index]["game"].take();
    let tokens = json!({"white": white.token(), "black": black.token()});
    Game::new(&event.organiser, json!({"id": id, "tokens": tokens}))
}

fn rated_match(organiser: &Api, cycles: u32) -> Event {
    let plan = json!({"kind": "chess", "rated": true, "cycles": cycles});
    Event::new(organiser, plan)
}

#[test]
fn a_correction_reaches_the_standings_the_record_the_streams_and_the_ratings_once() {
    let mut server = keyed();
    let event = rated_match(&server.account("Eve"), 1);
    let [ada, bob] = event.enter(["Ada", "Bob"]);
    event.direct("start").ok();
    let game = game_of(&event, 0, [&ada, &bob]);
    game.play("f3 e5 g4 Qh4");
    event.reaches("status", json!("finished"));
    let (mut own, seen) = (
        ada.follow("/v1/me/events"),
        game.state()["version"].number(),
    );
    let searched = |side: &str| {
        let found = server.list(&format!("winner={side}&sort=played_on"));
        assert_eq!(
            found.each("id"),
            server.list(&format!("winner={side}")).each("id")
        );
        found.items().len()
    };
    assert_eq!([searched("white"), searched("black")], [0, 1]);

    event.setting(&ada, 1, 1, "1-0").send().refused("forbidden");
    let state = event.score(1, "1-0");
    state.has(json!({"status": "finished", "standings": [{"name": "Ada", "points": 1.0, "tiebreaks": {"wins": 1}}, {"points": 0.0}],
        "corrections": [{"round": 1, "board": 1, "from": "0-1", "to": "1-0", "by": "Eve"}]}));
    assert_eq!(
        event.setting(&event.organiser, 1, 1, " 1 – 0 ").send().ok(),
        state
    );
    let outcome = json!({"result": "win", "winner": "white", "reason": "adjudication"});
    own.tells("game_corrected")["game"].has(json!({"outcome": outcome}));
    let events = game.watch_after(seen).collect::<Value>();
    assert_eq!(events.each("type"), json!(["corrected", "rated"]));
    assert_eq!([searched("white"), searched("black")], [1, 0]);
    assert!(game.get("/pgn").document().contains("[Result \"1-0\"]"));
    let report = server.get(&format!("{}/trf", event.path)).document();
    assert!(report.contains("     2 w 1\r\n"), "{report}");
    let exported = server.get("/v1/export?format=ndjson").document();
    keyed().import_one(exported).state()["outcome"].has(json!({"winner": "white"}));

    server.restart();
    let ratings = history(&server, "Ada", 2);
    ratings.has(json!([{"correction": false, "games": 1}, {"correction": true, "games": 1, "game": game.id()}]));
    assert_eq!(rounded(&ratings, "rating"), [1338, 1662]);
    let total = game.state()["seats"]["white"]["rating_change"].as_f64();
    assert_eq!(total.map(f64::round), Some(162.0));
    assert_eq!(event.state(), state);
}

#[test]
fn a_mate_that_was_struck_out_has_no_result_when_its_pgn_is_imported() {
    let server = keyed();
    let event = rated_match(&server.account("Eve"), 1);
    let [ada, bob] = event.enter(["Ada", "Bob"]);
    event.direct("start").ok();
    let game = game_of(&event, 0, [&ada, &bob]);
    game.play("f3 e5 g4 Qh4");
    for result in ["0-0", "-/-"] {
        event.score(1, result);
        let elsewhere = keyed();
        let imported = elsewhere.import_one(game.get("/pgn").document());
        imported.state()["outcome"].has(json!({"result": "none"}));
    }
}

#[test]
fn a_game_names_its_organiser_for_as_long_as_the_tournament_exists() {
    let server = keyed();
    let event = rated_match(&server.account("Eve"), 1);
    event.enter(["Ada", "Bob"]);
    event.direct("start").ok();
    let related = format!("/v1/games/{}/related", event.in_play()[0]);
    assert_eq!(server.get(&related).ok()["organiser"], "Eve");
    let key = server.signed(ADMIN_KEY);
    key.request("DELETE", &event.path).send().with_status(204);
    assert_eq!(server.get(&related).ok()["organiser"], Value::Null);
}

#[test]
fn an_earlier_round_is_corrected_by_the_difference_and_a_forfeit_takes_the_game_out() {
    let server = keyed();
    let (event, key) = (
        rated_match(&server.account("Eve"), 3),
        server.signed(ADMIN_KEY),
    );
    let [ada, bob] = event.enter(["Ada", "Bob"]);
    event.direct("start").ok();
    let first = game_of(&event, 0, [&ada, &bob]);
    first.play("e4 e5");
    let state = event.score(1, "1-0");
    state.has(json!({"round": 2, "corrections": [{"from": null, "to": "1-0"}]}));
    first.state()["outcome"].has(json!({"winner": "white", "reason": "adjudication"}));
    game_of(&event, 1, [&bob, &ada]).play("f3 e5 g4 Qh4");
    event.reaches("round", json!(3));

    event.score(1, "1/2-1/2");
    event.score(1, "-/+");
    event.score(1, "+/-");
    key.request("DELETE", &format!("/v1/games/{}", first.id()))
        .send()
        .with_status(204);
    let state = event.setting(&key, 1, 1, "1-0").send().ok();
    state["corrections"][4].has(json!({"from": "+/-", "by": null}));
    let ratings = history(&server, "Ada", 5);
    let changes = rounded(&ratings, "change");
    assert_eq!(
        [changes[0], changes[2], changes[3], changes[4]],
        [162, -162, 0, 162]
    );
    assert_eq!(ratings.each("games"), json!([1, 2, 2, 1, 2]));
    assert_eq!(
        rounded(&ratings, "rating")[4],
        rounded(&ratings, "rating")[1]
    );
    let log = key.get("/v1/admin/log").ok();
    assert_eq!(log["entries"][0]["action"], "tournament_result_entered");
}

#[test]
fn an_organisers_entry_neither_rates_their_own_game_nor_undoes_their_loss() {
    let server = keyed();
    let event = rated_match(&server.account("Eve"), 3);
    event.direct("join").ok();
    let (eve, [bob]) = (&event.organiser, event.enter(["Bob"]));
    event.direct("start").ok();
    game_of(&event, 0, [eve, &bob]).play("f3 e5 g4 Qh4");
    event.reaches("round", json!(2));
    event.score(1, "+/-");
    event.score(1, "1-0");
    game_of(&event, 1, [&bob, eve]).play("e4 e5");
    event.score(2, "0-1")["standings"][0].has(json!({"name": "Eve", "points": 2.0}));
    // Nobody has moved in round 3, so no entry rates that either.
    let key = server.signed(ADMIN_KEY);
    event.setting(&key, 3, 1, "1-0").send().ok();
    event.setting(&key, 1, 1, "1/2-1/2").send().ok();
    assert_eq!(rounded(&history(&server, "Eve", 2), "rating"), [1338, 1500]);
}

#[test]
fn the_same_correction_sent_many_times_at_once_counts_once_and_follows_its_author() {
    let server = keyed();
    let event = Event::new(&server.account("Eve"), json!({"kind": "ultimate"}));
    event.enter(["Ada", "Bob", "Cy"]);
    event.direct("start").ok();
    let key = server.signed(ADMIN_KEY);
    let admin = key.admin("Max");
    for reply in race((0..6).map(|_| event.setting(&admin, 1, 1, "0-0"))) {
        reply.ok();
    }
    let set = |round, board, result| event.setting(&admin, round, board, result).send();
    set(1, 2, "1-0").refused_for("invalid_options", "a bye");
    set(1, 1, "2-0").refused_for("invalid_request", "2-0");
    for (round, board) in [(1, 3), (1, 0), (0, 1), (3, 1), (1, u32::MAX)] {
        set(round, board, "1-0").refused_for("not_found", "board");
    }
    let own = admin.get("/v1/tournaments?account=Max").ok();
    assert_eq!(own["tournaments"], json!([]));
    key.changing("Max", json!({"name": "Maxine"})).send().ok();
    assert_eq!(event.state()["corrections"].each("by"), json!(["Maxine"]));
    key.admin("Other");
    let erase = key.request("DELETE", "/v1/accounts/Maxine?erase=true");
    erase.send().with_status(204);
    assert_eq!(
        event.state()["corrections"].each("by"),
        json!(["Anonymous"])
    );
}
