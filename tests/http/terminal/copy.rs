use super::User;
use crate::harness::*;

const RECORD: &str = "[White \"Zoë\"] 1. e4 {Best.} c5 1-0";

/// Fills a database, copies it through each of `targets` in turn, and plays on in the last.
fn assert_copied_whole(targets: Vec<Database>) {
    let (user, mut server) = (User::new(), Server::start_on(Database::sqlite(), &[]));
    let live = server.create(json!({"kind": "ultimate", "clock": {"per_move_ms": 600_000}}));
    live.play("e5");
    let report = server.import(RECORD);
    let record = server.game(report["imported"][0]["id"].text());
    record.request("POST", "/review").send();
    let review = eventually("the review", || {
        Some(record.get("/review").ok()).filter(|review| review["status"] == "done")
    });
    server.restart();
    server.index_is_stored();
    let mut from = server.database.url.clone();
    assert!(
        user.is_refused(&format!("copy {from} {}", targets[0].url))
            .contains("server is using")
    );
    server.kill();
    for target in &targets {
        let copy = format!("copy {from} {}", target.url);
        user.run(&copy, "")
            .said(&["games: 2 rows", "The copy is whole"]);
        assert!(user.is_refused(&copy).contains("not empty"));
        from = target.url.clone();
    }

    let copy = Server::start_on(targets.into_iter().last().unwrap(), &[]);
    live.via(&copy).play("e4").has(json!({"ply": 2}));
    assert_eq!(record.via(&copy).get("/review").ok(), review);
    copy.import(RECORD)["imported"][0].has(json!({"id": record.id(), "duplicate": true}));
    assert_eq!(
        copy.get("/v1/explorer?kind=chess&moves=e4").ok()["moves"].each("notation"),
        json!(["c5"])
    );
    let undo = copy.request(
        "DELETE",
        &format!("/v1/imports/{}", report["import"]["id"].text()),
    );
    // The second import, which is another guest's, keeps the game.
    let undone = undo.bearer(report["import"]["token"].text()).send().ok();
    assert_eq!(undone, json!({"deleted": 0, "kept": 1}));
    assert_eq!(copy.chess().state()["version"], 0);
}

#[test]
fn a_stopped_database_is_copied_whole() {
    assert_copied_whole(vec![Database::sqlite()]);
    assert!(
        User::new()
            .is_refused("copy sqlite://none.db sqlite://new.db")
            .contains("none.db")
    );
}

#[test]
fn a_copy_that_stopped_is_neither_served_nor_copied_on() {
    let (user, mut server) = (User::new(), Server::start_on(Database::sqlite(), &[]));
    server.import(RECORD);
    server.kill();
    // Text where a number belongs stops the copy when some tables are written and others are not.
    server
        .database
        .execute("INSERT INTO outages VALUES (1, 'damaged')");
    let target = Database::fresh();
    let copy = format!("copy {} {}", server.database.url, target.url);
    let stopped = user.run(&copy, "");
    assert!(stopped.err.contains("incomplete"), "{}", stopped.err);
    let copy_on = format!("copy {} sqlite://third.db", target.url);
    for said in [failed_start(&target, &[]), user.is_refused(&copy_on)] {
        assert!(said.contains("did not finish"), "{said}");
    }
}

#[test]
#[ignore = "needs PLYBOARD_TEST_POSTGRES"]
fn a_database_is_copied_to_postgres_and_back() {
    assert_copied_whole(vec![Database::postgres()]);
    assert_copied_whole(vec![Database::postgres(), Database::sqlite()]);
    let (running, target) = (
        Server::start_on(Database::postgres(), &[]),
        Database::sqlite(),
    );
    let copy = format!("copy {} {}", running.database.url, target.url);
    assert!(User::new().is_refused(&copy).contains("server is using"));
}
