//! Import: what is kept, what is rejected, and what counts as a duplicate.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::harness::*;

pub const ANNOTATED: &str = r#"[Event "The \"Spring\" Cup"]
[Site "Köln"]
[Date "2024.03.??"]
[White "Müller, Zoë"]
[Black "Ada"]
[Result "0-1"]
[Termination "Time forfeit"]

{Board two.} 1. e4 {[%clk 0:04:58] A classic.} e5 $1 (1... c5 2. Nf3 (2. c3)) 2. Nf3?! 0-1
"#;

#[test]
fn a_record_keeps_its_names_tags_times_and_annotations() {
    let mut server = Server::start();
    let game = server.import_one(ANNOTATED);
    server.restart();
    game.state().has(json!({
        "status": "finished", "version": 0, "ply": 3, "turn": null, "legal_moves": [],
        "seats": {"white": {"name": "Müller, Zoë", "open": false}, "black": {"name": "Ada"}},
        "tags": {"Event": "The \"Spring\" Cup", "Site": "Köln"},
        "played_on": "2024-03-01", "comment": "Board two.",
        "outcome": {"result": "win", "winner": "black", "reason": "timeout"},
    }));
    game.moves().has(json!([
        {"move": "e2e4", "remaining_ms": 298_000, "comment": "A classic.", "played_at": null},
        {"nags": [1], "variations": ["1... c5 2. Nf3 (2. c3)"]},
        {"notation": "Nf3", "nags": [6]},
    ]));
    game.refuses(game.joining(json!({})), "game_over");
    assert_eq!(
        Value::from_iter(game.watch_after(-1)).each("type"),
        json!(["created"])
    );
}

