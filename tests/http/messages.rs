//! Messages between a game's two seats.

use crate::cluster::pair;
use crate::harness::*;
use crate::operations::ADMIN_KEY;

pub const OFF: (&str, &str) = ("PLYBOARD_MESSAGES", "false");
const ADMIN: (&str, &str) = ("PLYBOARD_ADMIN_KEY", ADMIN_KEY);

pub fn saying(game: &Game, side: &str, text: &str) -> Request {
    game.acting(side, "messages").json(json!({"text": text}))
}

#[track_caller]
pub fn say(game: &Game, side: &str, text: &str) -> Value {
    saying(game, side, text).send().with_status(201)
}

pub fn reading(game: &Game, side: &str) -> Request {
    game.request("GET", "/messages").bearer(game.token(side))
}

#[track_caller]
pub fn texts(game: &Game, side: &str) -> Value {
    reading(game, side).send().ok()["messages"].each("text")
}

/// `method` is PUT to mute, and DELETE to undo that.
#[track_caller]
pub fn mute(game: &Game, side: &str, method: &str) {
    let request = game.request(method, "/mute").bearer(game.token(side));
    request.send().with_status(204);
}

fn removing(game: &Game, number: u32, token: &str) -> Request {
    let request = game.request("DELETE", &format!("/messages/{number}"));
    request.bearer(token)
}

fn waiting(game: &Game, side: &str, after: u32) -> Request {
    reading(game, side).query(&format!("after={after}&wait_ms=60000"))
}

/// Sends a wait, and returns once the server holds it.
fn held(server: &Api, wait: Request) -> std::thread::JoinHandle<Reply> {
    let is_watched = || !server.get("/metrics").body.contains("watchers 0\n");
    eventually("no other wait", || (!is_watched()).then_some(()));
    let answer = wait.in_background();
    eventually("the wait", || is_watched().then_some(()));
    answer
}

fn is_stored(server: &Server, text: &str) -> bool {
    server.database.dump().iter().any(|row| row.contains(text))
}

#[test]
fn both_seats_read_the_same_numbered_messages_and_no_move_goes_stale() {
    let mut server = Server::start();
    let game = server.chess();
    let before = game.state();
    let first = say(&game, "white", "Good luck");
    first.has(json!({"number": 1, "side": "white", "text": "Good luck"}));
    assert!(first["at"].instant() >= before["created_at"].instant());
    let second = say(&game, "black", "You too");
    assert_eq!(game.state(), before);
    let moving = game.moving("white", "e4").query("expected_version=0");
    moving.send().ok();
    game.act("black", "resign").ok();
    let third = say(&game, "black", "Well played");
    server.restart();
    for side in ["white", "black"] {
        let expected = json!({"messages": [first, second, third], "removed": [], "muted": false});
        assert_eq!(reading(&game, side).send().ok(), expected);
    }
    let later = reading(&game, "white").query("after=2").send().ok();
    later.has(json!({"messages": [third]}));
    let refused = reading(&game, "white").query("after=-1").send();
    refused.refused_for("invalid_request", "after");
}

#[test]
fn text_is_kept_as_it_was_typed_within_the_limits() {
    let server = Server::start();
    let game = server.chess();
    let longest = "♞".repeat(400);
    for (typed, kept) in [
        ("\u{feff} <b>½–½</b> \r\n", "<b>½–½</b>"),
        ("one\r\ntwo\rthree\tfour", "one\ntwo\nthree\tfour"),
        ("שלום \u{202e}'; --", "שלום \u{202e}'; --"),
        (&longest, &longest),
    ] {
        assert_eq!(say(&game, "white", typed)["text"], kept);
    }
    for (typed, cause) in [
        (" \n\u{200b}", "not 0"),
        (&"x".repeat(401), "not 401"),
        ("a\0b", "control"),
        ("\u{1b}[2J", "control"),
        ("\u{9b}2J", "control"),
    ] {
        let reply = saying(&game, "white", typed).send();
        reply.refused_for("invalid_request", cause);
    }
    assert_eq!(texts(&game, "black").items().len(), 4);
}

#[test]
fn nobody_is_written_to_before_taking_a_seat_and_a_rematch_starts_afresh() {
    let server = Server::start();
    let open = server.create(json!({"kind": "chess", "seats": {"black": {"open": true}}}));
    open.refuses(saying(&open, "white", "Anyone?"), "game_not_started");
    let (ada, bob) = (server.account("Ada"), server.account("Bob"));
    let game = ada.rated_against(&bob);
    say(&game, "x", "Hello");
    game.is_lost_by("x");
    let id = game.act("x", "rematch").ok()["id"].take();
    let tokens = json!({"o": ada.token(), "x": bob.token()});
    let next = Game::new(&server, json!({"id": id, "tokens": tokens}));
    next.refuses(saying(&next, "o", "Come on"), "game_not_started");
    game.act("o", "rematch").ok();
    assert_eq!(texts(&next, "x"), json!([]));
}

