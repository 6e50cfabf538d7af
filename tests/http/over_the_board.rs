//! Tournaments on real boards: entrants by name, results by hand, and the tables as text.

use crate::harness::*;
use crate::operations::ADMIN_KEY;
use crate::tournament_results::history;
use crate::tournaments::keyed;

#[test]
fn a_night_with_a_late_entry_a_bye_and_a_correction_reads_the_same_as_json_text_and_trf() {
    let mut server = keyed();
    let tiebreaks = ["direct_encounter", "buchholz"];
    let plan = json!({"rounds": 2, "bye_points": 0.5, "tiebreaks": tiebreaks});
    let event = Event::over_the_board(&server.account("Eve"), plan);
    event.enter_names(&["Zoë Unrated"]);
    for (name, rating) in [("Di", 1400), ("Ada", 1900), ("Bo", 1800), ("Cy", 1500)] {
        let entry = json!({"name": name, "rating": rating});
        event.send("POST", "/join", entry).ok();
    }
    let state = event.direct("start").ok();
    state.has(json!({"clock": null, "over_the_board": true, "tiebreaks": tiebreaks, "pairings": [
        {"board": 1, "seats": {"white": 1, "black": 3}, "game": null, "result": null, "points": null},
        {"board": 2, "seats": {"white": 4, "black": 2}},
        {"board": 3, "seats": {"white": 5}, "points": 0.5, "requested": false},
    ]}));
    event.direct("next-round").refused("round_not_over");
    event.score(1, "1-0 1-0").has(json!({"corrections": []}));
    event.enter_names(&["Ed"]);
    let bye = json!({"number": 3, "round": 2, "points": 0.5});
    event.send("POST", "/byes", bye).ok();
    event.setting(&event.organiser, 1, 2, "0-1").send().ok();
    server.restart();
    event.direct("next-round").ok();
    let state = event.score(2, "½-½ -/+");
    state.has(json!({"status": "finished", "byes": [], "corrections": [{"round": 1, "board": 2, "from": "1-0", "to": "0-1", "by": "Eve"}]}));

    let text = server.get(&format!("{}?format=text", event.path));
    let text = text.document();
    let (tables, corrections) = text.split_once("\nCorrections\n").unwrap();
    assert_eq!(tables, include_str!("../data/club-night.txt"), "{tables}");
    assert!(corrections.contains("1-0  0-1  Eve"), "{corrections}");
    let report = server.get(&format!("{}/trf", event.path)).document();
    for part in ["P 0.5\r\n", "212 PTS,DE,BH\r\n", "     1 b 0  0000 - H\r\n"] {
        assert!(report.contains(part), "{part} in {report}");
    }
    for standing in state["standings"].items() {
        let start = format!("001 {:4}", standing["number"].number());
        let line = report.lines().find(|line| line.starts_with(&start));
        let rank = String::from_iter(line.unwrap().chars().skip(85).take(4));
        assert_eq!(rank.trim(), standing["rank"].to_string());
    }
}

#[test]
fn a_name_is_entered_once_however_it_is_pasted_and_can_be_corrected_or_removed() {
    let server = keyed();
    let event = Event::over_the_board(&server.account("Eve"), json!({"rounds": 1}));
    let [ada] = event.enter(["Ada"]);
    event.enter_names(&["Pat O'Neil", "\u{feff} pat\tO’NEIL\r\n", "Bo", "Typo"]);
    let names = || event.state()["standings"].each("name");
    assert_eq!(names(), json!(["Ada", "Pat O'Neil", "Bo", "Typo"]));
    for (body, code, cause) in [
        (json!({"name": "ada"}), "name_taken", "\"Ada\""),
        (json!({"name": "Bo", "rating": 1200}), "name_taken", "Bo"),
        (json!({"name": " "}), "invalid_request", "blank"),
        (json!({"name": "a\nb"}), "invalid_request", "one line"),
        (
            json!({"name": "X", "rating": -1}),
            "invalid_options",
            "4000",
        ),
        (json!({"rating": 1500}), "invalid_request", "name"),
        (json!({"bot": 1}), "invalid_options", "level"),
    ] {
        event.send("POST", "/join", body).refused_for(code, cause);
    }
    let by_name = json!({"name": "Typo"});
    for verb in ["join", "withdraw"] {
        event.ask(&ada, verb, by_name.clone()).refused("forbidden");
    }
    event.send("POST", "/withdraw", by_name.clone()).ok();
    let correct = |body| event.send("PATCH", "/entrants", body);
    correct(json!({"entrant": "bo", "name": "Ada"})).refused("name_taken");
    correct(json!({"entrant": "Ada", "rating": 900})).refused("invalid_options");
    correct(json!({"entrant": "Typo", "rating": 900})).refused("not_found");
    correct(json!({"entrant": "bo", "name": "Bob", "rating": 2000})).ok();
    event.direct("start").ok();
    let state = correct(json!({"entrant": "Bob", "rating": null})).ok();
    state["standings"][1].has(json!({"name": "Bob", "number": 1, "rating": null, "account": null}));

    // An account that has a guest's name is someone else.
    let (admin, _) = (server.signed(ADMIN_KEY), server.account("Bob"));
    admin.changing("Bob", json!({"name": "Rob"})).send().ok();
    assert_eq!(names(), json!(["Pat O'Neil", "Bob", "Ada"]));
    let online = Event::new(&event.organiser, json!({}));
    let refusal = online.send("POST", "/join", by_name);
    refusal.refused_for("invalid_options", "over the board");
}

