//! What accounts cost: rated moves, moves through Lichess's routes, and `your_turn`.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use plyboard::internals::domain::rules::Kind;
use serde_json::json;
use tokio::time::sleep_until;

use crate::games::unfinished;
use crate::http::Table;
use crate::moves::{ROUNDS, Seating, Work, speed};
use crate::report::{Report, median, ms, quantile};
use crate::rig::{Database, Engine, Server};

const GAMES: u32 = 100;
const PACE: Duration = Duration::from_millis(500);

pub async fn measure() {
    let (draw, chess) = (Work::nine_move_draw(), Work::random_game(Kind::Chess, 40));
    for (engine, most_ms) in [(Engine::Sqlite, 10.0), (Engine::Postgres, 25.0)] {
        let report = Report::about(engine);
        let rated = share(
            engine,
            [Seating::Rated, Seating::Guests].map(|seating| draw.seated(seating)),
            ROUNDS / 2,
        )
        .await;
        report.at_least(85.0, "%", "rated moves a second, of guests'", 100.0 * rated);
        let works =
            [Seating::Rated, Seating::RatedThroughLichess].map(|seating| chess.seated(seating));
        report.under(
            1.5,
            "times",
            "a move through Lichess's routes, against ours",
            share(engine, works, ROUNDS / 8).await,
        );

        let database = Database::fresh(engine);
        let movers = database.serve();
        let second = (engine == Engine::Postgres).then(|| database.serve());
        let lags = calls(&movers, second.as_ref().unwrap_or(&movers)).await;
        report.under(
            most_ms,
            "ms",
            "your_turn after a move is sent, p99",
            quantile(lags, 0.99),
        );
    }
}

/// The first work's speed over the second's.
async fn share(engine: Engine, works: [Work; 2], rounds: usize) -> f64 {
    let mut shares = Vec::new();
    for _ in 0..3 {
        let mut speeds = Vec::new();
        for work in &works {
            let database = Database::fresh(engine);
            speeds.push(speed(&database.serve(), work, rounds).await.per_s);
        }
        shares.push(speeds[0] / speeds[1]);
    }
    median(shares)
}

/// The steady load for 20 s, with each player's own stream in place of a watcher.
async fn calls(movers: &Server, listeners: &Server) -> Vec<f64> {
    let scripts =
        Vec::from_iter((0..GAMES).map(|game| unfinished(Kind::Chess, 40, game.into()).moves));
    let start = Instant::now() + Duration::from_secs(3);
    let game = async |number: u32| {
        let mut mover = movers.connect().await;
        let tokens = [mover.sign_up().await, mover.sign_up().await];
        let mut table = Table::rated(&mut mover, &json!({"kind": "chess"}), &tokens).await;
        let mut streams = [listeners.connect().await, listeners.connect().await];
        for (stream, token) in streams.iter_mut().zip(&tokens) {
            stream.start_stream_as(token, "/v1/me/events").await;
        }
        streams[0].hear("your_turn").await;
        let mut lags = Vec::new();
        for (mv, ply) in scripts[number as usize].iter().zip(0..) {
            sleep_until((start + PACE * ply + PACE * number / GAMES).into()).await;
            let sent = Instant::now();
            let heard = async {
                streams[(ply as usize + 1) % 2].hear("your_turn").await;
                sent.elapsed()
            };
            lags.push(ms(tokio::join!(heard, table.play(&mut mover, mv)).0));
        }
        lags
    };
    join_all((0..GAMES).map(game)).await.concat()
}