#[test]
fn a_repeat_with_the_same_key_sends_nothing_even_after_a_removal() {
    let server = Server::start();
    let game = server.chess();
    let request = saying(&game, "white", "Once").key("k");
    let replies = race([(); 4].map(|()| request.clone()));
    let first = replies[0].with_status(201);
    assert!(replies.iter().all(|reply| reply.with_status(201) == first));
    let other = saying(&game, "white", "Twice").key("k").send();
    other.refused("idempotency_key_reused");
    let same_key = saying(&game, "black", "Once").key("k").send();
    same_key.with_status(201).has(json!({"number": 2}));
    let removal = removing(&game, 1, game.token("white"));
    removal.send().with_status(204);
    assert_eq!(request.send().with_status(201), first);
    assert_eq!(texts(&game, "black"), json!(["Once"]));
}

#[test]
fn a_wait_ends_at_a_message_a_removal_or_its_time() {
    let server = Server::start();
    let game = server.chess();
    let brief = reading(&game, "black").query("wait_ms=20").send().ok();
    brief.has(json!({"messages": []}));
    let wait = held(&server, waiting(&game, "black", 0));
    game.play("e4");
    say(&game, "white", "Your turn");
    let answer = wait.join().unwrap().ok();
    answer.has(json!({"messages": [{"text": "Your turn"}]}));
    let wait = held(&server, waiting(&game, "black", 1));
    let removal = removing(&game, 1, game.token("white"));
    removal.send().with_status(204);
    let answer = wait.join().unwrap().ok();
    answer.has(json!({"messages": [], "removed": [1]}));
}

#[test]
fn a_wait_in_a_game_that_is_deleted_is_not_answered_with_an_empty_list() {
    let server = Server::start_with(&[ADMIN]);
    let game = server.chess();
    let wait = held(&server, reading(&game, "black").query("wait_ms=3000"));
    let deletion = game.request("DELETE", "").bearer(ADMIN_KEY);
    deletion.send().with_status(204);
    wait.join().unwrap().refused("not_found");
}

#[test]
fn only_the_recipient_gets_an_event_and_nothing_public_or_logged_has_the_text() {
    let server = Server::start_with(&[ADMIN, ("PLYBOARD_LOG", "debug")]);
    let (ada, bob) = (server.account("Ada"), server.account("Bob"));
    let game = ada.rated_against(&bob);
    say(&game, "x", "psst");
    game.is_lost_by("x");
    let told = |caller: &Api, path: &str| {
        let events = caller.follow(&format!("{path}?after_version=-1"));
        Vec::from_iter(events.take_while(|event| event["type"] != "game_finished"))
    };
    told(&bob, "/v1/me/events").last().unwrap().has(
        json!({"type": "message", "game": {"id": game.id()}, "message": {"number": 1, "side": "x", "text": "psst"}}),
    );
    let admin = server.signed(ADMIN_KEY);
    let mut elsewhere = [told(&ada, "/v1/me/events"), told(&admin, "/v1/events")].concat();
    elsewhere.extend(game.watch_after(-1));
    let mut seen = json!(elsewhere).to_string() + &server.log();
    for rest in ["", "/moves", "/related"] {
        seen += &game.get(rest).document();
    }
    for path in ["/v1/export", "/v1/games", "/v1/admin/log"] {
        seen += &admin.get(path).document();
    }
    assert!(!seen.contains("psst"), "{seen}");
    let rows = server.database.dump();
    assert_eq!(rows.iter().filter(|row| row.contains("psst")).count(), 1);
    let by_admin = game.via(&admin).get("/messages").ok();
    by_admin.has(json!({"messages": [{"text": "psst"}]}));
}

#[test]
fn a_muted_game_shows_and_tells_nothing_of_the_other_side_until_that_is_undone() {
    let server = Server::start();
    let (ada, bob) = (server.account("Ada"), server.account("Bob"));
    let game = ada.rated_against(&bob);
    say(&game, "x", "one");
    for _ in 0..2 {
        mute(&game, "o", "PUT");
    }
    let mut events = bob.follow("/v1/me/events");
    say(&game, "x", "two");
    say(&game, "o", "three");
    let muted = reading(&game, "o").send().ok();
    muted.has(json!({"messages": [{"text": "three"}], "muted": true}));
    reading(&game, "x").send().ok().has(json!({"muted": false}));
    mute(&game, "o", "DELETE");
    say(&game, "x", "four");
    events
        .tells("message")
        .has(json!({"message": {"text": "four"}}));
    assert_eq!(texts(&game, "o"), json!(["one", "two", "three", "four"]));
}