#[test]
fn a_result_on_the_wrong_board_is_taken_back_and_leaving_does_not_decide_a_game() {
    let server = keyed();
    let event = Event::over_the_board(&server.account("Eve"), json!({}));
    event.enter_names(&["A", "B", "C", "D"]);
    event.direct("start").ok();
    event.score(1, "1-0 0-1");
    let clear = |board| {
        let path = format!("/rounds/1/boards/{board}");
        event.send("PUT", &path, json!({"result": null}))
    };
    clear(2).ok()["corrections"].has(json!([{"board": 2, "from": "0-1", "to": null}]));
    let state = event.send("POST", "/withdraw", json!({"number": 4})).ok();
    assert_eq!(state["pairings"].each("result"), json!(["1-0", null]));
    event.direct("next-round").refused("round_not_over");
    event.score(1, "1-0 1-0");
    event.direct("next-round").ok();
    clear(1).refused_for("invalid_options", "taken back");
}

#[test]
fn results_over_the_board_rate_accounts_only_in_an_admins_tournament_and_never_their_own() {
    let server = keyed();
    let key = server.signed(ADMIN_KEY);
    let rated = plan(json!({"over_the_board": true, "clock": null, "rated": true}));
    let refusal = server.account("Eve").post("/v1/tournaments", rated);
    refusal.refused_for("forbidden", "admin's tournament");

    let event = Event::over_the_board(&key.admin("Ada"), json!({"rated": true}));
    event.direct("join").ok();
    event.enter(["Bob", "Cy", "Di"]);
    event.direct("start").ok();
    event.score(1, "1-0 1-0");
    event.score(1, "1-0 0-1");
    history(&server, "Bob", 2).has(json!([
        {"game": null, "tournament": event.id(), "correction": false, "games": 1},
        {"game": null, "tournament": event.id(), "correction": true, "games": 1},
    ]));
    assert!(history(&server, "Bob", 2)[1]["rating"].as_f64() > Some(1660.0));
    history(&server, "Ada", 0);

    key.admin("Max");
    key.changing("Ada", json!({"admin": false})).send().ok();
    event.score(1, "1-0 1-0");
    event.setting(&key, 1, 1, "0-1").send().ok();
    history(&server, "Cy", 1);
    history(&server, "Bob", 2);
}

#[test]
fn a_visitor_can_still_be_corrected_after_an_account_is_renamed_to_their_name() {
    let server = keyed();
    let event = Event::over_the_board(&server.account("Eve"), json!({}));
    event.enter(["Ada"]);
    event.enter_names(&["Zed"]);
    let key = server.signed(ADMIN_KEY);
    key.changing("Ada", json!({"name": "Zed"})).send().ok();
    let edit = json!({"entrant": "Zed", "name": "Zed Brown"});
    let state = event.send("PATCH", "/entrants", edit).ok();
    assert_eq!(state["standings"].each("name"), json!(["Zed", "Zed Brown"]));
}

#[test]
fn one_who_has_left_a_round_robin_scores_nothing_for_a_later_bye() {
    let server = keyed();
    let plan =
        json!({"format": "round_robin", "rounds": null, "bye_points": 1, "manual_rounds": false});
    let event = Event::over_the_board(&server.account("Eve"), plan);
    event.enter_names(&["Ada", "Bob", "Cy"]);
    event.direct("start").ok();
    event.send("POST", "/withdraw", json!({"name": "Cy"})).ok();
    // Bob beats Cy, and Ada beats Bob and wins by forfeit. Each of the two has had a bye.
    event.score(1, "1-0");
    let state = event.score(2, "1-0");
    assert_eq!(state["status"], "finished");
    assert_eq!(state["standings"].each("points"), json!([3.0, 2.0, 0.0]));
}

#[test]
fn a_plan_that_does_not_fit_real_boards_is_refused_by_name() {
    let server = keyed();
    let eve = server.account("Eve");
    for (changes, code, cause) in [
        (
            json!({"over_the_board": true}),
            "invalid_options",
            "no clock",
        ),
        (
            json!({"over_the_board": true, "clock": null, "games_at_once": 2}),
            "invalid_options",
            "games_at_once",
        ),
        (json!({"bye_points": 0.25}), "invalid_options", "bye_points"),
        (json!({"tiebreaks": ["luck"]}), "invalid_request", "luck"),
        (
            json!({"tiebreaks": ["wins", "Wins"]}),
            "invalid_options",
            "twice",
        ),
    ] {
        let refusal = eve.post("/v1/tournaments", plan(changes));
        refusal.refused_for(code, cause);
    }
}
