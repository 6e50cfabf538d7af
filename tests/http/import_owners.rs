//! Whose an import is, and what one owner's import or undo may do to another's games.

use crate::harness::*;
use crate::operations::ADMIN_KEY;

/// Games that are alike only if their numbers are the same.
fn games(numbers: impl IntoIterator<Item = u32>) -> String {
    let game = |n| {
        format!("[White \"Player {n}\"] [Black \"Bob\"] [Date \"2024.03.09\"] 1. e4 e5 1-0\n\n")
    };
    numbers.into_iter().map(game).collect()
}

fn importing(by: &Api, query: &str, text: &str) -> Request {
    by.request("POST", &format!("/v1/import?{query}"))
        .body(text)
}

fn undoing(by: &Api, report: &Value) -> Request {
    by.request(
        "DELETE",
        &format!("/v1/imports/{}", report["import"]["id"].text()),
    )
}

/// Calls with the token of the report's import.
fn owner(server: &Api, report: &Value) -> Api {
    server.signed(report["import"]["token"].text())
}

#[test]
fn an_undo_keeps_the_games_that_another_owner_imported_and_hands_them_over() {
    let server = Server::start();
    let [ada, bob] = ["Ada", "Bob"].map(|name| server.account(name));
    let first = ada.import(games(0..400));
    let second = bob.import(games(100..401));
    let shared = server.game(second["imported"][0]["id"].text());
    // Her own second import of them keeps nothing.
    ada.import(games(0..50));
    assert_eq!(
        undoing(&ada, &first).send().ok(),
        json!({"deleted": 100, "kept": 300})
    );

    let of_bob = format!("/v1/stats?import={}", second["import"]["id"].text());
    assert_eq!(server.get(&of_bob).ok()["games"], 301);
    shared
        .get("/related")
        .ok()
        .has(json!({"import": second["import"]["id"], "importer": "Bob"}));
    let correcting = |by: &Api| {
        shared
            .via(by)
            .request("PATCH", "")
            .json(json!({"comment": "Mine."}))
    };
    correcting(&ada).send().refused("forbidden");
    correcting(&bob).send().ok();
    undoing(&bob, &second).send().with_status(204);
    assert_eq!(server.list(""), json!([]));
}

#[test]
fn a_duplicate_of_any_sort_keeps_a_game_until_its_own_import_is_undone() {
    let server = Server::start();
    for query in ["", "by id", "merge=true"] {
        let first = server.import(games([1]));
        let game = server.game(first["imported"][0]["id"].text());
        let (query, copy) = match query {
            "by id" => ("", game.get("/pgn").document()),
            "merge=true" => (query, format!("[Site \"Vienna\"] {}", games([1]))),
            _ => (query, games([1])),
        };
        let [given_up, second] = [(); 2].map(|()| importing(&server, query, &copy).send().ok());
        second.has(json!({"imported": [{"id": game.id(), "duplicate": true}]}));
        let undo = |report| undoing(&owner(&server, report), report).send();
        undo(&given_up).with_status(204);
        assert_eq!(undo(&first).ok(), json!({"deleted": 0, "kept": 1}));
        game.state();
        undo(&second).with_status(204);
        game.get("").refused("not_found");
    }
    assert_eq!(server.database.execute("DELETE FROM import_duplicates"), 0);
}

#[test]
fn the_admin_key_and_an_imports_token_are_each_one_owner() {
    let server = Server::start_with(&[("PLYBOARD_ADMIN_KEY", ADMIN_KEY)]);
    let admin = server.signed(ADMIN_KEY);
    let (of_admin, of_guest) = (admin.import(games([1])), server.import(games([2])));
    for (by, first, n) in [
        (admin, &of_admin, 1),
        (owner(&server, &of_guest), &of_guest, 2),
    ] {
        by.import(games([n]))["imported"].has(json!([{"duplicate": true}]));
        undoing(&by, first).send().with_status(204);
    }
    assert_eq!(server.list(""), json!([]));
}