#[test]
fn each_seat_has_a_limit_for_a_minute_and_for_the_game_which_removing_does_not_lift() {
    let server = Server::start();
    let game = server.chess();
    for _ in 0..29 {
        say(&game, "white", "spam");
    }
    let last = saying(&game, "white", "spam").key("last");
    last.send().with_status(201);
    let removal = removing(&game, 1, game.token("white"));
    removal.send().with_status(204);
    let more = saying(&game, "white", "more");
    more.send()
        .refused_for("rate_limited", "30 messages a minute");
    last.send().with_status(201).has(json!({"number": 30}));
    say(&game, "black", "Stop that");
    game.play("e4");

    server
        .database
        .execute("UPDATE messages SET at = at - 60000");
    server.database.execute(
        "WITH RECURSIVE later (number) AS (SELECT 32 UNION ALL SELECT number + 1 FROM later WHERE number < 500) \
         INSERT INTO messages (game_key, number, side, text, at) SELECT game_key, number, 1, 'old', 0 FROM later, games",
    );
    more.send().with_status(201).has(json!({"number": 501}));
    more.send().refused_for("limit_reached", "500");
    say(&game, "black", "Quiet at last");
}

#[test]
fn its_sender_or_an_admin_removes_a_message_and_only_the_admin_is_on_record() {
    let server = Server::start_with(&[ADMIN]);
    let teacher = server.signed(ADMIN_KEY).admin("teacher");
    let (ada, bob) = (server.account("Ada"), server.account("Bob"));
    let game = ada.rated_against(&bob);
    for text in ["oops!", "rude!", "fine!"] {
        say(&game, "x", text);
    }
    let by_other = removing(&game, 1, bob.token()).send();
    by_other.refused_for("forbidden", "sender");
    removing(&game, 4, ada.token()).send().refused("not_found");
    for (number, by) in [(1, &ada), (1, &ada), (2, &teacher), (2, &teacher)] {
        removing(&game, number, by.token()).send().with_status(204);
    }
    let left = reading(&game, "o").send().ok();
    left.has(json!({"messages": [{"number": 3}], "removed": [1, 2]}));
    assert!(!is_stored(&server, "oops!") && !is_stored(&server, "rude!"));
    let mut replayed = bob.follow("/v1/me/events?after_version=-1");
    let first = replayed.find(|event| event["type"] == "message").unwrap();
    first.has(json!({"message": {"number": 3}}));
    teacher.get("/v1/admin/log").ok()["entries"].has(json!([
        {"action": "game_message_removed", "by": "teacher", "game": game.id()},
        {"action": "admin_granted"},
        {"action": "account_opened"},
    ]));
}

#[test]
fn messages_follow_a_new_name_and_go_with_an_erased_account_or_a_deleted_game() {
    let server = Server::start_with(&[ADMIN]);
    let admin = server.signed(ADMIN_KEY);
    let game = (server.account("Zelda")).rated_against(&server.account("Bob"));
    say(&game, "x", "my secret");
    let reply = saying(&game, "o", "his reply").key("reply");
    reply.clone().send().with_status(201);
    mute(&game, "x", "PUT");
    admin
        .changing("Zelda", json!({"name": "Wendy"}))
        .send()
        .ok();
    assert_eq!(texts(&game, "x"), json!(["my secret"]));
    let erasure = admin.request("DELETE", "/v1/accounts/Wendy?erase=true");
    assert!(erasure.send().status < 300);
    let newcomer = eventually("the name to be free", || {
        let opened = server.post("/v1/accounts", json!({"name": "Wendy"}));
        (opened.status == 201).then(|| opened.with_status(201))
    });
    assert!(!is_stored(&server, "my secret") && !is_stored(&server, "Zelda"));
    assert_eq!(texts(&game, "o"), json!(["his reply"]));
    let namesake = reading(&game, "x").bearer(newcomer["token"].text());
    namesake.send().refused("forbidden");
    let to_nobody = saying(&game, "o", "gone?").send();
    to_nobody.refused_for("invalid_options", "account is gone");
    reply.send().with_status(201).has(json!({"number": 2}));

    game.via(&admin)
        .request("DELETE", "")
        .send()
        .with_status(204);
    reading(&game, "o").send().refused("not_found");
    let is_left = |row: &String| row.starts_with("messages ") || row.starts_with("mutes ");
    assert!(!server.database.dump().iter().any(is_left));
}

