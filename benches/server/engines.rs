//! How fast the engines search inside the server, where a build's settings show.

use std::time::{Duration, Instant};

use plyboard::internals::domain::rules::Kind;
use serde_json::json;
use tokio::time::sleep;

use crate::games::unfinished;
use crate::report::{Report, median};
use crate::rig::{Database, Engine, Server};

pub async fn measure() {
    let database = Database::fresh(Engine::Sqlite);
    let server = database.serve();
    let mut connection = server.connect().await;
    let report = Report::default();
    for kind in [Kind::Chess, Kind::Ultimate] {
        let mut rates = Vec::new();
        for seed in 0..7 {
            let moves = unfinished(kind, 10, seed).moves;
            let request = json!({"kind": kind.name(), "moves": moves, "time_ms": 1000});
            let began = Instant::now();
            let analysis = connection.post("/v1/analysis", &request.to_string()).await;
            let nodes = analysis["nodes"].as_f64().expect("a count");
            rates.push(nodes / began.elapsed().as_secs_f64());
        }
        let name = format!("analysis of {}", kind.name());
        report.figure(&name, median(rates), "nodes/s");
    }
    let seconds = review_time(&server).await;
    report.under(10.0, "s", "review of an 80-ply chess game", seconds);
}

async fn review_time(server: &Server) -> f64 {
    let mut connection = server.connect().await;
    let mut seconds = Vec::new();
    for seed in 0..3 {
        let moves = unfinished(Kind::Chess, 80, seed).moves;
        let moves: String = moves.iter().map(|mv| format!("{mv} ")).collect();
        let report = connection
            .post("/v1/import", &format!("[Event \"Review\"]\n\n{moves}*"))
            .await;
        let path = format!(
            "/v1/games/{}/review",
            report["imported"][0]["id"].as_str().expect("an id")
        );
        let began = Instant::now();
        let mut review = connection.post(&path, "").await;
        while review["status"] != "done" {
            assert_ne!(review["status"], "failed");
            sleep(Duration::from_millis(50)).await;
            review = connection.get(&path).await;
        }
        seconds.push(began.elapsed().as_secs_f64());
    }
    median(seconds)
}
