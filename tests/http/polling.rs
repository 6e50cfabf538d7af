//! `GET /v1/me/news`.

use crate::cluster::pair;
use crate::harness::*;
use crate::operations::ADMIN_KEY;
use crate::tournaments::keyed;

/// A client that passes each cursor on.
struct Poller {
    api: Api,
    cursor: String,
}

impl Poller {
    fn new(api: &Api) -> Poller {
        Poller {
            api: api.clone(),
            cursor: String::new(),
        }
    }

    fn request(&self) -> Request {
        let path = format!("/v1/me/news?cursor={}", self.cursor);
        self.api.request("GET", &path)
    }

    #[track_caller]
    fn take(&mut self, reply: &Reply) -> Vec<Value> {
        let page = reply.ok();
        self.cursor = page["next_cursor"].text().into();
        page["events"].items().into()
    }

    /// The types of the next events, with spaces between, must be these. Gives the last.
    #[track_caller]
    fn tells(&mut self, types: &str) -> Value {
        let mut events = Vec::new();
        while events.len() < types.split(' ').count() {
            let more = self.take(&self.request().query("wait_ms=40000").send());
            assert!(!more.is_empty(), "only {events:?} came");
            events.extend(more);
        }
        let told = Vec::from_iter(events.iter().map(|event| event["type"].text()));
        assert_eq!(told.join(" "), types);
        events.pop().unwrap()
    }

    #[track_caller]
    fn tells_nothing(&mut self) {
        assert_eq!(self.take(&self.request().send()), [Value::Null; 0]);
    }
}

/// A game of chess in which the account has White.
pub fn white_in_new_game(account: &Api) -> Game {
    let name = account.get("/v1/me").ok()["name"].take();
    let game = account.create(json!({"kind": "chess", "seats": {"white": {"account": name}}}));
    let tokens = json!({"white": account.token(), "black": game.token("black")});
    Game::new(account, json!({"id": game.id(), "tokens": tokens}))
}

/// Ada acts on `a`, and Bob polls on `b`.
fn each_event_and_turn_is_reported_once(a: &Api, b: &Api) {
    let (ada, mut bob) = (a.account("Ada"), Poller::new(&b.account("Bob")));
    bob.tells_nothing();
    a.chess();
    let game = ada.rated_against(&a.signed(bob.api.token()));
    bob.tells("challenge challenge game_started");
    bob.tells_nothing();

    let waiting = bob.request().query("wait_ms=40000").in_background();
    game.play("a1");
    let turn = bob.take(&waiting.join().unwrap());
    json!(turn).has(json!([{"type": "your_turn", "game": {"id": game.id(), "ply": 1}}]));
    bob.tells_nothing();

    // The game waits on Bob before and after, but for another move.
    game.play("b1 a2");
    bob.tells("your_turn").has(json!({"game": {"ply": 3}}));
    game.act("o", "draw/offer").ok();
    bob.tells_nothing();

    game.play("b2 a3");
    bob.tells("game_finished")
        .has(json!({"game": {"status": "finished"}}));
    game.act("x", "rematch").ok();
    game.act("o", "rematch").ok();
    bob.tells("rematch_offered game_started your_turn");
    bob.tells_nothing();
}

#[test]
fn a_client_that_passes_each_cursor_on_hears_of_everything_once() {
    let server = Server::start();
    each_event_and_turn_is_reported_once(&server, &server);
}

#[test]
#[ignore = "needs PLYBOARD_TEST_POSTGRES"]
fn a_poll_hears_of_what_happens_on_another_server() {
    let [a, b] = pair();
    each_event_and_turn_is_reported_once(&a, &b);
}

