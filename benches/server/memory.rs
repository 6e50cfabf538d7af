//! Resident memory: idle, with many streams open, and over ten minutes of load.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::http::Table;
use crate::moves::{ROUNDS, Work, speed};
use crate::report::Target::Under;
use crate::report::{figure, judged, median};
use crate::rig::{Database, Engine};

const STREAMS: usize = 10_000;

pub async fn measure() {
    for engine in Engine::BOTH {
        let (mut idle, mut streaming) = (Vec::new(), Vec::new());
        for _ in 0..3 {
            let database = Database::fresh(engine);
            let server = database.serve();
            tokio::time::sleep(Duration::from_secs(2)).await;
            idle.push(server.memory_mb());
            let mut streams = Vec::new();
            for _ in 0..STREAMS / 50 {
                let stream = async || {
                    let mut connection = server.connect().await;
                    let table = Table::create(&mut connection, &json!({"kind": "chess"})).await;
                    connection
                        .start_stream(&format!("/v1/games/{}/events", table.id))
                        .await;
                    assert!(connection.event().await.is_some());
                    connection
                };
                streams.extend(futures_util::future::join_all((0..50).map(|_| stream())).await);
            }
            streaming.push(server.memory_mb());
        }
        judged(
            &format!("{}: idle", engine.name()),
            median(idle),
            "MB",
            Under(30.0),
        );
        judged(
            &format!("{}: 10,000 streams, each on its own game", engine.name()),
            median(streaming),
            "MB",
            Under(300.0),
        );
    }
}

pub async fn soak() {
    let (database, work) = (Database::fresh(Engine::Sqlite), Work::nine_move_draw());
    let (server, began) = (database.serve(), Instant::now());
    let mut by_minute = Vec::new();
    for minute in 1..=10 {
        let mut readings = Vec::new();
        while began.elapsed() < Duration::from_secs(60 * minute) {
            speed(&server, &work, ROUNDS / 4).await;
            readings.push(server.memory_mb());
        }
        by_minute.push(median(readings));
        figure(
            &format!("under full load, minute {minute}"),
            by_minute[by_minute.len() - 1],
            "MB",
        );
    }
    judged(
        "growth from the second minute to the tenth",
        100.0 * (by_minute[9] / by_minute[1] - 1.0),
        "%",
        Under(10.0),
    );
}
