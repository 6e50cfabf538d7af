//! How long a game takes to draw.

use std::time::Instant;

use plyboard::internals::domain::rules::Kind;
use serde_json::json;

use crate::games::unfinished;
use crate::report::{Report, median, ms};
use crate::rig::{Database, Engine, Server};

pub async fn measure() {
    let database = Database::fresh(Engine::Sqlite);
    let server = database.serve();
    let report = Report::default();
    let (time, size) = fetch(&server, Kind::Chess, 80, "game.gif").await;
    report.under(500.0, "ms", "GIF of an 80-ply chess game", time);
    report.under(1000.0, "kB", "its size", size);
    for (name, kind, plies, file) in [
        (
            "GIF of a 40-ply Ultimate game",
            Kind::Ultimate,
            40,
            "game.gif",
        ),
        ("PNG of a chess board", Kind::Chess, 20, "board.png"),
    ] {
        let (time, size) = fetch(&server, kind, plies, file).await;
        report.figure(name, time, "ms");
        report.figure("its size", size, "kB");
    }
}

/// The median milliseconds and kilobytes over seven random games.
async fn fetch(server: &Server, kind: Kind, plies: usize, file: &str) -> (f64, f64) {
    let mut connection = server.connect().await;
    let (mut times, mut sizes) = (Vec::new(), Vec::new());
    for seed in 0..7 {
        let moves = unfinished(kind, plies, seed).moves;
        let moves = Vec::from_iter(moves.iter().map(|mv| json!({"move": mv})));
        let record = json!({"kind": kind.name(), "moves": moves, "outcome": {"result": "none", "reason": "recorded"}});
        let report = connection.post("/v1/import", &record.to_string()).await;
        let id = report["imported"][0]["id"].as_str().expect("an id");
        let (path, began) = (format!("/v1/games/{id}/{file}"), Instant::now());
        let bytes = server.connect().await.start_answer(&path).await;
        times.push(ms(began.elapsed()));
        sizes.push(bytes as f64 / 1000.0);
    }
    (median(times), median(sizes))
}