#[test]
fn a_poll_without_a_cursor_begins_as_a_stream_does_and_a_cursor_outlasts_a_restart() {
    let mut server = Server::start();
    let [ada, bob] = ["Ada", "Bob"].map(|name| server.account(name));
    ada.challenge(json!({"kind": "chess", "to": "Bob"}));
    white_in_new_game(&bob).play("e4");
    let game = white_in_new_game(&bob);
    let streamed = bob.follow("/v1/me/events").take(2);
    let streamed = Vec::from_iter(streamed.map(|event| event.without(&["id"])));
    let mut poller = Poller::new(&bob);
    assert_eq!(poller.take(&bob.get("/v1/me/news")), streamed);

    server.restart();
    poller.tells_nothing();
    game.play("e4 e5");
    // A client whose answer was lost asks again.
    assert_eq!(poller.request().send().ok(), poller.request().send().ok());
    poller.tells("your_turn").has(json!({"game": {"ply": 2}}));
}

#[test]
fn an_offer_of_ones_own_does_not_hide_the_turn_before_it() {
    let server = Server::start();
    let mut bob = Poller::new(&server.account("Bob"));
    let game = white_in_new_game(&bob.api);
    bob.tells("your_turn");
    game.play("e4 e5");
    game.act("white", "draw/offer").ok();
    bob.tells("your_turn").has(json!({"game": {"ply": 2}}));
}

#[test]
fn a_message_is_reported_only_to_a_token_that_may_play() {
    let server = Server::start();
    let bob = server.account("Bob");
    let game = white_in_new_game(&bob);
    let [mut player, mut reader] = [&bob, &bob.scoped(&["read"])].map(Poller::new);
    for poller in [&mut player, &mut reader] {
        poller.tells("your_turn");
    }
    let writing = game.acting("black", "messages");
    writing.json(json!({"text": "Hi"})).send().with_status(201);
    player
        .tells("message")
        .has(json!({"message": {"text": "Hi"}}));
    reader.tells_nothing();
}

#[test]
fn a_long_backlog_comes_in_pages() {
    let server = Server::start();
    let mut bob = Poller::new(&server.account("Bob"));
    bob.tells_nothing();
    for _ in 0..105 {
        white_in_new_game(&bob.api);
    }
    assert_eq!(bob.request().send().ok()["events"].items().len(), 100);
    bob.tells(
        &[["game_started"; 105], ["your_turn"; 105]]
            .concat()
            .join(" "),
    );
    bob.tells_nothing();
}

#[test]
fn a_cursor_that_is_damaged_foreign_or_older_than_the_log_is_refused() {
    let mut server = Server::start();
    let [mut ada, mut bob] = ["Ada", "Bob"].map(|name| Poller::new(&server.account(name)));
    ada.tells_nothing();
    bob.tells_nothing();
    for wrong in ["soon", "-", "0", &ada.cursor, &bob.cursor[..5]] {
        let reply = bob.api.get(&format!("/v1/me/news?cursor={wrong}"));
        reply.refused_for("invalid_request", "next_cursor");
    }
    white_in_new_game(&bob.api);
    // Once the stream has told of the game, Ada's cursor can move past it.
    let mut stream = bob.api.follow("/v1/me/events?after_version=0");
    stream.tells("game_started");
    ada.tells_nothing();
    server.terminate();
    let database = &server.database;
    database.execute("UPDATE change_log SET at = at - 604800001");
    server.restart();
    eventually("the old entries to go", || {
        (bob.request().status() == 409).then_some(())
    });
    let reply = bob.request().send();
    reply.refused_for("resume_too_old", "without a cursor");
    ada.tells_nothing();
    Poller::new(&bob.api).tells("your_turn");
}

#[test]
fn a_cursor_outlasts_a_renaming_and_a_wait_ends_with_its_token() {
    let server = keyed();
    let admin = server.signed(ADMIN_KEY);
    let mut bob = Poller::new(&admin.account("Bob"));
    bob.tells_nothing();
    white_in_new_game(&bob.api);
    admin.changing("Bob", json!({"name": "Rob"})).send().ok();
    bob.tells("game_started your_turn");

    let waiting = bob.request().query("wait_ms=60000").in_background();
    let closing = admin.request("DELETE", "/v1/accounts/Rob");
    closing.send().with_status(204);
    waiting.join().unwrap().refused("unauthorized");
}
