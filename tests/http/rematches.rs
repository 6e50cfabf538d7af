//! Offers of a rematch that are declined, withdrawn and made again, and the start of the next game.

use crate::cluster::pair;
use crate::harness::*;

/// The game in `answer`, for players whose sides are the reverse of those in `last`.
fn next_game(server: &Api, last: &Game, answer: &Value) -> Game {
    let tokens = json!({"white": last.token("black"), "black": last.token("white")});
    Game::new(server, json!({"id": answer["id"], "tokens": tokens}))
}

/// Ada has white, and Bob has resigned.
fn finished_between(ada: &Api, bob: &Api, mut terms: Value) -> Game {
    (terms["kind"], terms["to"], terms["side"]) = ("chess".into(), "Bob".into(), "white".into());
    let made = bob.settling(&ada.challenge(terms), "accept").send().ok();
    let tokens = json!({"white": ada.token(), "black": bob.token()});
    let game = Game::new(ada, json!({"id": made["id"], "tokens": tokens}));
    game.act("black", "resign").ok();
    game
}

/// Ada is on `a`, and Bob on `b`.
fn each_answer_reaches_the_other_side(a: &Api, b: &Api) {
    let (ada, bob) = (a.account("Ada"), b.account("Bob"));
    let game = finished_between(&ada, &bob, json!({}));
    let [mut to_ada, mut to_bob] = [&ada, &bob].map(|it| it.follow("/v1/me/events"));
    let waiting = |seen: u32| {
        let query = format!("/rematch?after={seen}&wait_ms=40000");
        game.via(b).request("GET", &query).in_background()
    };
    let mut told = |stream: usize, kind: &str| {
        let stream = [&mut to_ada, &mut to_bob].into_iter().nth(stream).unwrap();
        loop {
            let event = stream.event();
            if event["type"].text().starts_with("rematch") {
                assert_eq!(event["type"], kind);
                return event["game"]["id"].clone();
            }
        }
    };

    let first = next_game(b, &game, &game.act("white", "rematch").ok());
    assert_eq!(told(1, "rematch_offered"), first.id());
    let answer = waiting(1);
    first.act("white", "abort").ok();
    let declined = json!({"id": first.id(), "rematch": {"of": game.id(), "status": "declined", "by": "black", "revision": 2}});
    answer.join().unwrap().ok().has(declined.clone());
    first.get("/rematch").ok().has(declined);
    for stream in [0, 1] {
        assert_eq!(told(stream, "rematch_declined"), first.id());
    }

    // She asks again from the game that was declined, while he still looks at the one that they played.
    let news = waiting(2);
    let second = next_game(a, &game, &first.act("black", "rematch").ok());
    news.join().unwrap().ok().has(
        json!({"id": second.id(), "seats": {"white": {"account": "Bob", "reserved": true}},
        "rematch": {"status": "offered", "revision": 3, "offers_left": {"white": 3, "black": 1}}}),
    );
    assert_eq!(told(1, "rematch_offered"), second.id());
    second.act("black", "abort").ok();
    for stream in [0, 1] {
        assert_eq!(told(stream, "rematch_withdrawn"), second.id());
    }

    let replies = race([
        game.acting("white", "rematch"),
        game.via(b).acting("black", "rematch"),
    ]);
    assert_eq!(replies[0].ok()["id"], replies[1].ok()["id"]);
    let last = game.get("/rematch").ok();
    last.has(json!({"status": "active", "rematch": {"status": "accepted", "revision": 6}}));
    assert_eq!(game.get("/related").ok()["rematch"], last["id"]);
}

#[test]
fn a_rematch_is_declined_withdrawn_and_offered_again() {
    let server = Server::start();
    each_answer_reaches_the_other_side(&server, &server);
}

#[test]
#[ignore = "needs PLYBOARD_TEST_POSTGRES"]
fn a_rematch_is_declined_withdrawn_and_offered_again_across_servers() {
    let [a, b] = pair();
    each_answer_reaches_the_other_side(&a, &b);
}

#[test]
fn a_seat_offers_three_times_and_a_retry_is_no_new_offer() {
    let server = Server::start();
    let game = server.chess();
    game.act("white", "resign").ok();
    let mut asked_from = game.acting("white", "rematch");
    for key in ["one", "two", "three"] {
        let asking = asked_from.key(key);
        let offer = next_game(&server, &game, &asking.send().ok());
        offer.act("white", "abort").ok();
        let repeat = asking.send().ok();
        repeat.has(json!({"id": offer.id(), "rematch": {"status": "declined"}}));
        asked_from = offer.acting("black", "rematch");
    }
    asked_from.send().refused_for("limit_reached", "3 times");
    game.act("white", "rematch").refused("limit_reached");
    game.act("black", "rematch").ok();
    let accepted = game.act("white", "rematch").ok();
    accepted.has(json!({"status": "active", "rematch": {"by": "white"}}));
}

/// The starts of `game`, which is over, and of its next five rematches.
fn starts_from(server: &Api, mut game: Game) -> Vec<Value> {
    let mut starts = vec![game.state()["start_position"].clone()];
    for _ in 0..5 {
        game.act("white", "rematch").ok();
        game = next_game(server, &game, &game.act("black", "rematch").ok());
        starts.push(game.act("white", "resign").ok()["start_position"].clone());
    }
    starts
}

#[test]
fn a_drawn_chess960_start_serves_two_games_and_a_chosen_one_stays() {
    let server = Server::start();
    let [ada, bob] = ["Ada", "Bob"].map(|name| server.account(name));
    let created = |mut body: Value| {
        (body["kind"], body["options"]) = ("chess".into(), json!({"chess960": true}));
        let game = server.create(body);
        game.act("white", "resign").ok();
        game
    };
    let challenged = finished_between(&ada, &bob, json!({"options": {"chess960": true}}));
    for game in [created(json!({})), challenged] {
        let starts = starts_from(&server, game);
        let is_kept = Vec::from_iter(starts.windows(2).map(|two| two[0] == two[1]));
        assert_eq!(is_kept, [true, false, true, false, true], "{starts:?}");
    }
    let position = "bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w KQkq - 0 1";
    for chosen in [json!({"position": position}), json!({"moves": ["e4"]})] {
        let starts = starts_from(&server, created(chosen));
        assert!(starts.iter().all(|start| *start == starts[0]), "{starts:?}");
    }
}
