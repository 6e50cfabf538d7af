//! Making, seeing, changing and removing webhooks. Every URL here is that of a receiver which the test starts.

use crate::harness::*;
use crate::operations::ADMIN_KEY;
use crate::polling::white_in_new_game;
use crate::tournaments::keyed;

pub struct Hook {
    owner: Api,
    pub path: String,
    pub made: Value,
}

impl Hook {
    /// `types` has spaces between them. With none, the webhook gets every type.
    #[track_caller]
    pub fn new(owner: &Api, receiver: &Receiver, types: &str) -> Hook {
        let types = (!types.is_empty()).then(|| Vec::from_iter(types.split(' ')));
        let reply = owner.post("/v1/webhooks", json!({"url": receiver.url, "types": types}));
        Hook {
            owner: owner.clone(),
            made: reply.with_status(201),
            path: reply.header("Location").into(),
        }
    }

    pub fn change(&self, body: Value) -> Reply {
        self.owner.request("PATCH", &self.path).json(body).send()
    }

    /// Waits until its state passes `test`.
    #[track_caller]
    pub fn once(&self, test: impl Fn(&Value) -> bool) -> Value {
        eventually("the webhook's state", || {
            Some(self.owner.get(&self.path).ok()).filter(&test)
        })
    }
}

#[track_caller]
fn listed(by: &Api, query: &str) -> Value {
    by.get(&format!("/v1/webhooks{query}")).ok()["webhooks"].each("id")
}

#[test]
fn a_client_reaches_its_own_webhooks_and_the_account_or_an_admin_reaches_more() {
    let (server, receiver) = (keyed(), Receiver::answering(200));
    let admin = server.signed(ADMIN_KEY);
    let [ada, bob] = ["Ada", "Bob"].map(|name| admin.account(name));
    let [bridge, other] = [(); 2].map(|()| ada.scoped(&["webhooks"]));
    let [first, second, bobs] = [&bridge, &other, &bob].map(|by| Hook::new(by, &receiver, ""));
    let [first_id, second_id, bobs_id] = [&first, &second, &bobs].map(|hook| &hook.made["id"]);
    assert_eq!(listed(&bridge, ""), json!([first_id]));
    assert_eq!(listed(&ada, ""), json!([first_id, second_id]));
    assert_eq!(
        listed(&admin, "?all=true&limit=2&cursor=2"),
        json!([bobs_id])
    );
    assert_eq!(ada.get(&first.path).ok(), first.made.without(&["secret"]));
    ada.get("/v1/webhooks?all=true").refused("forbidden");

    for stranger in [&other, &bob] {
        for method in ["GET", "PATCH", "DELETE"] {
            let request = stranger.request(method, &first.path);
            request.send().refused("not_found");
        }
    }
    let player = ada.scoped(&["play"]);
    let making = player.post("/v1/webhooks", json!({"url": receiver.url}));
    for reply in [making, player.get("/v1/webhooks")] {
        reply.refused_for("missing_scope", "webhooks");
    }

    for (by, hook) in [(&bridge, &first), (&ada, &second), (&admin, &bobs)] {
        let removing = by.request("DELETE", &hook.path);
        removing.send().with_status(204);
        removing.send().refused("not_found");
    }
    assert_eq!(listed(&admin, "?all=true"), json!([]));
    let log = admin.get("/v1/admin/log?limit=2").ok();
    log["entries"].has(
        json!([{"action": "webhook_removed", "account": "Bob"}, {"action": "account_opened"}]),
    );
}

#[test]
fn messages_go_only_where_a_token_that_may_play_has_sent_them() {
    let (server, receiver) = (Server::start(), Receiver::answering(200));
    let ada = server.account("Ada");
    let game = white_in_new_game(&ada);
    let hook = Hook::new(&ada.scoped(&["webhooks", "play"]), &receiver, "message");
    let limited = ada.scoped(&["webhooks", "account"]);
    let own = Hook::new(&limited, &receiver, "");
    assert!(!own.made["types"].items().contains(&json!("message")));
    let redirecting = limited.request("PATCH", &hook.path);
    for reply in [
        limited.post(
            "/v1/webhooks",
            json!({"url": receiver.url, "types": ["message"]}),
        ),
        own.change(json!({"types": ["message"]})),
        redirecting.json(json!({"url": receiver.url})).send(),
    ] {
        reply.refused_for("missing_scope", "play");
    }
    let writing = game.acting("black", "messages");
    writing.json(json!({"text": "Hi"})).send().with_status(201);
    let event = receiver.gets("message").event();
    event.has(json!({"message": {"text": "Hi"}}));
}

#[test]
fn a_repeat_with_the_same_key_makes_nothing_and_an_account_has_ten_at_most() {
    let (server, receiver) = (Server::start(), Receiver::answering(200));
    let ada = server.account("Ada");
    let body = json!({"url": format!(" {}#top\n", receiver.url), "types": ["Your_Turn ", "challenge", "your_turn"]});
    let making = ada.request("POST", "/v1/webhooks").json(body);
    let made = making.clone().key("one").send().with_status(201);
    made.has(json!({"url": receiver.url, "types": ["challenge", "your_turn"], "enabled": true, "last_delivery": null}));
    assert_eq!(making.clone().key("one").send().with_status(201), made);

    let replies = race(vec![making; 12]);
    let (won, lost): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.status == 201);
    assert_eq!(won.len(), 9);
    for reply in lost {
        reply.refused_for("limit_reached", "10 webhooks");
    }
}

