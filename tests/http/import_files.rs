//! Import of files as people bring them: careless, packed, or in an old encoding.

use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use encoding_rs::{KOI8_R, WINDOWS_1251};
use zip::CompressionMethod;
use zip::write::SimpleFileOptions;

use crate::harness::*;
use crate::importing::ANNOTATED;

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/import-cases");

fn case(name: &str) -> Vec<u8> {
    fs::read(Path::new(CASES).join(name)).unwrap()
}

/// A stored game, in the terms of `expected.json`.
fn facts(game: &Game) -> Value {
    let state = game.state();
    let result = match (
        state["outcome"]["result"].as_str(),
        state["outcome"]["winner"].as_str(),
    ) {
        (_, Some("white")) => "1-0",
        (_, Some(_)) => "0-1",
        (Some("draw"), _) => "1/2-1/2",
        _ => "*",
    };
    json!({
        "plies": state["ply"], "result": result, "reason": state["outcome"]["reason"],
        "final_fen": state["position"], "chess960": state["options"]["chess960"],
        "white": state["seats"]["white"]["name"], "black": state["seats"]["black"]["name"],
        "played_on": state["played_on"], "remaining_ms": game.moves().each("remaining_ms"),
    })
}

#[test]
fn each_kind_of_fault_in_real_files_gives_the_right_game() {
    let server = Server::start();
    let cases: Value = serde_json::from_slice(&case("expected.json")).unwrap();
    for (name, expected) in cases.as_object().unwrap() {
        let report = server.import(case(name));
        let imported = report["imported"].as_array().unwrap();
        let stored = expected["stored"].as_array();
        let count = stored.map_or_else(|| expected["games"].clone(), |games| games.len().into());
        assert_eq!(
            (json!(imported.len()), &report["rejected"]),
            (count, &json!([])),
            "{name}"
        );
        for (entry, wanted) in imported.iter().zip(stored.into_iter().flatten()) {
            let found = facts(&server.game(entry["id"].as_str().unwrap()));
            for (field, value) in wanted.as_object().unwrap() {
                let is_one_of = value
                    .as_array()
                    .is_some_and(|all| all.contains(&found[field]));
                assert!(
                    found[field] == *value || is_one_of,
                    "{name}: {field} in {found}"
                );
            }
        }
        let is_warned = imported.iter().any(|entry| entry["warnings"] != json!([]));
        assert!(expected["warning"] != true || is_warned, "{name}");
    }
}

pub fn gzip(text: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(text).unwrap();
    packer.finish().unwrap()
}

fn bzip2(text: &[u8]) -> Vec<u8> {
    let mut packer = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    packer.write_all(text).unwrap();
    packer.finish().unwrap()
}

pub fn zip(files: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    zip_with(CompressionMethod::Deflated, files)
}

fn zip_with(method: CompressionMethod, files: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut packer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        packer
            .start_file(
                *name,
                SimpleFileOptions::default().compression_method(method),
            )
            .unwrap();
        packer.write_all(text.as_ref()).unwrap();
    }
    packer.finish().unwrap().into_inner()
}

#[test]
fn a_packed_body_is_the_same_file_and_a_damaged_one_stores_nothing() {
    let server = Server::start();
    let text = ANNOTATED.as_bytes();
    let bodies = [
        [gzip(&text[..50]), gzip(&text[50..])].concat(),
        zstd::encode_all(text, 1).unwrap(),
        bzip2(text),
        zip_with(CompressionMethod::Bzip2, &[("a.pgn", text)]),
        zip_with(CompressionMethod::Zstd, &[("a.pgn", text)]),
        zip(&[
            ("README", "1. e4 is best"),
            ("__MACOSX/._a.pgn", "1. e4 x"),
            ("a.PGN", ANNOTATED),
        ]),
    ];
    let import = server.request("POST", "/v1/import");
    for body in &bodies {
        let reply = import.clone().body(&body[..body.len() - 9]).send();
        reply.refused_for("invalid_request", "cannot be read");
    }
    assert_eq!(server.list(""), json!([]));
    let same = json!({"imported": [{"id": server.import_one(text).id(), "line": 1, "warnings": []}], "rejected": []});
    for body in &bodies {
        server.import(body).has(same.clone());
    }
    for body in &bodies[..3] {
        let padded = [&body[..], &vec![0; 4 << 20], b"\n"].concat();
        server.import(padded).has(same.clone());
    }
    import
        .header("Content-Encoding", "gzip")
        .body(&bodies[0])
        .send()
        .ok()
        .has(same);
}

