//! A Swiss of 500 accounts, each listening on its stream, beside the steady load.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::json;
use tokio::time::sleep;

use crate::http::{Connection, text};
use crate::live::{p99_of_moves, steady_load};
use crate::report::{Report, median, quantile};
use crate::rig::{Database, Engine, Server};

const ENTRANTS: usize = 500;
const ROUNDS: usize = 9;

pub async fn measure() {
    for engine in Engine::BOTH {
        let database = Database::fresh(engine);
        let server = database.serve();
        let (organiser, path, streams) = prepare(&server).await;
        let (samples, rounds) = tokio::join!(
            steady_load(&server, &server),
            play(&server, &organiser, &path, streams)
        );
        let seconds = Vec::from_iter(
            rounds
                .iter()
                .map(|(asked, heard)| (*heard - *asked).as_secs_f64()),
        );
        let report = Report::about(engine);
        report.figure(
            "a round is paired, started and heard of, median",
            median(seconds.clone()),
            "s",
        );
        report.under(2.0, "s", "the slowest of nine", quantile(seconds, 1.0));
        let meanwhile = samples.iter().filter(|sample| {
            rounds
                .iter()
                .any(|&(asked, heard)| sample.answered > asked && sample.sent < heard)
        });
        report.under(
            50.0,
            "ms",
            "p99 of moves meanwhile",
            p99_of_moves(meanwhile),
        );
    }
}

/// The organiser's token, the tournament's path, and each entrant's stream.
async fn prepare(server: &Server) -> (String, String, Vec<Connection>) {
    let mut connection = server.connect().await;
    let organiser = connection.sign_up().await;
    let plan = json!({"name": "Open", "format": "swiss", "rounds": ROUNDS, "manual_rounds": true, "rated": true, "kind": "chess", "clock": {"initial_ms": 300_000}});
    let path = format!(
        "/v1/tournaments/{}",
        text(
            &connection
                .post_as(&organiser, "/v1/tournaments", plan)
                .await["id"]
        )
    );
    let mut streams = Vec::new();
    for _ in 0..ENTRANTS {
        let mut stream = server.connect().await;
        let token = stream.sign_up().await;
        connection
            .call("POST", &format!("{path}/join"), &token, "")
            .await;
        stream.start_stream_as(&token, "/v1/me/events").await;
        streams.push(stream);
    }
    (organiser, path, streams)
}

/// For each round, when it was asked for and when the last entrant heard of their game.
async fn play(
    server: &Server,
    organiser: &str,
    path: &str,
    mut streams: Vec<Connection>,
) -> Vec<(Instant, Instant)> {
    let (mut rng, mut rounds) = (StdRng::seed_from_u64(1), Vec::new());
    for round in 0..ROUNDS {
        sleep(Duration::from_secs(1)).await;
        let (mut connection, asked) = (server.connect().await, Instant::now());
        let step = format!("{path}/{}", if round == 0 { "start" } else { "next-round" });
        let hearing = join_all(
            streams
                .iter_mut()
                .map(|stream| stream.hear("\"game_started\"")),
        );
        let (answer, _) = tokio::join!(connection.call("POST", &step, organiser, ""), hearing);
        rounds.push((asked, Instant::now()));
        let tournament: serde_json::Value = serde_json::from_str(answer).expect("JSON");
        for pairing in &tournament["pairings"].as_array().expect("a list")[round * ENTRANTS / 2..] {
            let result = match rng.random_range(0..10) {
                0..4 => "1-0",
                4..7 => "0-1",
                _ => "1/2-1/2",
            };
            connection.score(organiser, path, pairing, result).await;
        }
    }
    rounds
}
