//! Many reviews: play during a batch, and one player's insights in a million games.

use std::time::{Duration, Instant};

use serde_json::json;
use tokio::time::sleep;

use crate::games::{Archive, player};
use crate::http::text;
use crate::import::import;
use crate::json::Json;
use crate::live::{p99_of_moves, steady_load};
use crate::report::{Report, median, quantile};
use crate::rig::{Database, Engine, Server};
use crate::{archive, search};

const BATCH: u64 = 2000;
pub const REVIEWED: u64 = 10_000;

/// Gives a copy of one of the 20 real reviews to 9,980 more of the player's games of chess, from all over the archive.
const COPY_REVIEWS: &str = "INSERT INTO reviews (game_key, run, status, engine, findings) \
     SELECT g.game_key, 0, 'done', r.engine, r.findings FROM \
     (SELECT game_key FROM games WHERE kind = 'chess' AND 'player0' IN (first_player, second_player) \
      AND game_key NOT IN (SELECT game_key FROM reviews) ORDER BY game_key * 7919 % 1000003 LIMIT 9980) g \
     JOIN (SELECT engine, findings, row_number() OVER (ORDER BY game_key) AS place FROM reviews) r \
     ON r.place = g.game_key % 20 + 1";
const COPY_PERFORMANCES: &str = "INSERT INTO performances (game_key, block, is_outdated, first_side, second_side) \
     SELECT r.game_key, r.game_key / 2048, 0, p.first_side, p.second_side FROM reviews r \
     JOIN (SELECT first_side, second_side, row_number() OVER (ORDER BY game_key) AS place FROM performances) p \
     ON p.place = r.game_key % 20 + 1 WHERE r.game_key NOT IN (SELECT game_key FROM performances)";

/// The part `million` times the insights too, so with it the archive is not built a second time.
pub async fn measure(has_million: bool) {
    for engine in Engine::BOTH {
        let report = Report::about(engine);
        during_a_batch(engine, &report).await;
        if !has_million {
            let database = Database::fresh(engine);
            archive::build(&database, &report).await;
            insights(&database.serve(), &report).await;
        }
    }
}

async fn during_a_batch(engine: Engine, report: &Report) {
    let database = Database::fresh(engine);
    let server = database.serve();
    let (_, _, stored) = import(&server, &Archive::chess(BATCH).ndjson(32 << 20)).await;
    assert_eq!(stored as u64, BATCH);
    let began = Instant::now();
    server.connect().await.post("/v1/reviews", "").await;
    let (samples, singles) = tokio::join!(steady_load(&server, &server), single_reviews(&server));
    let counts = server.connect().await.get("/v1/reviews").await;
    assert!(counts["queued"].as_u64() > Some(0), "{counts}");
    let done = counts["done"].as_f64().expect("a count");
    let per_minute = 60.0 * done / began.elapsed().as_secs_f64();
    let p99 = p99_of_moves(&samples);
    report.under(50.0, "ms", "p99 of moves during a batch", p99);
    report.figure("games reviewed meanwhile", per_minute, "a minute");
    let name = "another caller's review of tic-tac-toe, the slowest of 10";
    report.under(1.0, "s", name, quantile(singles, 1.0));
}

/// Their times in seconds. Each takes the engine next to nothing, so this is the wait for a thread.
async fn single_reviews(server: &Server) -> Vec<f64> {
    let (token, mut seconds) = (server.connect().await.sign_up().await, Vec::new());
    for number in 0..10 {
        sleep(Duration::from_millis(4700)).await;
        let mut connection = server.connect().await;
        let game = format!(
            r#"{{"kind":"tic_tac_toe","tags":{{"Round":"{number}"}},"moves":[{{"move":"b2"}}],"outcome":{{"result":"win","winner":"x","reason":"resignation"}}}}"#
        );
        let id = text(&connection.post("/v1/import", &game).await["imported"][0]["id"]);
        let (path, began) = (
            format!("/v1/games/{id}/review?wait_ms=60000"),
            Instant::now(),
        );
        let review = connection.post_as(&token, &path, json!({})).await;
        assert_eq!(review["status"], "done");
        seconds.push(began.elapsed().as_secs_f64());
    }
    seconds
}

/// `server` has the million games, and the reviews that [`add`] gives them.
pub async fn insights(server: &Server, report: &Report) {
    let name = player(0);
    let (mut connection, path) = (server.connect().await, format!("insights?player={name}"));
    let found = connection.get(&format!("/v1/{path}")).await;
    assert_eq!(found["reviewed"], REVIEWED);
    let mut times = Vec::new();
    for _ in 0..5 {
        times.push(search::time(&mut connection, &path).await);
    }
    let title = "one player's insights over 10,000 reviewed games";
    report.under(200.0, "ms", title, median(times));
    for (title, path) in [
        (
            "counting that player's reviews",
            format!("reviews?player={name}"),
        ),
        ("a page of reviewed games", "games?reviewed=true".into()),
    ] {
        report.figure(title, search::time(&mut connection, &path).await, "ms");
    }
}

/// Reviews 10,000 of the busiest player's games. That would take hours, so all but 20 of the reviews are copies.
/// Gives the ids of those 20. It uses only what release 0.2.0 has too.
pub async fn add(database: &Database, server: &Server) -> Vec<String> {
    let mut connection = server.connect().await;
    let list = format!("/v1/games?kind=chess&player={}&limit=20", player(0));
    let page = connection.get(&list).await;
    let ids = Vec::from_iter(page["games"].items().iter().map(|game| text(&game["id"])));
    for id in &ids {
        let path = format!("/v1/games/{id}/review");
        let mut review = connection.post(&path, "").await;
        while review["status"] != "done" {
            assert_ne!(review["status"], "failed");
            sleep(Duration::from_millis(50)).await;
            review = connection.get(&path).await;
        }
    }
    database.number(COPY_REVIEWS).await;
    ids
}

/// For the copies that [`add`] made. After an upgrade, the server works these out by itself.
pub async fn copy_performances(database: &Database) {
    database.number(COPY_PERFORMANCES).await;
}