#[test]
fn an_import_that_races_an_undo_loses_no_game() {
    let server = Server::start();
    let [ada, bob] = ["Ada", "Bob"].map(|name| server.account(name));
    let file = games(0..600);
    let first = ada.import(&file);
    let replies = race([undoing(&ada, &first), importing(&bob, "", &file)]);
    let import = replies[1].ok()["import"]["id"].clone();
    bob.get(&format!("/v1/imports/{}", import.text()))
        .ok()
        .has(json!({"games": 600}));
}

#[test]
fn no_report_names_an_unlisted_game_of_another_owner() {
    let server = Server::start();
    let [ada, bob] = ["Ada", "Bob"].map(|name| server.account(name));
    let noted = |n| format!("[Annotator \"Secret {n}\"] {}", games([1]));
    // More copies than one lookup reads.
    let hidden = games([1]) + &String::from_iter((0..6).map(noted));
    let mut secret = importing(&ada, "unlisted=true", &hidden).send().ok()["imported"]
        .each("id")
        .items()
        .to_vec();
    let later = ada.import_one(games([2]));
    later
        .request("PATCH", "")
        .json(json!({"unlisted": true}))
        .send()
        .ok();
    secret.push(later.id().into());

    let sent = [
        ("unlisted=true&merge=true", games([1])),
        ("merge=true", games([2])),
    ];
    for (query, text) in &sent {
        let own = importing(&bob, query, text).send().ok()["imported"].take();
        own.has(json!([{"duplicate": false, "warnings": []}]));
        assert!(!secret.contains(&own[0]["id"]));
        for again in [text.clone(), format!("[Site \"Vienna\"] {text}")] {
            importing(&bob, query, &again).send().ok()["imported"]
                .has(json!([{"id": own[0]["id"], "duplicate": true}]));
        }
    }
    for _ in 0..2 {
        importing(&server, "unlisted=true", &games([1])).send().ok()["imported"]
            .has(json!([{"duplicate": false, "warnings": []}]));
    }
    importing(&ada, "unlisted=true", &games([1])).send().ok()["imported"]
        .has(json!([{"id": secret[0], "duplicate": true}]));
}

#[test]
fn an_unlisted_game_stays_unlisted_through_an_export_to_another_server() {
    let (here, there) = (Server::start(), Server::start());
    let game = here.create(json!({"kind": "chess", "unlisted": true}));
    game.play("f3 e5 g4 Qh4");
    let pgn = game.get("/pgn").document();
    let copy = there.import_one(&pgn);
    assert_eq!(
        (&copy.state()["unlisted"], there.list("")),
        (&json!(true), json!([]))
    );
    assert_eq!(copy.get("/pgn").document(), pgn);
    let unmarked = pgn.replace("[PlyboardUnlisted \"true\"]\n", "");
    here.import(unmarked)["imported"].has(json!([{"duplicate": true, "warnings": []}]));
}

#[test]
fn a_repeat_with_the_same_key_gives_the_same_import_and_token() {
    let mut server = Server::start();
    let callers = [Api::clone(&server), server.account("Ada")];
    for (by, n) in callers.iter().zip([0, 10]) {
        server.import(games([n]));
        let sending = importing(by, "", &games([n, n + 1, n + 2, n + 1])).key("club");
        let first = sending.send().ok();
        assert_eq!(
            first["imported"].each("duplicate"),
            json!([true, false, false, true])
        );
        // As if the first attempt had been cut short.
        let last = first["imported"][2]["id"].text();
        server.database.execute(&format!("DELETE FROM setups WHERE game_key = (SELECT game_key FROM games WHERE id = '{last}'); DELETE FROM games WHERE id = '{last}'"));
        server.restart();
        let again = sending.send().ok();
        assert_eq!(again["import"], first["import"]);
        assert_eq!(
            again["imported"].each("duplicate"),
            first["imported"].each("duplicate")
        );
        importing(by, "", &games([99]))
            .key("club")
            .send()
            .refused("idempotency_key_reused");
        undoing(&owner(&server, &again), &again)
            .send()
            .with_status(204);
        sending.send().refused("not_found");
    }
    assert_eq!(server.list("").items().len(), 2);
}

