//! Requested byes, changes to the plan, and an early end.

use crate::harness::*;
use crate::tournaments::keyed;

fn swiss(server: &Api, changes: Value) -> Event {
    let event = Event::new(
        &server.account("Eve"),
        json!({"format": "swiss", "rounds": 3}),
    );
    event.send("PATCH", "", changes).ok();
    event.enter(["Ada", "Bob", "Cy", "Di", "Ed"]);
    event
}

#[test]
fn a_requested_bye_leaves_an_entrant_out_of_one_round_unless_it_is_taken_back() {
    let server = keyed();
    let event = swiss(&server, json!({"manual_rounds": true}));
    let ask = |body| event.send("POST", "/byes", body);
    let bye = |number: u32, round: u32| ask(json!({"number": number, "round": round, "points": 0}));
    bye(1, 1).refused_for("tournament_not_started", "name");
    ask(json!({"name": "bob", "round": 1, "points": 0})).ok();
    let state = ask(json!({"name": "Bob", "round": 1, "points": 0.5})).ok();
    state.has(json!({"byes": [{"number": null, "name": "Bob", "round": 1, "points": 0.5}]}));
    event
        .direct("start")
        .ok()
        .has(json!({"byes": [], "pairings": [
            {"seats": {"x": 1, "o": 4}}, {"seats": {"x": 5, "o": 3}},
            {"board": 3, "seats": {"x": 2}, "points": 0.5, "requested": true, "result": null},
        ]}));
    bye(1, 1).refused_for("tournament_closed", "already been paired");
    bye(1, 4).refused_for("invalid_options", "no round 4");
    bye(6, 2).refused("not_found");
    ask(json!({"number": 1, "round": 2, "points": 1})).refused_for("invalid_options", "0.5 or 0");
    for number in 1..=3 {
        bye(number, 2).ok();
    }
    bye(4, 2).refused_for("invalid_options", "fewer than 2");
    for query in ["number=1", "number=1", "name=Bob"] {
        let path = format!("{}/byes?round=2&{query}", event.path);
        event.organiser.request("DELETE", &path).send().ok();
    }
    event.score(1, "1-0 1-0");
    let state = event.direct("next-round").ok();
    assert_eq!(state["pairings"].items().len(), 6);
    state["pairings"][5].has(json!({"seats": {"x": 3}, "points": 0.0, "requested": true}));

    let round_robin = Event::new(&event.organiser, json!({}));
    let refusal = round_robin.send(
        "POST",
        "/byes",
        json!({"name": "Ada", "round": 1, "points": 0}),
    );
    refusal.refused_for("invalid_options", "Only a Swiss");
}

#[test]
fn byes_that_leave_no_legal_pairing_refuse_the_next_round_and_do_not_end_the_tournament() {
    let server = keyed();
    let event = Event::over_the_board(&server.account("Eve"), json!({}));
    event.enter_names(&["Ada", "Bob", "Cy", "Di"]);
    event.direct("start").ok();
    event.score(1, "1-0 1-0");
    // That leaves Bob and Di, who have just met.
    for name in ["Ada", "Cy"] {
        let bye = json!({"name": name, "round": 2, "points": 0.5});
        event.send("POST", "/byes", bye).ok();
    }
    let refusal = event.direct("next-round");
    refusal.refused_for("too_few_entrants", "Take a bye back");
    let path = format!("{}/byes?round=2&name=Cy", event.path);
    event.organiser.request("DELETE", &path).send().ok();
    let state = event.direct("next-round").ok();
    state.has(json!({"status": "running", "round": 2}));
}