#[test]
fn a_file_is_the_same_however_it_was_saved() {
    let server = Server::start();
    let game = server.import_one(ANNOTATED);
    let marked = format!("\u{feff}{ANNOTATED}");
    for file in [
        marked.clone().into_bytes(),
        ANNOTATED.replace('\n', "\r\n").into_bytes(),
        ANNOTATED.replace('\n', "\r").into_bytes(),
        ANNOTATED.replace("\n\n", "\n").into_bytes(),
        format!("Club bulletin\n\n\n{ANNOTATED}\n\n").into_bytes(),
        ANNOTATED.chars().map(|letter| letter as u8).collect(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ] {
        let same = json!({"imported": [{"id": game.id(), "duplicate": true}], "rejected": []});
        server.import(file).has(same);
    }
}

#[test]
fn the_result_is_the_records_and_the_reason_comes_from_what_explains_it() {
    let server = Server::start();
    let past_a_draw = format!("{} e4 1-0", "Nf3 Nf6 Ng1 Ng8 ".repeat(5));
    for (record, result, reason) in [
        ("1. f3 e5 2. g4 Qh4# 0-1", "win", "checkmate"),
        ("1. e4 1/2-1/2", "draw", "recorded"),
        ("1. e4 *", "none", "recorded"),
        (&past_a_draw, "win", "recorded"),
    ] {
        server
            .import_one(record)
            .state()
            .has(json!({"outcome": {"result": result, "reason": reason}}));
    }
    for (date, played_on) in [
        ("1999.13.45", json!("1999-01-01")),
        ("????.??.??", json!(null)),
        ("soon", json!(null)),
    ] {
        let game = server.import_one(format!("[Date \"{date}\"]\n\n1. e4 *"));
        game.state().has(json!({"played_on": played_on}));
    }
}

#[test]
fn a_bad_game_is_rejected_alone_with_its_place_and_cause() {
    let server = Server::start();
    let file = [
        "[Round \"1\"]\n\n1. e4 e5 1-0\n",
        "[Round \"2\"]\n\n1. d4 d5\n2. Ra4 1-0\n",
        "[Variant \"Crazyhouse\"]\n\n1. e4 1-0\n",
        "[FEN \"8/8 w - -\"]\n\n1. e4 1-0\n",
        "[Round \"5\"]\n\n1. c4 0-1\n",
        "[Round \"6\"]\n\n1. e4 e5 {cut off here",
    ];
    server.import(file.join("\n")).has(json!({
        "imported": [{"index": 1, "duplicate": false}, {"index": 5, "duplicate": false}],
        "rejected": [
            {"index": 2, "line": 5, "ply": 3, "code": "path_blocked"},
            {"index": 3, "ply": null, "code": "unsupported_variant"},
            {"index": 4, "code": "invalid_position"},
            {"index": 6, "code": "invalid_pgn"},
        ],
    }));
    assert_eq!(server.list("").each("ply"), json!([1, 2]));
}

#[test]
fn a_truncated_record_is_not_stored_as_a_shorter_game() {
    let server = Server::start();
    let moves = ANNOTATED.find("{Board").unwrap();
    for end in moves..ANNOTATED.trim_end().len() {
        server
            .import(&ANNOTATED[..end])
            .has(json!({"imported": [], "rejected": [{"index": 1}]}));
    }
}

#[test]
fn a_body_with_no_game_is_an_invalid_request() {
    let server = Server::start();
    let import = server.request("POST", "/v1/import");
    for body in ["", " \r\n", "\u{feff}", "Dear all, the games are attached."] {
        import.clone().body(body).send().refused("invalid_request");
    }
    let game = json!({"kind": "chess", "moves": []});
    for (body, cause) in [
        (format!("{game:#}"), "spread over many lines"),
        (format!("[{game}]"), "a JSON array"),
        (format!("{:#}", json!([game])), "a JSON array"),
        (json!("1. e4 *").to_string(), "a JSON string"),
    ] {
        let refusal = import.clone().body(body).send();
        refusal.refused_for("invalid_request", cause);
    }
    import
        .query("unlisted=maybe")
        .body("1. e4 *")
        .send()
        .refused_for("invalid_request", "unlisted");
}

#[test]
fn only_an_equal_record_is_a_duplicate_within_a_file_and_across_files() {
    let server = Server::start();
    let twice = server.import(ANNOTATED.repeat(2))["imported"].take();
    twice.has(json!([{"duplicate": false}, {"index": 2, "id": twice[0]["id"], "duplicate": true}]));
    let new = json!({"imported": [{"duplicate": false}]});
    for (old, changed) in [
        ("Ada", "Eve"),
        ("Köln", "Bonn"),
        ("0-1", "1-0"),
        ("classic", "gem"),
        ("$1", "$2"),
        ("c3", "d4"),
        ("Nf3?!", "Nc3?!"),
        ("4:58", "4:57"),
    ] {
        server
            .import(ANNOTATED.replace(old, changed))
            .has(new.clone());
    }
    let hidden = server
        .request("POST", "/v1/import?unlisted=true")
        .body(ANNOTATED);
    hidden.send().ok().has(new);
}

#[test]
fn simultaneous_imports_of_one_file_store_each_game_once() {
    let server = Server::start();
    let file = String::from_iter((0..40).map(|round| format!("[Round \"{round}\"] 1. e4 *\n")));
    let replies = race(vec![server.request("POST", "/v1/import").body(file); 4]);
    let ids: Vec<Value> = replies
        .iter()
        .map(|reply| reply.ok()["imported"].each("id"))
        .collect();
    assert!(ids.iter().all(|found| *found == ids[0]));
    assert_eq!(server.list("limit=200").items().len(), 40);
}

#[test]
fn a_large_file_is_stored_in_order_and_outlives_a_kill() {
    let mut server = Server::start();
    let game = |number: usize| match number % 500 {
        499 => "[Round \"bad\"] 1. e5 *\n".to_owned(),
        _ => format!("[Round \"{}\"] 1. e4 *\n", number % 2400),
    };
    let file = String::from_iter((0..2500).map(game));
    let first = server.import(&file);
    assert_eq!(
        first["rejected"].each("index"),
        json!([500, 1000, 1500, 2000, 2500])
    );
    let (new, repeated) = first["imported"].items().split_at(2396);
    assert!(new.iter().all(|game| game["duplicate"] == false));
    assert_eq!(repeated.len(), 99);
    assert!(
        repeated
            .iter()
            .zip(new)
            .all(|(again, game)| again["id"] == game["id"])
    );

    server.kill();
    server.restart();
    let newest: Value = new
        .iter()
        .rev()
        .take(200)
        .map(|game| game["id"].clone())
        .collect();
    assert_eq!(server.list("limit=200").each("id"), newest);
    assert_eq!(
        server.import(&file)["imported"].each("id"),
        first["imported"].each("id")
    );
}

#[test]
fn a_line_of_ndjson_is_replayed_and_rejected_alone() {
    let source = Server::start();
    source.chess().play("e4");
    source.chess().play("f3 e5 g4 Qh4");
    let export = source.get("/v1/export").document();
    let (unfinished, finished) = export.split_once('\n').unwrap();
    let forged = finished.replace("\"g2g4\"", "\"g2g5\"");
    let file = format!("{unfinished}\n\n{forged}{finished}{}", &finished[..100]);
    for line_end in ["\n", "\r\n", "\r"] {
        Server::start()
            .import(file.replace('\n', line_end))
            .has(json!({
                "imported": [{"index": 3, "duplicate": false}],
                "rejected": [
                    {"index": 1, "line": 1, "code": "game_not_finished"},
                    {"index": 2, "line": 3, "ply": 3, "code": "piece_cannot_move_that_way"},
                    {"index": 4, "line": 5, "code": "invalid_request"},
                ],
            }));
    }
}

#[test]
fn the_pgn_cases_are_imported_as_recorded() {
    let server = Server::start();
    let cases: Value = include_str!("../data/chess-cases.json").parse().unwrap();
    let imports = cases
        .items()
        .iter()
        .filter(|case| case["kind"] == "pgn_import");
    for case in imports {
        let (pgn, expect) = (case["pgn"].text(), &case["expect"]);
        if expect["accepted"] == false {
            server
                .import(pgn)
                .has(json!({"imported": [], "rejected": [{"ply": expect["bad_ply"]}]}));
            continue;
        }
        let state = server.import_one(pgn).state();
        state.has(json!({"ply": expect["plies"], "position": expect["fen_after"]}));
        for (name, value) in expect["tags"].as_object().into_iter().flatten() {
            let seat = &state["seats"][name.to_lowercase()];
            assert_eq!(seat.get("name").unwrap_or(&state["tags"][name]), value);
        }
    }
}

#[test]
#[ignore = "needs PLYBOARD_TEST_DATA and python-chess"]
fn real_files_give_the_expected_games_and_survive_a_round_trip() {
    let folder = Path::new(&required_setting("PLYBOARD_TEST_DATA")).join("pgn");
    let mut reader = Command::new("tests/outside/read_games.py");
    let read = reader.arg(&folder).output().unwrap();
    assert!(read.status.success(), "{read:?}");
    let table = String::from_utf8(read.stdout).unwrap();
    let rows: Vec<Vec<&str>> = table
        .lines()
        .map(|line| line.split('\t').collect())
        .collect();
    let server = Server::start();
    for games in rows.chunk_by(|a, b| a[0] == b[0]) {
        let report = server.import(fs::read(folder.join(games[0][0])).unwrap());
        let (imported, rejected) = (report["imported"].items(), report["rejected"].items());
        assert_eq!(
            imported.len() + rejected.len(),
            games.len(),
            "{}",
            games[0][0]
        );
        for row in games {
            let entry = imported
                .iter()
                .find(|entry| entry["index"] == row[1].parse::<u32>().unwrap());
            assert_eq!(
                entry.is_none(),
                row[4].starts_with("rejected"),
                "{row:?}: {rejected:?}"
            );
            let Some(entry) = entry else { continue };
            let outcome = match row[3] {
                "1-0" => json!({"winner": "white"}),
                "0-1" => json!({"winner": "black"}),
                "1/2-1/2" => json!({"result": "draw"}),
                _ => json!({"result": "none"}),
            };
            let expected = json!([{"ply": row[2].parse::<u32>().unwrap(), "position": row[4], "outcome": outcome}]);
            server
                .list(&format!("ids={}", entry["id"].text()))
                .has(expected);
        }
    }
    crate::exporting::assert_pgn_round_trip(&server);
}