#[test]
fn a_guests_short_key_counts_only_from_the_same_address() {
    let server = Server::start_with(&[("PLYBOARD_TRUSTED_PROXIES", "127.0.0.1")]);
    for (key, is_same) in [("1", false), ("0f3a9c2e7b1d4a68", true)] {
        let [first, second] = ["192.0.2.1", "192.0.2.2"].map(|from| {
            let sending = importing(&server, "", &games([1])).key(key);
            sending.header("X-Forwarded-For", from).send().ok()["import"].take()
        });
        assert_eq!(first == second, is_same);
    }
    server
        .request("POST", "/v1/imports")
        .key("1")
        .send()
        .refused_for("invalid_request", "16 random characters");
}

#[test]
fn an_accounts_imports_are_listed_on_every_device_and_closed_to_a_revoked_one() {
    let server = Server::start_with(&[("PLYBOARD_ADMIN_KEY", ADMIN_KEY)]);
    let [ada, bob] = ["Ada", "Bob"].map(|name| server.account(name));
    let device = ada.post("/v1/tokens", json!({})).with_status(201);
    let library = server.signed(device["token"].text());
    let opening = library
        .request("POST", "/v1/imports")
        .json(json!({"name": " club.pgn"}))
        .key("first");
    let opened = opening.send().with_status(201);
    opening
        .send()
        .with_status(201)
        .has(json!({"id": opened["id"], "token": opened["token"], "games": 0}));
    let (id, by_token) = (opened["id"].text(), server.signed(opened["token"].text()));
    let report = importing(
        &by_token,
        &format!("import={id}&unlisted=true"),
        &games(0..3),
    )
    .send()
    .ok();
    bob.import(games([7]));

    let listed =
        json!([{"id": id, "token": null, "name": "club.pgn", "account": "Ada", "games": 3}]);
    ada.get("/v1/imports")
        .ok()
        .has(json!({"imports": listed, "next_cursor": null}));
    let everyones = server.signed(ADMIN_KEY).get("/v1/imports?limit=1").ok();
    everyones.has(json!({"imports": [{"account": "Bob", "name": null}], "next_cursor": "1"}));
    let path = format!("/v1/imports/{id}");
    ada.request("PATCH", &path)
        .json(json!({"name": "Club"}))
        .send()
        .ok();
    by_token.get(&path).ok().has(json!({"name": "Club"}));

    ada.request("DELETE", &format!("/v1/tokens/{}", device["id"].text()))
        .send()
        .with_status(204);
    let game = by_token.game(report["imported"][0]["id"].text());
    for request in [
        undoing(&by_token, &report),
        importing(&by_token, &format!("import={id}"), &games([9])),
        game.request("PATCH", "").json(json!({"unlisted": false})),
        by_token.request("GET", &format!("/v1/games?import={id}")),
    ] {
        request.send().refused("unauthorized");
    }
    undoing(&ada, &report).send().with_status(204);
    ada.get("/v1/imports").ok().has(json!({"imports": []}));
}

#[test]
fn deleted_and_corrected_copies_do_not_hide_the_one_that_is_stored() {
    let server = Server::start();
    for round in 0..10 {
        let report = server.import(format!("[Round \"{round}\"] {}", games([1])));
        let owner = owner(&server, &report);
        if round < 5 {
            undoing(&owner, &report).send().with_status(204);
        } else {
            let correcting = owner
                .game(report["imported"][0]["id"].text())
                .request("PATCH", "");
            correcting
                .json(json!({"names": {"white": "Cy"}}))
                .send()
                .ok();
        }
    }
    let stored = server.import_one(games([1]));
    let copy = format!("[Site \"Vienna\"] {}", games([1]));
    importing(&server, "merge=true", &copy).send().ok()["imported"]
        .has(json!([{"id": stored.id(), "duplicate": true}]));
    assert_eq!(server.database.execute("DELETE FROM likenesses"), 6);
}
