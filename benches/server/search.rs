//! The search index of a million games: building it, and what it answers.

use std::time::{Duration, Instant};

use crate::archive::GAMES;
use crate::games::{PLAYERS, player};
use crate::http::Connection;
use crate::report::{Report, median, ms};
use crate::rig::{Database, Engine, Server};

const BEHIND: &str = "SELECT last_key - CAST((SELECT coalesce(sum(last_key - block * 2048 + 1), 1) - 1 FROM index_blocks) AS BIGINT) FROM game_counter";

/// A last few games may wait for the next sweep, so those count as none.
pub async fn unindexed(database: &Database) -> i64 {
    (database.number(BEHIND).await.expect("a count") - 1024).max(0)
}

pub async fn until_indexed(database: &Database) {
    while unindexed(database).await > 0 {
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
}

/// From nothing, as for a database of the first release.
pub async fn build_index(database: &Database, report: &Report) {
    database.number("DELETE FROM index_blocks").await;
    let (_server, began) = (database.serve(), Instant::now());
    until_indexed(database).await;
    let per_s = GAMES as f64 / began.elapsed().as_secs_f64();
    report.at_least(10_000.0, "games a second", "building the index", per_s);
}

pub async fn index_size(database: &Database, engine: Engine, report: &Report) {
    let size = match engine {
        Engine::Sqlite => {
            "SELECT sum(pgsize) FROM dbstat WHERE name IN ('index_blocks', 'index_pages', 'likenesses')"
        }
        Engine::Postgres => {
            database
                .number("VACUUM FULL index_blocks, index_pages")
                .await;
            "SELECT pg_total_relation_size('index_blocks') + pg_total_relation_size('index_pages') + pg_total_relation_size('likenesses')"
        }
    };
    let bytes = database.number(size).await.expect("a size") as f64;
    report.under(1000.0, "bytes a game", "the index", bytes / GAMES as f64);
}

/// Starts a server, and times a first search that comes after `pause`.
pub async fn first_search(database: &Database, pause: Duration, report: &Report) -> Server {
    let server = database.serve();
    tokio::time::sleep(pause).await;
    let began = Instant::now();
    server.connect().await.get("/v1/stats").await;
    let name = format!("a first search, {} s after the start", pause.as_secs());
    report.figure(&name, ms(began.elapsed()), "ms");
    server
}

pub async fn measure(server: &Server, games: u64, report: &Report) {
    let mut connection = server.connect().await;
    assert_eq!(connection.get("/v1/stats").await["games"], games);

    let [busiest, usual, rarest] = [0, 100, PLAYERS - 1].map(player);
    let mut positions = Vec::new();
    let (middle, late) = (GAMES / 400, GAMES / 200 - 10);
    for (event, ply) in [(9, 0), (9, 2), (9, 8), (9, 70), (middle, 70), (late, 70)] {
        let page = connection
            .get(&format!("/v1/games?kind=chess&tag=Event:Event{event}"))
            .await;
        let mut games = page["games"].as_array().into_iter().flatten();
        let id = games
            .find(|game| game["ply"].as_u64() > Some(70))
            .and_then(|game| game["id"].as_str());
        let view = connection
            .get(&format!(
                "/v1/games/{}/positions/{ply}",
                id.expect("a long game")
            ))
            .await;
        let fen = view["position"]
            .as_str()
            .expect("a position")
            .replace(' ', "+");
        positions.push(format!("games?kind=chess&position={fen}"));
    }
    let filters = [
        "event=event12",
        "event=none",
        "eco=B20-B99",
        "eco=E99",
        "opening=sicilian",
        "opening=benko+gambit",
        "min_rating=2590",
        "max_rating=2000",
        "sort=played_on",
        "sort=-played_on",
        "sort=-played_on&eco=B20-B99",
        &format!("player_like={busiest}"),
        &format!("player_like={rarest}"),
        &format!("player_like={busiest}&opponent={usual}"),
        &format!("player_like={usual}&player_side=black&player_result=loss"),
    ];
    let filters = filters.map(|filter| format!("games?{filter}"));
    let explored = [
        "",
        "&moves=e4",
        "&moves=e4,c5",
        "&moves=d4,Nf6,c4",
        "&moves=e4,e5,Nf3,Nc6,Bb5",
        "&since=2024-01-01",
    ]
    .map(|rest| format!("explorer?kind=chess{rest}"));
    let personal = [&busiest, &rarest].map(|name| {
        [
            format!("stats?player={name}"),
            format!("explorer?kind=chess&player_like={name}"),
        ]
    });
    let began = Instant::now();
    connection.get("/v1/explorer?kind=chess").await;
    report.figure(
        "the explorer's first look at the start",
        ms(began.elapsed()),
        "ms",
    );
    for (name, limit, paths) in [
        ("the explorer in the opening", Some(20.0), &explored[..]),
        ("a page by position", Some(100.0), &positions),
        (
            "a page by words, opening or rating, or sorted",
            Some(20.0),
            &filters,
        ),
        (
            "one player's statistics or explorer",
            Some(200.0),
            personal.as_flattened(),
        ),
        (
            "all statistics, or names",
            None,
            &["stats".into(), "names?q=player1".into()],
        ),
    ] {
        let mut times = Vec::new();
        for path in paths {
            times.push((time(&mut connection, path).await, path));
        }
        times.sort_by(|a, b| b.0.total_cmp(&a.0));
        report.figure(
            &format!("{name}, the median of {}", times.len()),
            median(times.iter().map(|it| it.0)),
            "ms",
        );
        let (slowest, name) = (times[0].0, format!("slowest: {:.60}", times[0].1));
        match limit {
            Some(limit) => report.under(limit, "ms", &name, slowest),
            None => report.figure(&name, slowest, "ms"),
        }
    }
    report.figure("the server's memory after those", server.memory_mb(), "MB");
}

pub async fn time(connection: &mut Connection, path: &str) -> f64 {
    let mut runs = Vec::new();
    for _ in 0..3 {
        let began = Instant::now();
        connection.call("GET", &format!("/v1/{path}"), "", "").await;
        runs.push(ms(began.elapsed()));
    }
    median(runs)
}