#[test]
fn turned_off_there_are_no_messages_events_or_reasons_and_an_admin_can_still_clear_up() {
    let mut earlier = Server::start();
    let features = |server: &Server| server.get("/v1/kinds").ok()["features"].take();
    assert_eq!(features(&earlier), json!({"messages": true}));
    let (ada, bob) = (earlier.account("Ada"), earlier.account("Bob"));
    let (game, to_bob) = (
        ada.rated_against(&bob),
        json!({"kind": "chess", "to": "Bob"}),
    );
    say(&game, "x", "psst");
    let old = ada.challenge(to_bob.clone());
    let with_reason = |request: Request| request.json(json!({"reason": "psst"})).send();
    with_reason(bob.settling(&old, "decline")).ok();
    earlier.kill();

    let server = Server::start_on(earlier.database.clone(), &[OFF, ADMIN]);
    let [ada, bob] = [ada, bob].map(|account| server.signed(account.token()));
    let game = game.via(&server);
    assert_eq!(features(&server), json!({"messages": false}));
    let muting = game.request("PUT", "/mute").bearer(ada.token());
    let new = ada.challenge(to_bob);
    for reply in [
        saying(&game, "x", "Hi").send(),
        reading(&game, "x").send(),
        muting.send(),
        with_reason(bob.settling(&new, "decline")),
        with_reason(ada.settling(&new, "cancel")),
    ] {
        reply.refused_for("forbidden", "turned off");
    }
    bob.settling(&new, "decline").send().ok();
    let shown = ada.get(&format!("/v1/challenges/{}", old["id"].text()));
    shown
        .ok()
        .has(json!({"status": "declined", "reason": null}));
    let replayed = bob.follow("/v1/me/events?after_version=-1");
    for event in replayed.take_while(|event| event["challenge"]["id"] != new["id"]) {
        assert!(!event.to_string().contains("psst"), "{event}");
    }
    let by_admin = reading(&game, "x").bearer(ADMIN_KEY).send().ok();
    by_admin.has(json!({"messages": [{"text": "psst"}]}));
    removing(&game, 1, ADMIN_KEY).send().with_status(204);
}

#[test]
fn only_its_two_accounts_and_admins_read_the_reason_of_a_challenge() {
    let server = Server::start_with(&[ADMIN]);
    let [ada, bob, cy] = ["Ada", "Bob", "Cy"].map(|name| server.account(name));
    let (guest, admin) = (Api::clone(&server), server.signed(ADMIN_KEY));
    let to_bob = json!({"kind": "chess", "to": "Bob"});
    let unlisted_seek = json!({"kind": "chess", "unlisted": true});
    for (terms, by, verb, for_bob) in [
        (&to_bob, &bob, "decline", json!("psst")),
        (&to_bob, &ada, "cancel", json!("psst")),
        (&unlisted_seek, &ada, "cancel", Value::Null),
    ] {
        let challenge = ada.challenge(terms.clone());
        let settling = by.settling(&challenge, verb);
        settling.json(json!({"reason": "psst"})).send().ok();
        let path = format!("/v1/challenges/{}", challenge["id"].text());
        let reason = |reader: &Api| reader.get(&path).ok()["reason"].take();
        assert_eq!(
            Value::from_iter([&ada, &admin, &bob, &cy, &guest].map(reason)),
            json!(["psst", "psst", for_bob, null, null])
        );
    }
}

#[test]
fn the_reason_of_a_challenge_to_anyone_is_not_made_public() {
    let server = Server::start();
    let (ada, mut public) = (server.account("Ada"), server.follow("/v1/events"));
    let seek = ada.challenge(json!({"kind": "chess"}));
    let cancel = ada
        .settling(&seek, "cancel")
        .json(json!({"reason": "psst"}));
    cancel.send().ok();
    let cancelled = json!({"status": "cancelled", "reason": null});
    public.tells("challenge challenge")["challenge"].has(cancelled.clone());
    let path = format!("/v1/challenges/{}", seek["id"].text());
    server.get(&path).ok().has(cancelled.clone());
    ada.get(&path).ok().has(cancelled);
}

#[test]
#[ignore = "needs PLYBOARD_TEST_POSTGRES"]
fn two_servers_share_the_numbers_the_limit_and_the_waits() {
    let [a, b] = pair();
    let here = a.chess();
    let there = here.via(&b);
    let wait = held(&b, waiting(&there, "black", 0));
    say(&here, "white", "Hello");
    let answer = wait.join().unwrap().ok();
    answer.has(json!({"messages": [{"text": "Hello"}]}));
    let games = [&here, &there].into_iter().cycle();
    let replies = race(games.take(36).map(|game| saying(game, "white", "Hi")));
    let limited = replies.iter().filter(|reply| reply.status == 429);
    assert_eq!(limited.count(), 7, "{replies:?}");
    let numbers = reading(&there, "black").send().ok()["messages"].each("number");
    assert_eq!(numbers, Value::from_iter(1..=30));
}
