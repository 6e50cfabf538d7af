//! Networks and servers that misbehave.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use super::{User, assert_harmless};
use crate::harness::{Api, Json, Server, eventually, json};

/// Hands each connection and its one request to `handle`. Gives the URL.
pub fn listening(handle: impl Fn(TcpStream, String) + Send + Sync + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let handle = Arc::new(handle);
    thread::spawn(move || {
        for connection in listener.incoming().flatten() {
            let handle = handle.clone();
            thread::spawn(move || {
                let request = read_request(&connection);
                handle(connection, request);
            });
        }
    });
    url
}

fn read_request(connection: &TcpStream) -> String {
    let (mut reader, mut request) = (BufReader::new(connection), String::new());
    while reader.read_line(&mut request).unwrap_or(0) > 2 {}
    let head = request.to_lowercase();
    let length = head
        .lines()
        .find_map(|line| line.strip_prefix("content-length: "));
    let mut body = reader.take(length.map_or(0, |length| length.parse().unwrap()));
    body.read_to_string(&mut request).unwrap();
    request
}

/// `answer` is given the number of requests so far.
pub fn answering(answer: impl Fn(usize) -> String + Send + Sync + 'static) -> String {
    let count = AtomicUsize::new(0);
    listening(move |mut connection, _| {
        let answer = answer(count.fetch_add(1, SeqCst));
        connection.write_all(answer.as_bytes()).ok();
    })
}

/// Passes requests on to wherever the server now is, but not the answers that `loses` picks.
fn relay(api: &Api, loses: impl Fn(&str) -> bool + Send + Sync + 'static) -> String {
    let api = api.clone();
    listening(move |mut client, request| {
        let Ok(mut server) = TcpStream::connect(api.url().trim_start_matches("http://")) else {
            return;
        };
        let closing = request.replacen("\r\n", "\r\nConnection: close\r\n", 1);
        server.write_all(closing.as_bytes()).ok();
        match loses(&request) {
            true => server.read(&mut [0]).ok(),
            false => io::copy(&mut server, &mut client).ok().map(|_| 0),
        };
        client.shutdown(Shutdown::Both).ok();
    })
}

fn problem(status: u16, code: &str, detail: &str, header: &str) -> String {
    let body = json!({"type": "", "title": "", "status": status, "code": code, "detail": detail});
    format!("HTTP/1.1 {status} No\r\n{header}Connection: close\r\n\r\n{body}")
}

#[test]
fn a_move_whose_answer_is_lost_is_sent_again_and_played_once() {
    let (server, moves) = (Server::start(), Arc::new(Mutex::new(Vec::new())));
    let seen = moves.clone();
    let url = relay(&server, move |request| {
        let mut moves = seen.lock().unwrap();
        let is_move = request.contains("/moves?expected_version=0 ");
        moves.extend(is_move.then(|| request.to_owned()));
        is_move && moves.len() == 1
    });
    let arguments = format!("play --two-players --listed --server {url}");
    let ended = User::new().run(&arguments, "b2\n");
    assert!(!ended.said(&["X plays b2."]).out.contains("changed"));
    let moves = moves.lock().unwrap();
    assert!(moves[0].to_lowercase().contains("idempotency-key: "));
    assert_eq!(moves[..], [moves[0].clone(), moves[0].clone()]);
    server.list("").has(json!([{"version": 1}]));
}