#[test]
fn a_wrong_url_or_type_is_refused_by_name() {
    let (server, receiver) = (Server::start(), Receiver::answering(200));
    let (ada, url) = (server.account("Ada"), &receiver.url);
    let hook = Hook::new(&ada, &receiver, "");
    for (body, cause) in [
        (json!({"url": ""}), "https://"),
        (json!({"url": url.replace("http", "ftp")}), "https://"),
        (json!({"url": url.replace("//", "//ada:pw@")}), "password"),
        (json!({"url": url.clone() + &"a".repeat(2000)}), "2000"),
        (json!({"url": url, "types": []}), "empty"),
        (json!({"url": url, "types": ["moved"]}), "your_turn"),
    ] {
        for reply in [ada.post("/v1/webhooks", body.clone()), hook.change(body)] {
            reply.refused_for("invalid_request", cause);
        }
    }
}

#[test]
fn loopback_is_reached_only_while_the_operator_lists_it() {
    let (mut open, receiver) = (Server::start(), Receiver::answering(200));
    let ada = open.account("Ada");
    let by_name = receiver.url.replace("127.0.0.1", "localhost");
    let hooks = [(); 2].map(|()| Hook::new(&ada, &receiver, "game_started"));
    hooks[1].change(json!({"url": by_name})).ok();
    white_in_new_game(&ada);
    receiver.gets("game_started game_started");
    for hook in &hooks {
        hook.once(|state| state["last_delivery"]["status"] == 200);
    }
    open.terminate();

    // The rule is applied to each connection, and not only when a webhook is made.
    let closed = Server::start_on(open.database.clone(), &[("PLYBOARD_WEBHOOK_NETWORKS", "")]);
    let ada = closed.signed(ada.token());
    white_in_new_game(&ada);
    for hook in &hooks {
        let error = eventually("a failed attempt", || {
            let state = ada.get(&hook.path).ok();
            state["last_delivery"]["error"].as_str().map(String::from)
        });
        assert!(error.contains("no public address"), "{error}");
    }
    let spellings = ["127.0.0.1", "LOCALHOST", "0x7f.1", "[::ffff:127.0.0.1]"];
    for url in spellings.map(|host| receiver.url.replace("127.0.0.1", host)) {
        let changing = ada.request("PATCH", &hooks[0].path);
        for request in [ada.request("POST", "/v1/webhooks"), changing] {
            let reply = request.json(json!({"url": url})).send();
            reply.refused_for("invalid_options", "PLYBOARD_WEBHOOK_NETWORKS");
        }
    }
    assert!(receiver.so_far().is_empty());
}

#[test]
fn a_webhook_ends_with_its_token_and_an_erasure_leaves_nothing_of_it() {
    let (server, ended) = (keyed(), Receiver::answering(200));
    let (admin, lasting) = (server.signed(ADMIN_KEY), Receiver::answering(200));
    let ada = admin.account("Ada");
    let [revoked, expired] = [(); 2].map(|()| {
        let hook = Hook::new(&ada.scoped(&["webhooks"]), &ended, "");
        hook.made["token_id"].text().to_owned()
    });
    let removed = Hook::new(&ada, &ended, "");
    let kept = Hook::new(&ada, &lasting, "");
    for path in [&format!("/v1/tokens/{revoked}"), &removed.path] {
        ada.request("DELETE", path).send().with_status(204);
    }
    let expire = format!("UPDATE tokens SET expires_at = 1 WHERE id = '{expired}'");
    assert_eq!(server.database.execute(&expire), 1);
    assert_eq!(listed(&ada, ""), json!([kept.made["id"]]));
    white_in_new_game(&ada).play("e4 e5");
    lasting.gets("game_started your_turn your_turn");

    let erasing = admin.request("DELETE", "/v1/accounts/Ada?erase=true");
    erasing.send().with_status(204);
    let dump = server.database.dump();
    assert!(!dump.iter().any(|row| row.contains("/hook")), "{dump:?}");
    let jobs = "UPDATE jobs SET sort = sort WHERE sort = 'webhook'";
    eventually("the jobs to end", || {
        (server.database.execute(jobs) == 0).then_some(())
    });
    assert!(ended.so_far().is_empty());
}

#[test]
fn a_suspended_account_is_sent_nothing_and_a_renamed_one_misses_nothing() {
    let (server, receiver) = (keyed(), Receiver::answering(200));
    let admin = server.signed(ADMIN_KEY);
    let ada = admin.account("Ada");
    let game = white_in_new_game(&ada);
    let hook = Hook::new(&ada, &receiver, "your_turn game_started");
    game.play("e4");
    let suspend = |is| admin.changing("Ada", json!({"suspended": is})).send().ok();
    suspend(true);
    game.play("e5");
    let passed = format!(
        "UPDATE webhooks SET id = id WHERE id = {} AND game_cursors LIKE '%,3]]'",
        hook.made["id"].to_string().replace('"', "'")
    );
    eventually("the turn to be passed over", || {
        (server.database.execute(&passed) == 1).then_some(())
    });
    suspend(false);
    assert!(receiver.so_far().is_empty());

    let renaming = admin.changing("Ada", json!({"name": "Eve"}));
    let renaming = renaming.in_background();
    game.play("Nf3 Nc6");
    renaming.join().unwrap().ok();
    game.play("Bb5 a6");
    for ply in [4, 6] {
        let turn = receiver.gets("your_turn").event();
        turn.has(json!({"game": {"ply": ply}}));
    }
    white_in_new_game(&ada);
    let turn = receiver.gets("game_started your_turn").event();
    turn.has(json!({"game": {"seats": {"white": {"account": "Eve"}}}}));
}
