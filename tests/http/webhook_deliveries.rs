//! What a webhook is sent, and what happens when its receiver fails. The signatures are checked in tests/faults.

use crate::cluster::pair;
use crate::harness::*;
use crate::operations::ADMIN_KEY;
use crate::polling::white_in_new_game;
use crate::tournaments::keyed;
use crate::webhooks::Hook;

/// The webhook is made on `b`, and the game is played on `a`.
fn the_events_of_the_stream_are_delivered(a: &Api, b: &Api) {
    let (ada, bob) = (a.account("Ada"), b.account("Bob"));
    let [all, turns] = [200, 204].map(Receiver::answering);
    let hook = Hook::new(&bob, &all, "");
    Hook::new(&bob, &turns, "your_turn");
    let mut stream = bob.follow("/v1/me/events");
    let mut both_get = |types: &str| {
        let (delivery, streamed) = (all.gets(types), stream.tells(types));
        assert_eq!(delivery.event(), streamed.without(&["id"]));
        delivery
    };
    let game = ada.rated_against(&a.signed(bob.token()));
    both_get("challenge challenge game_started");
    game.play("a1");
    let turn = both_get("your_turn");
    game.play("b1 a2");
    both_get("your_turn");
    game.act("o", "draw/offer").ok();
    game.play("b2 a3");
    let last = both_get("game_finished");

    assert_ne!(turns.gets("your_turn").id(), turn.id());
    turns.gets("your_turn");
    assert_eq!(last.headers["content-type"], "application/json");
    hook.once(|state| state["last_delivery"]["id"] == last.id())
        .has(json!({"failures": 0, "last_delivery": {"type": "game_finished", "status": 200, "error": null}}));
    assert!(all.so_far().is_empty() && turns.so_far().is_empty());
}

#[test]
fn a_webhook_gets_the_events_of_the_stream_that_it_asked_for() {
    let server = Server::start();
    the_events_of_the_stream_are_delivered(&server, &server);
}

#[test]
#[ignore = "needs PLYBOARD_TEST_POSTGRES"]
fn a_webhook_gets_what_happens_on_another_server_once() {
    let [a, b] = pair();
    the_events_of_the_stream_are_delivered(&a, &b);
}

#[test]
#[ignore = "needs PLYBOARD_TEST_POSTGRES"]
fn another_server_takes_over_the_webhooks_of_one_that_dies() {
    let ([a, mut b], receiver) = (pair(), Receiver::answering(Receiver::NOTHING));
    let bob = b.account("Bob");
    Hook::new(&bob, &receiver, "");
    let game = white_in_new_game(&a.signed(bob.token()));
    let unanswered = receiver.gets("game_started");
    b.kill();
    receiver.answer(200);
    game.play("e4 e5");
    assert_eq!(receiver.next().id(), unanswered.id());
    receiver.gets("your_turn your_turn");
}

#[test]
fn a_failed_event_is_sent_again_with_its_id_and_those_behind_it_follow_in_order() {
    let (mut server, receiver) = (Server::start(), Receiver::answering(500));
    let ada = server.account("Ada");
    let hook = Hook::new(&ada, &receiver, "");
    let game = white_in_new_game(&ada);
    let (first, second) = (receiver.next(), receiver.next());
    assert_eq!((first.id(), &first.body), (second.id(), &second.body));
    let state = hook.once(|state| state["failures"].number() >= 2);
    state.has(json!({"enabled": true, "last_delivery": {"status": 500, "error": "The receiver answered 500."}}));
    assert!(state["next_attempt_at"].instant() >= state["last_delivery"]["at"].instant() + 2000);

    game.play("f3 e5 g4 Qh4");
    server.kill();
    receiver.so_far();
    receiver.answer(200);
    server.restart();
    assert_eq!(receiver.next().id(), first.id());
    for ply in [0, 2] {
        let turn = receiver.gets("your_turn").event();
        turn.has(json!({"game": {"ply": ply, "status": "active"}}));
    }
    receiver.gets("game_finished");
    hook.once(|state| state["failures"] == 0 && state["next_attempt_at"].is_null());
}

