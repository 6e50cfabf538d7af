//! How the streams of Lichess's API end, which decides whether its clients come back.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use crate::harness::*;
use crate::lichess::{against_guest, bot, call, follow};
use crate::operations::ADMIN_KEY;
use crate::tournaments::keyed;

/// The chunked answer's lines as they are on the wire, after the first line of `begins`.
fn raw_lines(request: Request, begins: &str) -> impl Iterator<Item = String> + use<> {
    let lines = BufReader::new(request.unanswered()).lines();
    let mut lines = lines.map_while(Result::ok);
    lines.find(|line| line.starts_with(begins)).unwrap();
    lines
}

#[test]
fn a_stopping_server_breaks_streams_off_and_refuses_new_ones() {
    let mut server = Server::start();
    let bot = bot(&server, "Bot");
    let (game, _) = against_guest(&bot, json!({"kind": "chess"}));
    let paths = [
        "/api/stream/event".into(),
        format!("/api/bot/game/stream/{}", game.id()),
    ];
    // Each of these lacks its last two bytes, so it is answered only once the server is stopping.
    let unfinished = |method: &str, path: &str, rest: &str| {
        let (address, token) = (bot.url().replace("http://", ""), bot.token());
        let mut connection = TcpStream::connect(&address).unwrap();
        let head = format!("{method} {path} HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n");
        write!(connection, "{head}Authorization: Bearer {token}\r\n{rest}").unwrap();
        move || {
            let mut answer = String::new();
            let sent = connection.write_all(b"\r\n");
            let _ = sent.and_then(|()| connection.read_to_string(&mut answer));
            answer
        }
    };
    let late_streams = paths.each_ref().map(|path| unfinished("GET", path, ""));
    let mut late_seek = unfinished("POST", "/api/board/seek", "Content-Length: 8\r\n\r\ntime=3");
    let open = [
        raw_lines(bot.request("GET", &paths[0]), "{"),
        raw_lines(bot.request("GET", &paths[1]), "{"),
        raw_lines(call(&bot, "board/seek").body("time=5"), "HTTP/1.1 200"),
    ];
    std::thread::scope(|scope| {
        scope.spawn(|| assert!(server.terminate().success()));
        for mut lines in open {
            // The empty chunk that ends an answer properly.
            assert!(!lines.any(|line| line == "0"));
        }
        for mut finish in late_streams {
            // The server may already have closed a connection whose request had not begun.
            let answer = finish();
            assert!(
                answer.is_empty() || answer.starts_with("HTTP/1.1 503"),
                "{answer}"
            );
        }
        let answer = late_seek();
        let (head, body) = answer.split_once("\r\n\r\n").unwrap();
        assert!(head.starts_with("HTTP/1.1 503"), "{answer}");
        let error: Value = serde_json::from_str(body).unwrap();
        assert!(error["error"].text().contains("stopping"));
        // BotLi would take a line of JSON for an event.
        assert!(serde_json::from_str::<Value>(body.lines().next().unwrap()).is_err());
    });
    server.restart();
    assert_eq!(server.get("/v1/challenges").ok()["challenges"], json!([]));
}

#[test]
fn the_stream_of_a_deleted_game_ends_as_aborted() {
    let server = keyed();
    let bot = bot(&server, "Bot");
    let (game, _) = against_guest(&bot, json!({"kind": "chess", "moves": ["e4"]}));
    let states = follow(&bot, &format!("bot/game/stream/{}", game.id()));
    let deleting = game.request("DELETE", "").bearer(ADMIN_KEY);
    deleting.send().with_status(204);
    Value::from_iter(states).has(
        json!([{"type": "gameFull"}, {"type": "gameState", "moves": "e2e4", "status": "aborted"}]),
    );
}