#[test]
fn each_file_of_a_zip_is_read_or_named_as_passed_over() {
    let game = |name: &str| format!("[White \"{name}\"]\n\n1. e4 *").into_bytes();
    let picture = Vec::from_iter((0..50_000_u32).map(|n| (n.wrapping_mul(n) >> 7) as u8));
    let report = Server::start().import(zip(&[
        ("a.pgn", game("Ada")),
        ("README", "Games of 2026.\n1. e4 is best".into()),
        ("round 2.txt", game("Bea")),
        ("empty.pgn", Vec::new()),
        ("GAMES", "1. d4 d5 1-0".into()),
        ("board.jpg", picture),
        ("old/c.pgn.gz", gzip(&game("Cy"))),
        ("old/d.zip", zip(&[("d.pgn", game("Di"))])),
    ]));
    let players = json!(["Ada – ?", "Bea – ?", null, "Cy – ?"]);
    assert_eq!(report["imported"].each("players"), players);
    report.has(json!({"rejected": [], "passed_over": [
        {"name": "README", "detail": "README is passed over: it holds no game."},
        {"name": "empty.pgn"},
        {"name": "board.jpg"},
        {"detail": "old/d.zip is passed over: it is a zip archive itself; unpack it first."},
    ]}));
}

#[test]
fn a_file_of_empty_streams_is_refused_and_one_with_a_stream_for_each_game_is_read() {
    let server = Server::start();
    let zstd = |text: &[u8]| zstd::encode_all(text, 1).unwrap();
    for pack in [gzip, bzip2, zstd] {
        let import = server.request("POST", "/v1/import");
        let reply = import.body(pack(b"").repeat(100_000)).send();
        reply.refused_for("invalid_request", "more packing than text");
        let report = server.import(pack(b"1. e4 *\n").repeat(100));
        assert_eq!(report["imported"].items().len(), 100);
    }
}

#[test]
fn a_report_counts_the_games_that_it_has_no_room_to_list() {
    // Its message would quote the whole of `ply`.
    let line = json!({"kind": "chess", "moves": [], "ply": "x".repeat(2000)});
    let last =
        json!({"kind": "chess", "moves": [], "outcome": {"result": "draw", "reason": "recorded"}});
    let report = Server::start().import(format!("{line}\n").repeat(10_000) + &last.to_string());
    let listed = report["rejected"].items();
    assert!(listed[0]["detail"].text().len() < 600);
    assert!(report.to_string().len() < 5 << 20);
    report.has(json!({"imported": [{"index": 10_001}], "omitted": {"imported": 0, "rejected": 10_000 - listed.len()}}));
}

#[test]
fn a_file_too_large_to_hold_gives_each_game_once_and_in_order() {
    let line = format!("{{\"kind\":1,\"a\":\"{}\"}}\n", "x".repeat(1 << 20));
    let report = Server::start().import(line.repeat(20));
    assert_eq!(report["rejected"].each("line"), Value::from_iter(1..=20));
}

#[test]
fn the_size_limit_holds_for_the_unpacked_text() {
    let server = Server::start();
    let mebibyte = zstd::encode_all(&vec![b' '; 1 << 20][..], 1).unwrap();
    let import = server
        .request("POST", "/v1/import")
        .body(mebibyte.repeat(5000));
    import.send().refused_for("too_large", "64 MiB, unpacked");
}

#[test]
fn an_encoding_is_detected_with_a_warning_or_else_named() {
    let server = Server::start();
    let import = server.request("POST", "/v1/import");
    let file = |name| format!("[White \"{name}\"]\n\n1. e4 *");
    for (encoding, query, name, warnings) in [
        (WINDOWS_1251, "", "Карпов", json!(["encoding_guessed"])),
        (KOI8_R, "encoding=KOI8-R", "Со", json!([])),
    ] {
        let body = encoding.encode(&file(name)).0.into_owned();
        let entry = import.clone().query(query).body(body).send().ok()["imported"][0].take();
        assert_eq!(entry["warnings"].each("code"), warnings);
        for warning in entry["warnings"].items() {
            let detail = warning["detail"].text();
            assert!(
                detail.contains("windows-1251, which gives \"Карпов\"")
                    && detail.contains("encoding=")
            );
        }
        assert_eq!(
            facts(&server.game(entry["id"].as_str().unwrap()))["white"],
            name
        );
    }
    let reply = import.query("encoding=runes").body(file("Ada")).send();
    reply.refused_for("invalid_request", "name of an encoding");
}

#[test]
fn a_rejection_names_the_players_the_move_and_the_line() {
    let report = Server::start().import(format!("\n{}", ANNOTATED.replace("2. Nf3?!", "\n2. Nf4")));
    let rejected = &report["rejected"][0];
    rejected.has(
        json!({"line": 2, "fault_line": 11, "move_number": 2, "players": "Müller, Zoë – Ada"}),
    );
    assert!(
        rejected["detail"]
            .as_str()
            .unwrap()
            .ends_with(" (Müller, Zoë – Ada, move 2, line 11)")
    );
}