#[test]
fn a_receiver_that_keeps_failing_is_switched_off_and_can_be_put_right() {
    let (mut server, broken) = (Server::start(), Receiver::answering(503));
    let ada = server.account("Ada");
    let hook = Hook::new(&ada, &broken, "");
    server.terminate();
    server.database.execute("UPDATE webhooks SET failures = 35");
    server.restart();
    let game = white_in_new_game(&ada);
    let failed = broken.next();
    hook.once(|state| state["enabled"] == false).has(json!({
        "disabled_reason": "36 attempts in a row failed. The receiver answered 503.", "next_attempt_at": null,
    }));

    game.play("e4 e5");
    let mended = Receiver::answering(200);
    let moved = hook.change(json!({"url": mended.url})).ok();
    moved.has(json!({"enabled": false, "url": mended.url}));
    let enabled = hook.change(json!({"enabled": true})).ok();
    enabled.has(json!({"enabled": true, "disabled_reason": null, "failures": 0}));
    assert_eq!(mended.next().id(), failed.id());
    mended.gets("your_turn your_turn");
    assert!(broken.so_far().is_empty());

    mended.answer(410);
    game.play("Nf3 Nc6");
    let off = hook.once(|state| state["enabled"] == false);
    assert!(off["disabled_reason"].text().contains("410"));
}

#[test]
fn the_log_is_kept_for_a_webhook_that_is_on_and_one_that_was_off_for_longer_starts_afresh() {
    let mut server = Server::start();
    let [late, off] = [500, 200].map(Receiver::answering);
    let ada = server.account("Ada");
    let sleeper = Hook::new(&ada, &off, "game_started");
    sleeper.change(json!({"enabled": false})).ok();
    white_in_new_game(&ada);
    Hook::new(&ada, &late, "game_started");
    let game = white_in_new_game(&ada);
    late.next();
    game.act("black", "resign").ok();
    server.terminate();
    let database = server.database.clone();
    database.execute("UPDATE change_log SET at = at - 604800001");
    server.restart();
    eventually("the old entries to go", || {
        (server.request("GET", "/v1/events?after_version=0").status() == 409).then_some(())
    });
    late.so_far();
    late.next().event().has(json!({"game": {"id": game.id()}}));

    sleeper.change(json!({"enabled": true})).ok();
    let next = white_in_new_game(&ada);
    off.next().event().has(json!({"game": {"id": next.id()}}));
}

#[test]
fn a_receiver_that_hangs_holds_up_no_move_and_no_other_receiver_and_is_given_up_on() {
    let server = Server::start();
    let [hanging, quick] = [Receiver::NOTHING, 200].map(Receiver::answering);
    let ada = server.account("Ada");
    let hook = Hook::new(&ada, &hanging, "");
    Hook::new(&ada, &quick, "");
    let game = white_in_new_game(&ada);
    let first = hanging.next();
    game.play("e4 e5");
    quick.gets("game_started your_turn your_turn");
    let state = hook.once(|state| state["failures"] != 0);
    state.has(json!({"last_delivery": {"status": null, "error": "The receiver did not answer within 10 s."}}));
    assert_eq!(hanging.next().id(), first.id());
}

#[test]
fn no_redirect_is_followed_and_no_proxy_is_used() {
    let [proxy, receiver] = [200, 307].map(Receiver::answering);
    let proxies = ["HTTP_PROXY", "http_proxy", "ALL_PROXY"].map(|name| (name, &*proxy.url));
    let no_exceptions = [("NO_PROXY", ""), ("no_proxy", "")];
    let server = Server::start_with(&[&proxies[..], &no_exceptions].concat());
    let ada = server.account("Ada");
    let hook = Hook::new(&ada, &receiver, "");
    white_in_new_game(&ada);
    assert_eq!([(); 2].map(|()| receiver.next().path), ["/hook"; 2]);
    let state = hook.once(|state| state["failures"] != 0);
    assert!(state["last_delivery"]["error"].text().contains("redirect"));
    assert!(proxy.so_far().is_empty());
}

#[test]
fn a_retry_does_not_send_the_name_of_someone_who_has_been_erased() {
    let (server, receiver) = (keyed(), Receiver::answering(500));
    let admin = server.signed(ADMIN_KEY);
    let [ada, bob] = ["Ada", "Bobbington"].map(|name| admin.account(name));
    let hook = Hook::new(&ada, &receiver, "your_turn game_finished");
    ada.rated_against(&bob).play("a1 b1");
    let failed = receiver.next();
    assert!(failed.body.contains("Bobbington"));
    let erasing = admin.request("DELETE", "/v1/accounts/Bobbington?erase=true");
    erasing.send().with_status(204);
    hook.once(|state| state["failures"] != 0);
    receiver.so_far();
    receiver.answer(200);
    let mut ids = Vec::new();
    loop {
        let delivery = receiver.next();
        assert!(!delivery.body.contains("Bobbington"), "{delivery:?}");
        if delivery.event()["type"] == "game_finished" {
            break;
        }
        ids.push(delivery.id().to_owned());
    }
    ids.dedup();
    assert_eq!((ids.len(), ids[0].as_str()), (2, failed.id()));
}
