//! Postgres's own processor time for a move and for a game, under one, two and four servers.

use futures_util::future::join_all;

use crate::moves::{CONNECTIONS, Work};
use crate::report::{Report, median};
use crate::rig::{Database, Engine, postgres_seconds};

const GAMES_EACH: usize = 60;

pub async fn measure() {
    for servers in [1, 2, 4] {
        let mut runs = Vec::new();
        for _ in 0..3 {
            runs.push(costs(servers).await);
        }
        let report = Report::about(format!("{servers} servers"));
        report.figure(
            "creating a game",
            median(runs.iter().map(|run| run[0])),
            "µs",
        );
        report.figure(
            "a move, with its share of the game's end",
            median(runs.iter().map(|run| run[1])),
            "µs",
        );
    }
}

/// The connections are spread over the servers. They create all their games, and then play them.
async fn costs(servers: usize) -> [f64; 2] {
    let (database, work) = (Database::fresh(Engine::Postgres), Work::nine_move_draw());
    let servers = Vec::from_iter((0..servers).map(|_| database.serve()));
    let mut connections = join_all(
        servers
            .iter()
            .cycle()
            .take(CONNECTIONS)
            .map(|server| server.connect()),
    )
    .await;
    let began = postgres_seconds();
    let tables = join_all(connections.iter_mut().map(async |connection| {
        let mut tables = Vec::new();
        for _ in 0..GAMES_EACH {
            tables.push(work.table(connection, &Default::default()).await);
        }
        tables
    }))
    .await;
    let created = postgres_seconds();
    let played = join_all(
        connections
            .iter_mut()
            .zip(tables)
            .map(async |(connection, tables)| {
                let mut moves = 0;
                for table in tables {
                    moves += work.play(connection, table).await.len();
                }
                moves
            }),
    );
    let moves: usize = played.await.into_iter().sum();
    let games = CONNECTIONS * GAMES_EACH;
    [
        (created - began) / games as f64,
        (postgres_seconds() - created) / moves as f64,
    ]
    .map(|seconds| seconds * 1e6)
}
