//! Entrants who do not come, and those who leave or are removed.

use crate::cluster::pair;
use crate::harness::*;
use crate::tournament_results::game_of;
use crate::tournaments::keyed;

fn standing(state: &Value, name: &str) -> Value {
    let mut standings = state["standings"].items().iter();
    standings.find(|one| one["name"] == name).unwrap().clone()
}

/// The second players of the three boards are Di, who calls `b`, Bob, who listens there, and Fay, who is away.
fn only_one_who_came_wins_by_forfeit(a: &Api, b: &Api) {
    let clock = json!({"per_move_ms": 600_000, "first_move_ms": 4000});
    let plan = json!({"format": "swiss", "rounds": 1, "clock": clock});
    let event = Event::new(&a.account("Eve"), plan);
    let [_, bob, _, di, ..] = event.enter(["Ada", "Bob", "Cy", "Di", "Ed", "Fay"]);
    let _listening = b.signed(bob.token()).follow("/v1/me/events");
    event.direct("start").ok();
    b.signed(di.token()).get("/v1/me").ok();
    let pairings = event.reaches("status", json!("finished"))["pairings"].take();
    assert_eq!(pairings.each("result"), json!(["-/+", "-/+", "-/-"]));
    let outcome = a.game(pairings[2]["game"].text()).state()["outcome"].take();
    outcome.has(json!({"result": "none", "reason": "forfeit"}));
}

#[test]
fn only_one_who_came_wins_by_forfeit_on_one_server() {
    let server = keyed();
    only_one_who_came_wins_by_forfeit(&server, &server);
}

#[test]
#[ignore = "needs PLYBOARD_TEST_POSTGRES"]
fn only_one_who_came_wins_by_forfeit_across_servers() {
    let [a, b] = pair();
    only_one_who_came_wins_by_forfeit(&a, &b);
}

#[test]
fn a_ruling_is_a_forfeit_unless_both_have_moved() {
    let server = keyed();
    let plan = json!({"format": "swiss", "rounds": 3, "kind": "chess", "manual_rounds": true});
    let event = Event::new(&server.account("Eve"), plan);
    let [ada, bob, _, di, ed, _] = event.enter(["Ada", "Bob", "Cy", "Di", "Ed", "Fay"]);
    event.direct("start").ok();
    game_of(&event, 0, [&ada, &di]).play("e4 e5");
    game_of(&event, 1, [&ed, &bob]).play("e4");
    let (none, win) = (
        json!({"result": "none"}),
        json!({"result": "win", "winner": "white"}),
    );
    for (game, ruling) in event.in_play().iter().zip([none.clone(), win, none]) {
        event.rule(game, ruling).ok();
    }
    let state = eventually("the results", || {
        Some(event.state()).filter(|state| !state["pairings"][2]["result"].is_null())
    });
    assert_eq!(
        state["pairings"].each("result"),
        json!(["0-0", "+/-", "-/-"])
    );
    let report = server.get(&format!("{}/trf", event.path)).document();
    for cell in ["4 w 0\r\n", "1 b 0\r\n", "2 w +\r\n", "6 w -\r\n"] {
        assert!(report.contains(cell), "{cell} in {report}");
    }
}

/// Ada is number 1. On the other boards the first side wins.
fn ada_forfeits(event: &Event, round: u32) -> Value {
    let mut state = event.state();
    let pairings = state["pairings"].take();
    for pairing in pairings.items().iter().filter(|one| one["round"] == round) {
        let result = match [&pairing["seats"]["x"], &pairing["seats"]["o"]] {
            [first, _] if first == 1 => "-/+",
            [_, second] if second == 1 => "+/-",
            _ => "1-0",
        };
        let board = pairing["board"].number() as u32;
        state = event
            .setting(&event.organiser, round, board, result)
            .send()
            .ok();
    }
    state
}