#[test]
fn an_edit_changes_what_is_still_to_come() {
    let mut server = keyed();
    let event = swiss(
        &server,
        json!({"starts_at": "2099-01-01T00:00:00Z", "round_gap_ms": 600_000}),
    );
    let edit = |body| event.send("PATCH", "", body);
    edit(json!({"starts_at": "2001-01-01T00:00:00Z"})).refused_for("invalid_options", "has passed");
    let state = edit(json!({"starts_at": null})).ok();
    state.has(json!({"starts_at": null, "round_gap_ms": 600_000}));
    assert_eq!(
        edit(json!({"rounds": 3, "name": " Club night "})).ok(),
        state
    );
    event.direct("start").ok();
    edit(json!({"starts_at": "2099-01-01T00:00:00Z"})).refused("tournament_closed");
    edit(json!({"rounds": 6})).refused_for("too_few_entrants", "at most 5");

    let mut wall = server.follow(&format!("{}/events", event.path));
    edit(json!({"name": "Cup", "unlisted": true, "clock": {"per_move_ms": 900_000}})).ok();
    wall.tells("tournament")["tournament"].has(json!({"name": "Cup"}));
    assert_eq!(server.get("/v1/tournaments").ok()["tournaments"], json!([]));
    assert!(event.score(1, "1-0 0-1")["next_round_at"].is_string());
    edit(json!({"manual_rounds": true}))
        .ok()
        .has(json!({"next_round_at": null}));
    server.restart();
    let state = edit(json!({"manual_rounds": false, "round_gap_ms": 0})).ok();
    state.has(json!({"round": 2}));
    let game = |index: usize| server.game(state["pairings"][index]["game"].text()).state();
    game(0).has(json!({"unlisted": false, "tags": {"Event": "Club night"}, "clock": {"per_move_ms": 600_000}}));
    game(3).has(
        json!({"unlisted": true, "tags": {"Event": "Cup"}, "clock": {"per_move_ms": 900_000}}),
    );

    edit(json!({"rounds": 1})).refused_for("invalid_options", "Round 2");
    edit(json!({"manual_rounds": true})).ok();
    event.score(2, "1-0 0-1");
    edit(json!({"rounds": 2}))
        .ok()
        .has(json!({"status": "finished", "reason": null}));
    edit(json!({"rounds": 3})).refused("tournament_closed");
}

#[test]
fn an_early_end_in_mid_round_leaves_the_standings_of_the_last_complete_round() {
    for (verb, status) in [("finish", "finished"), ("cancel", "cancelled")] {
        let server = keyed();
        let event = swiss(&server, json!({"manual_rounds": true}));
        event.direct("finish").refused("tournament_not_started");
        event.direct("start").ok();
        let standings = event.score(1, "1-0 1/2-1/2")["standings"].take();
        event.direct("next-round").ok();
        event.score(2, "0-1");
        let game = event.in_play().remove(0);
        let ended = event.direct(verb).ok();
        ended.has(json!({"status": status, "standings": standings}));
        server.game(&game).state()["outcome"].has(json!({"reason": "aborted"}));
        eventually("the abort", || event.in_play().is_empty().then_some(()));
        let state = event.state();
        assert_eq!(state["standings"], standings);
        json!(state["pairings"].items()[2..]).has(json!([
            {"counts": true, "points": 1.0},
            {"counts": false, "result": "0-1"},
            {"counts": false, "result": null},
            {"counts": false, "points": 0.0},
        ]));
        let report = server.get(&format!("{}/trf", event.path)).document();
        assert!(report.contains("142 1\r\n"), "{report}");
        event.direct("finish").refused("tournament_closed");
    }
}

#[test]
fn an_account_lists_the_tournaments_that_it_has_entered_and_others_see_only_the_listed_ones() {
    let server = keyed();
    let eve = server.account("Eve");
    let events =
        [true, false, true].map(|unlisted| Event::new(&eve, json!({"unlisted": unlisted})));
    let [ada] = events[0].enter(["a_a"]);
    events[1].ask(&ada, "join", json!({})).ok();
    events[2].enter(["aba"]);
    let count = |by: &Api, query: &str| {
        let list = by.get(&format!("/v1/tournaments?account={query}")).ok();
        list["tournaments"].items().len()
    };
    assert_eq!([count(&ada, "A_A"), count(&server, "a_a")], [2, 1]);
    assert_eq!([count(&eve, "Eve"), count(&ada, "Eve")], [3, 1]);
    assert_eq!(count(&ada, "a_a&status=running"), 0);
    server
        .get("/v1/tournaments?account=nobody")
        .refused("not_found");
}
