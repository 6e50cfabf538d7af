//! A person's live seeks end when a live game starts for them.

use crate::cluster::pair;
use crate::harness::*;
use crate::lichess::bot;

fn blitz(minutes: i64) -> Value {
    json!({"kind": "chess", "clock": {"initial_ms": minutes * 60_000}})
}

fn with(mut body: Value, field: &str, value: Value) -> Value {
    body[field] = value;
    body
}

fn status(server: &Api, seek: &Value) -> Value {
    let path = format!("/v1/challenges/{}", seek["id"].text());
    server.get(&path).ok()["status"].clone()
}

fn in_play(server: &Api, name: &str) -> usize {
    let games = server.list(&format!("status=active&account={name}"));
    games.items().len()
}

#[test]
fn a_live_seek_ends_however_a_live_game_starts() {
    let server = Server::start();
    let [ada, bob] = ["Ada", "Bob"].map(|name| server.account(name));
    let slow = ada.challenge(json!({"kind": "chess", "clock": {"per_move_ms": 86_400_000}}));
    let untimed = ada.challenge(json!({"kind": "chess"}));
    let direct = ada.challenge(with(blitz(1), "to", "Bob".into()));
    let played = ada.rated_against(&bob);
    played.act("x", "resign").ok();
    played.act("o", "rematch").ok();
    let event = Event::new(&bob, json!({}));
    for entrant in [&ada, &bob] {
        event.ask(entrant, "join", json!({})).ok();
    }
    let seated = |black| {
        with(
            blitz(2),
            "seats",
            json!({"white": {"account": "Ada"}, "black": black}),
        )
    };
    let [hosted, open] = [
        ada.create(seated(json!({"open": true}))),
        bob.create(with(blitz(2), "seats", json!({"black": {"open": true}}))),
    ];

    let starts: [(&str, &dyn Fn()); 7] = [
        ("a challenge", &|| drop(bob.rated_against(&ada))),
        ("a rematch", &|| drop(played.act("x", "rematch").ok())),
        ("a round", &|| drop(event.direct("start").ok())),
        ("a level", &|| drop(ada.create(seated(json!({"bot": 1}))))),
        ("a guest who joins", &|| {
            drop(hosted.via(&server).joining(json!({})).send().ok())
        }),
        ("joining", &|| {
            drop(open.via(&ada).joining(json!({})).send().ok())
        }),
        ("another seek", &|| {
            ada.challenge(blitz(9));
            bob.challenge(blitz(9)).has(json!({"status": "accepted"}));
        }),
    ];
    for (how, start) in starts {
        let seek = ada.challenge(blitz(5));
        start();
        assert_eq!(status(&server, &seek), "cancelled", "{how}");
    }
    for kept in [slow, untimed, direct] {
        assert_eq!(status(&server, &kept), "open");
    }
}

#[test]
fn a_slow_game_ends_no_seek_and_a_bot_keeps_its_own() {
    let server = Server::start();
    let ([ada, bob], fish) = (
        ["Ada", "Bob"].map(|name| server.account(name)),
        bot(&server, "Fish"),
    );
    let seek = ada.challenge(blitz(5));
    for clock in [json!(null), json!({"per_move_ms": 86_400_000})] {
        let seats = json!({"white": {"account": "Ada"}});
        ada.create(json!({"kind": "chess", "clock": clock, "seats": seats}));
    }
    assert_eq!(status(&server, &seek), "open");

    let mut events = ada.follow("/v1/me/events");
    let spare = fish.challenge(blitz(7));
    fish.challenge(blitz(3));
    ada.challenge(blitz(3)).has(json!({"status": "accepted"}));
    assert_eq!(status(&server, &spare), "open");
    let ended = std::iter::repeat_with(|| events.event())
        .find(|event| event["challenge"]["status"] == "cancelled");
    ended
        .unwrap()
        .has(json!({"challenge": {"id": seek["id"], "reason": "Another game started."}}));
    bob.challenge(blitz(3));
    fish.challenge(blitz(3));
    assert_eq!(in_play(&server, "Fish"), 2);
}

fn seeking_twice_starts_one_game(a: &Api, b: &Api) {
    let seeking =
        |it: &Api, terms: &Value| it.request("POST", "/v1/challenges").json(terms.clone());
    for round in 1..=4 {
        let names = ["Ada", "Bob", "Eve"].map(|name| format!("{name}{round}"));
        let (ada, bob, eve) = (
            a.account(&names[0]),
            a.account(&names[1]),
            b.account(&names[2]),
        );
        let ada_on_b = b.signed(ada.token());
        let [one, other] = [round, round + 10].map(blitz);

        // Two people come for her two seeks at once.
        ada.challenge(one.clone());
        ada.challenge(other.clone());
        let replies = race([seeking(&bob, &one), seeking(&eve, &other)]);
        assert_eq!(in_play(a, &names[0]), 1);
        for (reply, by) in replies.iter().zip([&bob, &eve]) {
            let answer = reply.with_status(201);
            match answer["status"].text() {
                "accepted" => by
                    .post(
                        &format!("/v1/games/{}/abort", answer["id"].text()),
                        json!({}),
                    )
                    .ok(),
                _ => by.settling(&answer, "cancel").send().ok(),
            };
        }

        // She asks twice at once, while two people wait who cannot be paired with each other.
        for waiting in [&bob, &eve] {
            waiting.challenge(with(one.clone(), "side", "white".into()));
        }
        let replies = race([seeking(&ada, &one), seeking(&ada_on_b, &one)]);
        let paired = replies[0].with_status(201);
        replies[1]
            .with_status(201)
            .has(json!({"id": paired["id"], "status": "accepted"}));
        seeking(&ada, &other)
            .send()
            .refused_for("limit_reached", paired["id"].text());
        assert_eq!(in_play(a, &names[0]), 1);

        // Her seek is taken at the moment when a game starts without the lobby. Either may be first.
        ada.post(
            &format!("/v1/games/{}/abort", paired["id"].text()),
            json!({}),
        )
        .ok();
        let seek = ada.challenge(blitz(round + 20));
        let direct = with(blitz(1), "seats", json!({"white": {"account": names[0]}}));
        let replies = race([
            ada_on_b.request("POST", "/v1/games").json(direct),
            bob.settling(&seek, "accept"),
        ]);
        replies[0].with_status(201);
        let games = match status(a, &seek).text() {
            "accepted" => {
                replies[1].ok();
                2
            }
            _ => {
                replies[1].refused("challenge_closed");
                1
            }
        };
        assert_eq!(in_play(a, &names[0]), games);
    }
}

#[test]
fn quick_pairing_twice_starts_one_game() {
    let server = Server::start();
    seeking_twice_starts_one_game(&server, &server);
}

#[test]
#[ignore = "needs PLYBOARD_TEST_POSTGRES"]
fn quick_pairing_twice_starts_one_game_across_servers() {
    let [a, b] = pair();
    seeking_twice_starts_one_game(&a, &b);
}