#[test]
fn two_forfeits_in_a_row_withdraw_an_entrant_until_they_join_again_or_one_is_corrected() {
    let server = keyed();
    let plan = json!({"format": "swiss", "rounds": 4, "manual_rounds": true});
    let event = Event::new(&server.account("Eve"), plan);
    let [ada, ..] = event.enter(["Ada", "Bob", "Cy", "Di", "Ed", "Fay"]);
    event.direct("start").ok();
    let withdrawal = |state: Value| standing(&state, "Ada")["withdrawal"].clone();
    assert_eq!(withdrawal(ada_forfeits(&event, 1)), Value::Null);
    event.direct("next-round").ok();
    assert_eq!(withdrawal(ada_forfeits(&event, 2)), "forfeits");
    assert_eq!(withdrawal(event.score(1, "0-1")), Value::Null);
    assert_eq!(withdrawal(event.score(1, "-/-")), "forfeits");
    assert_eq!(
        withdrawal(event.ask(&ada, "join", json!({})).ok()),
        Value::Null
    );
    assert_eq!(withdrawal(event.score(1, "-/+")), Value::Null);
    assert_eq!(event.direct("next-round").ok()["pairings"].items().len(), 9);
}

#[test]
fn one_who_was_removed_comes_back_only_by_the_organiser() {
    let server = keyed();
    let event = Event::new(
        &server.account("Eve"),
        json!({"format": "swiss", "rounds": 3}),
    );
    let [ada, bob, ..] = event.enter(["Ada", "Bob", "Cy", "Di"]);
    let ask = |by: &Api, verb| event.ask(by, verb, json!({}));
    for is_started in [false, true] {
        let state = event
            .send("POST", "/withdraw", json!({"account": "ada"}))
            .ok();
        state.has(json!({"removed": ["Ada"]}));
        if is_started {
            standing(&state, "Ada").has(json!({"withdrawal": "removed"}));
        }
        ask(&ada, "join").refused_for("forbidden", "removed you");
        let state = event.send("POST", "/join", json!({"account": "Ada"})).ok();
        state.has(json!({"removed": []}));
        standing(&state, "Ada").has(json!({"withdrawn": false}));
        if !is_started {
            event.direct("start").ok();
        }
    }
    standing(&ask(&bob, "withdraw").ok(), "Bob").has(json!({"withdrawal": "own", "number": 1}));
    event
        .send("POST", "/join", json!({"number": 1}))
        .refused("forbidden");
    standing(&ask(&bob, "join").ok(), "Bob").has(json!({"withdrawal": null}));
}

#[test]
fn the_organiser_cannot_enter_an_account_that_withdrew_by_removing_it_first() {
    let server = keyed();
    let plan = json!({"format": "swiss", "rounds": 3});
    let event = Event::new(&server.account("Eve"), plan);
    let [ada, ..] = event.enter(["Ada", "Bob", "Cy", "Di"]);
    let by_name = json!({"account": "Ada"});
    let remove = || event.send("POST", "/withdraw", by_name.clone()).ok();
    let withdraw = || event.ask(&ada, "withdraw", json!({})).ok();
    let is_entered = || {
        let is_ada = |one: &Value| one["name"] == "Ada" && one["withdrawn"] == false;
        event.state()["standings"].items().iter().any(is_ada)
    };
    let both_must_agree = |who: &Value| {
        event.state().has(json!({"removed": ["Ada"]}));
        let join = || event.ask(&ada, "join", json!({}));
        join().refused_for("forbidden", "removed you");
        let path = format!("{}/join", event.path);
        let letting_in = event.organiser.request("POST", &path).json(who.clone());
        let replies = race([letting_in.clone(), letting_in.clone(), letting_in]);
        let granted = replies.iter().filter(|reply| reply.status == 200);
        assert_eq!(granted.count(), 1, "{replies:?}");
        event.state().has(json!({"removed": []}));
        assert!(!is_entered());
        join().ok();
        assert!(is_entered());
    };

    remove();
    withdraw();
    both_must_agree(&by_name);
    let number = standing(&event.direct("start").ok(), "Ada")["number"].take();
    let by_number = json!({"number": number});
    for who in [&by_name, &by_number] {
        withdraw();
        standing(&remove(), "Ada").has(json!({"withdrawal": "own"}));
        remove();
        both_must_agree(who);
        remove();
        withdraw();
        both_must_agree(who);
    }
}
