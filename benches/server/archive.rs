//! A million stored games: lists, searches, a full export, start-up and moves.

use std::time::{Duration, Instant};

use crate::games::{Archive, PLAYERS, player};
use crate::import::import;
use crate::moves::{ROUNDS, Work, speed};
use crate::report::{Report, median, ms};
use crate::rig::{Database, Engine, Server};
use crate::{reviews, search, upgrade};

/// The archive takes minutes to build, so those of these parts that are asked for together share one.
pub const PARTS: [&str; 3] = ["upgrade", "million", "export"];
pub const GAMES: u64 = 1_000_000;
const DEPTHS: [&str; 3] = ["first page", "half way", "near the end"];

fn queries() -> Vec<String> {
    let plain = [
        "",
        "kind=chess",
        "kind=ultimate",
        "status=finished",
        "status=waiting",
        "result=win",
        "result=none",
        "winner=white",
        "winner=o",
        "reason=resignation",
        "reason=aborted",
        "tag=Site:Club",
        "tag=Site:Town77",
        "tag=Event:Event12",
        "tag=Board:3",
        "since=2016-06-01",
        "since=2025-12-30",
        "until=2025-06-01",
        "until=2019-01-01",
        "until=2016-01-01",
        "since=2018-03-03&until=2018-03-03",
    ];
    let mut queries = Vec::from(plain.map(String::from));
    for name in [0, 100, PLAYERS - 1].map(player) {
        let losses = "player_side=black&player_result=loss&since=2025-03-01";
        queries.extend([format!("player={name}"), format!("player={name}&{losses}")]);
    }
    queries
}

/// With `PLYBOARD_EARLIER_BIN`, the archive comes from an upgrade, whichever of the `parts` are asked for.
pub async fn measure(parts: &[&str]) {
    let earlier = std::env::var("PLYBOARD_EARLIER_BIN").ok();
    if earlier.is_none() && parts.contains(&"upgrade") {
        println!("The upgrade is left out, because PLYBOARD_EARLIER_BIN is not set.");
        if parts.len() == 1 {
            return;
        }
    }
    for engine in Engine::BOTH {
        let (database, report) = (Database::fresh(engine), Report::about(engine));
        let games = match &earlier {
            Some(binary) => upgrade::measure(&database, binary, &report).await,
            None => build(&database, &report).await,
        };
        if parts.contains(&"export") {
            export(&database.serve(), games, &report).await;
        }
        if parts.contains(&"million") {
            search::index_size(&database, engine, &report).await;
            let server = starts(&database, &report).await;
            lists(&server, &report).await;
            search::measure(&server, games, &report).await;
            reviews::insights(&server, &report).await;
            moves(&server, engine, &report).await;
        }
    }
}

/// Stores the games, their index and the reviews. Gives the number of games.
pub async fn build(database: &Database, report: &Report) -> u64 {
    let began = Instant::now();
    seed(&database.serve()).await;
    let seconds = began.elapsed().as_secs_f64();
    report.figure("seeding a million games", seconds, "s");
    search::build_index(database, report).await;
    reviews::add(database, &database.serve()).await;
    reviews::copy_performances(database).await;
    GAMES
}

/// Gives the last server that it started, which has loaded the index.
async fn starts(database: &Database, report: &Report) -> Server {
    let mut seconds = Vec::new();
    for _ in 0..3 {
        let began = Instant::now();
        database.serve().connect().await.get("/readyz").await;
        seconds.push(began.elapsed().as_secs_f64());
    }
    report.under(1.0, "s", "start to ready", median(seconds));
    search::first_search(database, Duration::ZERO, report).await;
    search::first_search(database, Duration::from_secs(10), report).await
}

async fn moves(server: &Server, engine: Engine, report: &Report) {
    let (work, mut shares) = (Work::nine_move_draw(), Vec::new());
    for _ in 0..3 {
        let empty = Database::fresh(engine);
        let when_empty = speed(&empty.serve(), &work, ROUNDS).await.per_s;
        shares.push(100.0 * speed(server, &work, ROUNDS).await.per_s / when_empty);
    }
    let name = "moves a second, of an empty database's";
    report.at_least(80.0, "%", name, median(shares));
}

pub async fn seed(server: &Server) {
    let (mut archive, mut stored) = (Archive::mixed(GAMES), 0);
    for text in
        std::iter::repeat_with(|| archive.ndjson(32 << 20)).take_while(|text| !text.is_empty())
    {
        stored += import(server, &text).await.2 as u64;
    }
    assert_eq!(stored, GAMES);
}

async fn export(server: &Server, games: u64, report: &Report) {
    // The index is loaded first, so that its memory is not put down to the export.
    server.connect().await.get("/v1/stats").await;
    server.reset_peak_memory();
    let before = server.memory_mb();
    let (mut connection, began) = (server.connect().await, Instant::now());
    connection.start_stream("/v1/export").await;
    let (mut lines, mut bytes) = (0, 0);
    while let Some(chunk) = connection.chunk().await {
        lines += memchr::memchr_iter(b'\n', chunk).count() as u64;
        bytes += chunk.len();
    }
    assert_eq!(lines, games);
    let name = format!("full export, {:.1} GB of NDJSON", bytes as f64 / 1e9);
    report.figure(&name, began.elapsed().as_secs_f64(), "s");
    let growth = server.peak_memory_mb() - before;
    report.under(75.0, "MB", "the most memory that it adds", growth);
}

/// Each query's first page and two deep ones. A cursor is only a place in the order, so one fits any filter.
async fn lists(server: &Server, report: &Report) {
    let mut connection = server.connect().await;
    let mut cursors = vec![String::new()];
    for board in [GAMES / 2, GAMES / 50] {
        let page = connection
            .get(&format!("/v1/games?tag=Event:Event{}&limit=1", board / 200))
            .await;
        cursors.push(format!(
            "&cursor={}",
            page["next_cursor"].as_str().expect("a cursor")
        ));
    }
    let oldest = connection.get("/v1/games?tag=Event:Event0").await;
    let ids: Vec<_> = oldest["games"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|game| game["id"].as_str())
        .collect();
    let mut pages = Vec::new();
    for query in [queries(), vec![format!("ids={}", ids.join(","))]].concat() {
        for (cursor, depth) in cursors.iter().zip(DEPTHS) {
            let mut runs = Vec::new();
            for _ in 0..3 {
                let began = Instant::now();
                connection
                    .call("GET", &format!("/v1/games?{query}{cursor}"), "", "")
                    .await;
                runs.push(ms(began.elapsed()));
            }
            pages.push((median(runs), format!("{query:.80}, {depth}")));
        }
    }
    pages.sort_by(|a, b| b.0.total_cmp(&a.0));
    let name = format!("the median of {} list pages", pages.len());
    report.figure(&name, median(pages.iter().map(|page| page.0)), "ms");
    for (time, query) in &pages[..3] {
        report.under(20.0, "ms", &format!("slowest: {query}"), *time);
    }
}
