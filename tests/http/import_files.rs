//! Import of files as people bring them: careless, packed, or in an old encoding.

use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use encoding_rs::{KOI8_R, WINDOWS_1251};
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
            assert!(
                expected["warning"] != true || entry["warnings"] != json!([]),
                "{name}"
            );
        }
    }
}

pub fn gzip(text: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(text).unwrap();
    packer.finish().unwrap()
}

pub fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut packer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        packer
            .start_file(*name, SimpleFileOptions::default())
            .unwrap();
        packer.write_all(text.as_bytes()).unwrap();
    }
    packer.finish().unwrap().into_inner()
}

#[test]
fn a_packed_body_is_the_same_file_and_a_damaged_one_stores_nothing() {
    let server = Server::start();
    let text = ANNOTATED.as_bytes();
    let mut bzip2 = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    bzip2.write_all(text).unwrap();
    let bodies = [
        [gzip(&text[..50]), gzip(&text[50..])].concat(),
        zstd::encode_all(text, 1).unwrap(),
        bzip2.finish().unwrap(),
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
    import
        .header("Content-Encoding", "gzip")
        .body(&bodies[0])
        .send()
        .ok()
        .has(same);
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
