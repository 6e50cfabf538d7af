//! The admin log.

use crate::harness::*;
use crate::operations::ADMIN_KEY;

#[test]
fn the_log_tells_who_changed_what_a_page_at_a_time() {
    let server = Server::start_with(&[("PLYBOARD_ADMIN_KEY", ADMIN_KEY)]);
    let teacher = server.signed(ADMIN_KEY).admin("teacher");
    let ada = server.account("Ada");
    let (played, imported) = (ada.chess(), ada.import_one("1. e4 *"));
    let import = imported.get("/related").ok()["import"].clone();
    let event = Event::new(&ada, json!({}));
    let game = format!("/v1/games/{}", played.id());
    let correct = |by: &Api, name| {
        let request = by.request("PATCH", &format!("/v1/games/{}", imported.id()));
        request.json(json!({"tags": {"Event": name}})).send().ok()
    };

    // Neither an owner's own edit, a refusal nor a repeat is an entry.
    correct(&ada, "Club night");
    ada.changing("ada", json!({"admin": true}))
        .send()
        .refused("forbidden");
    for _ in 0..2 {
        ada.changing("ada", json!({"display_name": "Countess"}))
            .send()
            .ok();
    }
    teacher
        .post("/v1/tokens", json!({"name": "ada"}))
        .with_status(201);
    correct(&teacher, "School night");
    teacher
        .post(&format!("{game}/adjudicate"), json!({"result": "draw"}))
        .ok();
    event.ask(&teacher, "cancel", json!({})).ok();
    let undo = format!("/v1/imports/{}", import.text());
    for path in [&*game, &*event.path, &*undo, "/v1/accounts/ada"] {
        teacher.request("DELETE", path).send().with_status(204);
    }

    let (mut entries, mut path) = (Vec::new(), "/v1/admin/log?limit=4".to_owned());
    loop {
        let page = teacher.get(&path).ok();
        entries.extend_from_slice(page["entries"].items());
        let Some(cursor) = page["next_cursor"].as_str() else {
            break;
        };
        path = format!("/v1/admin/log?limit=4&cursor={cursor}");
    }
    entries.reverse();
    let entries = Value::from(entries);
    entries.has(json!([
        {"number": 1, "by": null, "action": "account_opened", "account": "teacher", "game": null},
        {"by": null, "action": "admin_granted", "account": "teacher"},
        {"by": "Ada", "action": "display_name_set", "account": "Ada"},
        {"by": "teacher", "action": "token_created", "account": "Ada"},
        {"by": "teacher", "action": "game_edited", "game": imported.id()},
        {"by": "teacher", "action": "game_adjudicated", "game": played.id(), "account": null},
        {"by": "teacher", "action": "tournament_cancelled", "tournament": event.id()},
        {"by": "teacher", "action": "game_deleted", "game": played.id()},
        {"by": "teacher", "action": "tournament_deleted", "tournament": event.id()},
        {"by": "teacher", "action": "import_undone", "import": import},
        {"number": 11, "by": "teacher", "action": "account_closed", "account": "Ada"},
    ]));
    assert!(!entries.to_string().contains("Countess"));
}

#[test]
fn replacing_another_owners_game_by_an_import_is_an_edit() {
    let server = Server::start_with(&[("PLYBOARD_ADMIN_KEY", ADMIN_KEY)]);
    let teacher = server.signed(ADMIN_KEY).admin("teacher");
    let (own, adas) = (
        teacher.import_one("1. e4 *"),
        server.account("Ada").import_one("1. d4 *"),
    );
    for game in [&own, &adas] {
        let changed = game.get("/pgn").document().replace("4 *", "4 {Good.} *");
        let replacing = teacher.request("POST", "/v1/import?replace=true");
        replacing.body(&changed).send().ok()["imported"][0].has(json!({"replaced": true}));
    }
    teacher.get("/v1/admin/log").ok()["entries"].has(json!([
        {"by": "teacher", "action": "game_edited", "game": adas.id()},
        {"action": "admin_granted"},
        {"action": "account_opened"},
    ]));
}
