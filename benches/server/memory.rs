//! Resident memory: idle, with many streams open, and over ten minutes of load.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::http::Table;
use crate::moves::{ROUNDS, Work, speed};
use crate::report::{Report, median};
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
        let report = Report::about(engine);
        report.under(25.0, "MB", "idle", median(idle));
        let name = "10,000 streams, each on its own game";
        report.under(300.0, "MB", name, median(streaming));
        let mut runs = Vec::new();
        for _ in 0..3 {
            runs.push(with_accounts_listening(engine).await);
        }
        report.under(
            300.0,
            "MB",
            "10,000 streams, each of its own account",
            median(runs),
        );
    }
}

async fn with_accounts_listening(engine: Engine) -> f64 {
    let database = Database::fresh(engine);
    let (server, mut streams) = (database.serve(), Vec::new());
    let stream = async || {
        let mut connection = server.connect().await;
        let token = connection.sign_up().await;
        connection.start_stream_as(&token, "/v1/me/events").await;
        connection
    };
    for _ in 0..STREAMS / 50 {
        streams.extend(futures_util::future::join_all((0..50).map(|_| stream())).await);
    }
    server.memory_mb()
}

pub async fn soak() {
    let (database, work) = (Database::fresh(Engine::Sqlite), Work::nine_move_draw());
    let (server, began) = (database.serve(), Instant::now());
    let (report, mut by_minute) = (Report::default(), Vec::new());
    for minute in 1..=10 {
        let mut readings = Vec::new();
        while began.elapsed() < Duration::from_secs(60 * minute) {
            speed(&server, &work, ROUNDS / 4).await;
            readings.push(server.memory_mb());
        }
        let memory = median(readings);
        report.figure(&format!("under full load, minute {minute}"), memory, "MB");
        by_minute.push(memory);
    }
    let name = "growth from the second minute to the tenth";
    report.under(10.0, "%", name, 100.0 * (by_minute[9] / by_minute[1] - 1.0));
}