/// Loses the first answer to each request that begins with one of `starts`.
fn losing_once(api: &Api, starts: &[&'static str]) -> String {
    let waiting = Mutex::new(starts.to_vec());
    relay(api, move |request| {
        let mut waiting = waiting.lock().unwrap();
        let place = waiting.iter().position(|start| request.starts_with(start));
        place.map(|place| waiting.remove(place)).is_some()
    })
}

#[test]
fn a_guests_new_game_whose_answer_is_lost_is_made_once() {
    let server = Server::start();
    let url = losing_once(&server, &["POST /v1/games "]);
    let arguments = format!("play --two-players --listed --server {url}");
    User::new().run(&arguments, "b2\n").said(&["X plays b2."]);
    server.list("").has(json!([{"version": 1}]));
}

#[test]
fn an_import_whose_answers_are_lost_is_one_import_that_can_be_undone() {
    let (server, user) = (Server::start(), User::new());
    let url = losing_once(&server, &["POST /v1/imports ", "POST /v1/import?"]);
    let ended = user.run(&format!("import - --server {url}"), "1. e4 *");
    ended.said(&["Imported 1 game; 0 already stored"]);
    let (_, undo) = ended.err.trim().split_once(": plyboard ").unwrap();
    user.run(undo, "").said(&["undone"]);
    assert_eq!(server.list(""), json!([]));
}

#[test]
fn an_import_that_is_killed_before_its_first_answer_can_be_undone() {
    let (server, user) = (Server::start(), User::new());
    let url = relay(&server, |request| request.starts_with("POST /v1/import?"));
    user.write("club.pgn", "1. e4 *");
    let run = user.start(&format!("import club.pgn --server {url}"));
    eventually("the game", || server.list("").get(0).map(drop));
    drop(run);
    let list = user.run(&format!("import --list --server {url}"), "");
    let id = &list.said(&["club.pgn: 1 game"]).out[..16];
    (user.run(&format!("import --undo {id} --server {url}"), "")).said(&["undone"]);
    assert_eq!(server.list(""), json!([]));
}

#[test]
fn a_game_is_followed_across_a_restart_with_no_move_lost_or_doubled() {
    let (mut server, user) = (Server::start(), User::new());
    let game = server.create(json!({"kind": "chess", "seats": {"black": {"open": true}}}));
    let url = relay(&server, |_| false);
    let mut run = user.start(&format!("play {url}/#/games/{}", game.id()));
    run.shows("White to move.");
    game.mv("white", "e4").ok();
    run.send("e5\n");
    run.shows("Black plays e5.");
    server.kill();
    run.shows("The connection is lost.");
    server.restart();
    game.mv("white", "Nf3").ok();
    run.send("Nc6\nhistory\n");
    let ended = run.end();
    ended.said(&["Connected again.", "Moves made: 1. e4 e5 2. Nf3 Nc6\n"]);
    assert_eq!(ended.out.matches(" plays ").count(), 4);
}

#[test]
fn an_import_waits_as_long_as_it_is_told_to_and_tries_again() {
    let report = json!({"imported": [{"index": 1, "id": "a", "duplicate": false}], "rejected": []});
    let import = json!({"id": "a", "token": "t", "name": null, "created_at": "", "games": 0});
    let url = answering(move |count| match count {
        0 => format!("HTTP/1.1 201 Created\r\nConnection: close\r\n\r\n{import}"),
        1 => problem(429, "rate_limited", "Slow down.", "Retry-After: 1\r\n"),
        2 => problem(503, "unavailable", "Not now.", ""),
        _ => format!("HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{report}"),
    });
    let began = Instant::now();
    let ended = User::new().run(&format!("import - --server {url}"), "1. e4 *");
    ended.said(&["Imported 1 game;"]);
    assert!(began.elapsed() >= Duration::from_secs(1));
}

#[test]
fn a_servers_words_cannot_drive_the_terminal() {
    let url = answering(|_| problem(400, "invalid_request", "No\u{1b}[2J\nmore\u{9b}", ""));
    for command in ["play", "export"] {
        let said = User::new().is_refused(&format!("{command} --server {url}"));
        assert_eq!(said, "plyboard: No�[2J more�\n");
        assert_harmless(&said);
    }
}

#[test]
fn another_kind_of_server_is_named_as_such() {
    let url = answering(|_| "HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\n<html>".into());
    for command in ["play", "export"] {
        let said = User::new().is_refused(&format!("{command} --server {url}"));
        assert!(
            said.contains("does not answer as a Plyboard server"),
            "{said}"
        );
    }
}

#[test]
fn a_broken_export_fails_and_cannot_pass_for_a_whole_one() {
    let game = "[Event \"?\"]\n\n1. e4 *\n\n";
    let head =
        "HTTP/1.1 200 OK\r\nContent-Type: application/x-chess-pgn\r\nTransfer-Encoding: chunked";
    let url = answering(move |_| format!("{head}\r\n\r\n{:x}\r\n{game}\r\n", game.len()));
    let user = User::new();
    user.write("club.pgn", "last week's");
    let said = user.is_refused(&format!("export -o club.pgn --server {url}"));
    assert!(said.contains("the export is incomplete"), "{said}");
    assert_eq!(user.read("club.pgn"), "last week's");

    let piped = user.run(&format!("export --format pgn --server {url}"), "");
    assert_eq!(piped.code, Some(1));
    assert_eq!(piped.out, user.read("club.pgn.incomplete"));
    let report = Server::start().import(&piped.out);
    report.has(json!({"imported": [{"index": 1}], "rejected": [{"index": 2}]}));
}
