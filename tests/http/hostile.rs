//! Every field of every body, given values that no well-behaved client would send.

use crate::harness::*;
use crate::importing::ANNOTATED;

fn hostile_values() -> Vec<Value> {
    let values = json!([
        null, true, -1, 0, 256, 1.5, i64::MAX, i64::MIN, u64::MAX, [], [[]], {}, {"": ""},
        "", "\0", "a\r\n\n[b \"c\"]", "} 1-0 { ) (", "\u{feff}𝄞\u{2028}", "9999-12-31T23:59:60Z",
        "0000-01-01", "w".repeat(9000),
    ]);
    values.items().into()
}

/// The JSON pointer of every value inside `value`, with the last item standing for an array.
fn pointers(value: &Value) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields
            .iter()
            .map(|(name, field)| (name.clone(), field))
            .collect(),
        Value::Array(items) => items
            .last()
            .map(|item| ((items.len() - 1).to_string(), item))
            .into_iter()
            .collect(),
        _ => Vec::new(),
    };
    let mut found = Vec::new();
    for (name, child) in children {
        found.push(format!("/{name}"));
        found.extend(pointers(child).iter().map(|rest| format!("/{name}{rest}")));
    }
    found
}

fn mutations(sound: &Value) -> Vec<Value> {
    let mutate = |pointer: String| {
        hostile_values().into_iter().map(move |value| {
            let mut mutated = sound.clone();
            *mutated.pointer_mut(&pointer).unwrap() = value;
            mutated
        })
    };
    pointers(sound).into_iter().flat_map(mutate).collect()
}

#[test]
fn a_request_is_accepted_or_refused_with_a_short_problem() {
    let server = Server::start();
    let game = server.chess();
    let chess = json!({
        "kind": "chess", "options": {"chess960": true}, "position": "4k3/8/8/8/8/8/4P3/4K3 w - -",
        "moves": ["e4"], "seats": {"white": {"name": "Ada", "open": false}, "black": {"open": true}},
        "clock": {"initial_ms": 60_000, "increment_ms": 0, "first_move_ms": 60_000},
        "unlisted": false, "tags": {"Event": "Club night"},
    });
    let grid = json!({"kind": "tic_tac_toe", "options": {"size": 4, "win_length": 3, "first": "o"}, "moves": ["b2"]});
    for (request, sound) in [
        (server.request("POST", "/v1/games"), chess),
        (server.request("POST", "/v1/positions"), grid),
        (
            game.request("POST", "/join"),
            json!({"side": "black", "name": "Ada", "token": "t".repeat(32)}),
        ),
        (game.acting("white", "moves"), json!({"move": "e4"})),
        (game.acting("white", "draw/claim"), json!({"move": "e4"})),
    ] {
        for body in mutations(&sound) {
            let reply = request.clone().json(body).send();
            if reply.status >= 300 {
                assert!(reply.status < 500, "{reply:?}");
                let problem = reply.refused(reply.with_status(reply.status)["code"].text());
                assert!(problem["detail"].text().len() < 500, "{reply:?}");
            }
        }
    }
    server.get("/v1/export").document();
}

#[test]
fn an_imported_line_is_rejected_or_can_be_exported_and_imported_again() {
    let source = Server::start();
    source.import_one(ANNOTATED.replace("2. Nf3?! 0-1", "0-1"));
    let timed =
        source.create(json!({"kind": "chess", "clock": {"initial_ms": 60_000, "increment_ms": 0}}));
    timed.play("f3 e5 g4 Qh4");
    let export = source.get("/v1/export").document();
    let mut file = String::new();
    for line in export.lines() {
        // Without its id, a line is no duplicate of its neighbours.
        let mut sound: Value = line.parse().unwrap();
        sound["id"] = json!("");
        file.extend(mutations(&sound).iter().map(|game| format!("{game}\n")));
    }

    let server = Server::start();
    let report = server.import(&file);
    let (imported, rejected) = (report["imported"].items(), report["rejected"].items());
    assert_eq!(imported.len() + rejected.len(), file.lines().count());
    assert!(
        rejected
            .iter()
            .all(|entry| entry["code"] != "internal" && entry["detail"].text().len() < 500)
    );
    let stored = imported.iter().filter(|entry| entry["duplicate"] == false);
    let ids: Vec<&str> = stored.map(|entry| entry["id"].text()).collect();
    assert!(ids.len() > 20);
    for format in ["ndjson", "pgn"] {
        let export = server
            .get(&format!("/v1/export?format={format}&ids={}", ids.join(",")))
            .document();
        let again = Server::start().import(export);
        assert_eq!(again["rejected"], json!([]), "{format}");
        assert_eq!(again["imported"].each("id"), json!(ids));
    }
}
