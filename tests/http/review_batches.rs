//! The queue of reviews: waiting, batches, turns, the limit and cancelling.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::harness::*;
use crate::insights::grid_game;
use crate::operations::ADMIN_KEY;

const LIMIT: usize = 2000;
/// Sound for the usual start, which is the only position of the games that it gets.
const SLOW_ENGINE: &str = r#"#!/bin/sh
while read -r command rest; do
    case $command in
    uci) echo "id name Slow"; echo uciok ;;
    isready) echo readyok ;;
    go)
        [ -e "$0.hurry" ] || sleep 0.2
        [ -e "$0.fail" ] && exit 1
        echo "info depth 1 score cp 20 pv e2e4"; echo "bestmove e2e4" ;;
    esac
done
"#;

/// A batch of some hundred games of chess outlasts any test here.
pub struct SlowServer {
    pub server: Server,
}

impl SlowServer {
    pub fn start() -> SlowServer {
        let database = Database::fresh();
        let path = database.folder().join("engine");
        fs::write(&path, SLOW_ENGINE).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        let settings = [
            ("PLYBOARD_UCI_ENGINE", path.to_str().unwrap()),
            ("PLYBOARD_ADMIN_KEY", ADMIN_KEY),
        ];
        let server = Server::start_on(database, &settings);
        SlowServer { server }
    }

    /// `what` is `hurry` or `fail`.
    fn make_engine(&self, what: &str) {
        let flag = self.server.database.folder().join(format!("engine.{what}"));
        fs::write(flag, "").unwrap();
    }
}

/// Games without moves. Gives their ids.
pub fn import_chess(api: &Api, event: &str, games: usize) -> Vec<String> {
    let record =
        |round| format!("[Event \"{event}\"] [Round \"{round}\"] [Result \"1-0\"]\n1-0\n\n");
    let report = api.import(String::from_iter((0..games).map(record)));
    let imported = report["imported"].items().iter();
    imported.map(|game| game["id"].text().into()).collect()
}

fn call(api: &Api, method: &str, query: &str) -> Reply {
    api.request(method, &format!("/v1/reviews?{query}")).send()
}

#[track_caller]
fn queued(api: &Api, query: &str) -> i64 {
    call(api, "GET", query).ok()["queued"].number()
}

#[test]
fn one_request_starts_a_review_and_waits_for_it() {
    let server = Server::start();
    let [first, second] =
        ["Ada", "Bob"].map(|name| server.import_one(grid_game(name, "Cy", "2026-01-05")));
    first.get("/review?wait_ms=60000").refused("not_found");
    first
        .get("/review?wait_ms=60001")
        .refused("invalid_request");
    let review = first.request("POST", "/review?wait_ms=60000").send().ok();
    review.has(json!({"status": "done", "analysed_plies": 7}));
    second.request("POST", "/review").send().with_status(202);
    assert_eq!(second.get("/review?wait_ms=60000").ok(), review);
}

#[test]
fn a_batch_takes_each_finished_game_once_and_resumes_after_a_crash() {
    let mut slow = SlowServer::start();
    import_chess(&slow.server, "Open", 30);
    import_chess(&slow.server, "Other", 1);
    slow.server
        .create(json!({"kind": "chess", "tags": {"Event": "Open"}}));
    let none = json!({"games": 30, "done": 0, "queued": 0, "failed": 0});
    call(&slow.server, "GET", "event=open&wait_ms=60000")
        .ok()
        .has(none);
    for reply in race(vec![
        slow.server.request("POST", "/v1/reviews?event=open");
        3
    ]) {
        let counts = reply.with_status(202);
        assert_eq!(counts["done"].number() + counts["queued"].number(), 30);
    }
    slow.server.kill();
    slow.make_engine("hurry");
    slow.server.restart();

    let (server, all) = (
        &slow.server,
        json!({"games": 30, "done": 30, "queued": 0, "failed": 0}),
    );
    call(server, "GET", "event=open&wait_ms=60000")
        .ok()
        .has(all.clone());
    call(server, "POST", "event=open").with_status(202).has(all);
    let text = call(server, "GET", "format=text").document();
    assert_eq!(
        text,
        "31 finished games: 30 reviewed, 1 without a review.\n"
    );
    assert_eq!(server.list("reviewed=true").items().len(), 30);
    assert_eq!(server.list("reviewed=false").items().len(), 2);
}

