//! Checks against cases and files whose expected values were worked out with python-chess.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use super::score::Score;
use super::*;

fn cases(kind: &str) -> Vec<Value> {
    let text = include_str!("../../../../tests/data/chess-cases.json");
    let mut cases: Vec<Value> = serde_json::from_str(text).unwrap();
    cases.retain(|case| case["kind"] == kind);
    assert!(!cases.is_empty());
    cases
}

fn assert_tags(record: &Record, case: &Value) {
    for (name, value) in case["expect"]["tags"].as_object().into_iter().flatten() {
        assert_eq!(record.setup.header.tags.get(name), value.as_str(), "{case}");
    }
}

fn marker(record: &Record) -> &'static str {
    Score::of(Some(outcome(record))).marker()
}

#[test]
fn the_import_cases_give_what_they_expect() {
    for case in cases("pgn_import") {
        let (text, expect) = (case["pgn"].as_str().unwrap(), &case["expect"]);
        if expect["accepted"] == false {
            let rejection = only(text).unwrap_err();
            assert_eq!(expect["bad_ply"], rejection.ply.unwrap(), "{case}");
            let target = &expect["bad_move"].as_str().unwrap()[1..];
            assert!(rejection.cause.to_string().contains(target), "{case}");
            continue;
        }
        let record = record(text);
        assert_eq!(expect["plies"], record.end.ply(), "{case}");
        assert_eq!(expect["fen_after"], record.end.position.text(), "{case}");
        assert_eq!(marker(&record), expect["result"].as_str().unwrap_or("*"));
        assert_tags(&record, &case);
    }
}

#[test]
fn the_export_cases_give_what_they_expect() {
    for case in cases("pgn_export") {
        let moves = case["moves"].as_array().unwrap();
        let moves: Vec<&str> = moves.iter().filter_map(Value::as_str).collect();
        let text = export(&created(case["fen"].as_str(), &moves));
        assert_eq!(case["expect"]["movetext"], movetext(&text));
        assert_tags(&record(&text), &case);
    }
}

#[test]
#[ignore = "needs PLYBOARD_TEST_DATA and python-chess"]
fn real_files_give_the_expected_games_and_survive_a_round_trip() {
    let data = std::env::var_os("PLYBOARD_TEST_DATA").expect("PLYBOARD_TEST_DATA is not set");
    let folder = PathBuf::from(data).join("pgn");
    let mut python_chess = Command::new("tests/outside/read_games.py");
    let output = python_chess.arg(&folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let table = String::from_utf8(output.stdout).unwrap();
    let mut files: BTreeMap<&str, Vec<Vec<&str>>> = BTreeMap::new();
    for row in table.lines() {
        let row: Vec<&str> = row.split('\t').collect();
        files.entry(row[0]).or_default().push(row);
    }
    let paths = folder.read_dir().unwrap().map(|file| file.unwrap().path());
    let count = paths.filter(|path| path.extension().is_some_and(|end| end == "pgn"));
    assert_eq!(files.len(), count.count());

    for (file, rows) in files {
        let games = import(std::fs::read(folder.join(file)).unwrap());
        assert_eq!(games.len(), rows.len(), "{file}");
        for (game, row) in games.into_iter().zip(rows) {
            match game {
                Ok(record) => {
                    let (plies, fen) = (record.end.ply().to_string(), record.end.position.text());
                    assert_eq!([&plies, marker(&record), &fen], row[2..], "{row:?}");
                    round_trip::assert_survives(&record.setup);
                }
                Err(rejection) => {
                    assert!(is_named(&rejection, row[4]), "{rejection:?} for {row:?}")
                }
            }
        }
    }
}

fn is_named(rejection: &Rejection, expected: &str) -> bool {
    match (&rejection.cause, rejection.ply) {
        (Cause::UnsupportedVariant(_), _) => expected == "rejected: unsupported variant",
        (Cause::Move(_), Some(ply)) => expected.ends_with(&format!("at ply {ply} is illegal")),
        _ => false,
    }
}