#[test]
fn a_full_queue_is_refused_and_holds_up_no_single_review_and_no_other_batch() {
    let server = &SlowServer::start().server;
    let (ada, bob) = (server.account("ada"), server.account("bob"));
    let ids = import_chess(server, "Open", LIMIT);
    import_chess(server, "Club", 3);
    let more = import_chess(server, "More", 500);
    for caller in [&ada, server] {
        call(caller, "POST", "").refused_for("limit_reached", "2000 games");
    }
    assert_eq!(queued(server, ""), 0);
    call(&ada, "POST", "event=open").with_status(202);
    call(&ada, "POST", "event=open").with_status(202);
    call(&ada, "POST", "event=more").refused_for("limit_reached", "2000 games");

    // The first to be stored are the last in the batch.
    for (caller, id) in [(&bob, &ids[0]), (&ada, &ids[1]), (&ada, &more[0])] {
        let request = caller.game(id).request("POST", "/review?wait_ms=60000");
        request.send().ok().has(json!({"status": "done"}));
    }
    let counts = call(&bob, "POST", "event=club&wait_ms=60000").with_status(202);
    counts.has(json!({"done": 3}));
    assert!(queued(server, "event=open") > 1000);

    let forced = |id: &String| ada.game(id).request("POST", "/review?force=true").send();
    let refusal = more.iter().map(forced).find(|reply| reply.status != 202);
    refusal.unwrap().refused_for("limit_reached", "2000 games");
}

#[test]
fn a_caller_cancels_only_its_own_reviews_and_the_admin_key_anyones() {
    let server = &SlowServer::start().server;
    let (ada, bob) = (server.account("ada"), server.account("bob"));
    let ids = import_chess(server, "Open", 500);
    import_chess(server, "Club", 500);
    call(&ada, "POST", "").with_status(202);
    call(&bob, "POST", "event=open").with_status(202);
    call(server, "DELETE", "").with_status(204);
    assert!(queued(server, "event=club") > 0);

    call(&ada, "DELETE", "").with_status(204);
    assert_eq!(queued(server, "event=club"), 0);
    let left = queued(server, "event=open");
    eventually("bob's batch", || {
        (queued(server, "event=open") < left).then_some(())
    });

    let waiters = [
        server.request("GET", "/v1/reviews?wait_ms=60000"),
        server.game(&ids[0]).request("GET", "/review?wait_ms=60000"),
    ];
    let [batch, single] = waiters.map(Request::in_background);
    assert!(queued(server, "event=open") > 0);
    call(&server.signed(ADMIN_KEY), "DELETE", "event=open").with_status(204);
    batch.join().unwrap().ok().has(json!({"queued": 0}));
    single.join().unwrap().refused("not_found");
    call(&bob, "POST", &format!("ids={}&wait_ms=60000", ids[0]))
        .with_status(202)
        .has(json!({"done": 1}));
}

#[test]
fn a_stranger_who_forces_a_review_cannot_take_the_finished_one_away() {
    let slow = SlowServer::start();
    let (server, stranger) = (&slow.server, slow.server.account("stranger"));
    let game = server.game(&import_chess(server, "Own", 1)[0]);
    let review = game.request("POST", "/review?wait_ms=60000").send().ok();
    let force = game.via(&stranger).request("POST", "/review?force=true");

    force
        .send()
        .with_status(202)
        .has(json!({"status": "queued"}));
    assert_eq!(game.get("/review").ok(), review);
    call(server, "GET", "")
        .ok()
        .has(json!({"done": 1, "queued": 0}));
    call(&stranger, "DELETE", "").with_status(204);
    assert_eq!(game.via(&stranger).get("/review").ok(), review);

    slow.make_engine("fail");
    let failed = force.query("wait_ms=60000").send().with_status(202);
    failed.has(json!({"status": "failed"}));
    assert_eq!(game.get("/review").ok(), review);
    assert_eq!(server.list("reviewed=true").items().len(), 1);
}

#[test]
fn a_batch_counts_failures_and_goes_on_past_a_deleted_game() {
    let slow = SlowServer::start();
    let server = &slow.server;
    slow.make_engine("fail");
    let ids = import_chess(server, "Open", 3);
    call(server, "POST", "").with_status(202);
    let deletion = server.game(&ids[0]).request("DELETE", "");
    deletion.bearer(ADMIN_KEY).send().with_status(204);
    let counts = call(server, "GET", "wait_ms=60000").ok();
    counts.has(json!({"games": 2, "done": 0, "queued": 0, "failed": 2}));
    fs::remove_file(server.database.folder().join("engine.fail")).unwrap();
    let counts = call(server, "POST", "wait_ms=60000").with_status(202);
    counts.has(json!({"done": 2, "failed": 0}));
}

#[test]
#[ignore = "needs PLYBOARD_TEST_POSTGRES"]
fn two_servers_share_the_queues_and_wake_each_others_waiters() {
    let [a, b] = crate::cluster::pair();
    let (ada, bob) = (a.account("ada"), b.account("bob"));
    let game = |number| grid_game(&format!("Player {number}"), "Cy", "2026-01-05");
    a.import(String::from_iter((0..40).map(game)));
    let requests = [&ada, &bob, &a, &b].map(|api| api.request("POST", "/v1/reviews?wait_ms=60000"));
    for reply in race(requests) {
        reply.with_status(202).has(json!({"games": 40, "done": 40}));
    }
    assert_eq!(a.database.execute("DELETE FROM review_requests"), 0);
    let insights = b.get("/v1/insights?player=cy").ok();
    insights.has(json!({"reviewed": 40, "blunders": 40}));
}
