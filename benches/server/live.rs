//! The steady load: 100 clocked games of chess, each watched and moving twice a second.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use plyboard::internals::domain::game::Moment;
use plyboard::internals::domain::rules::{Kind, MoveText};
use serde_json::{Value, json};
use tokio::time::{sleep, sleep_until};

use crate::games::unfinished;
use crate::http::Table;
use crate::report::{Report, ms, quantile};
use crate::rig::{Database, Engine, Server};

pub const GAMES: u32 = 100;
pub const PACE: Duration = Duration::from_millis(500);
pub const A_MINUTE: usize = 120;

/// One move under the steady load.
pub struct Sample {
    pub sent: Instant,
    pub answered: Instant,
    heard: Instant,
}

pub fn p99_of_moves<'a>(samples: impl IntoIterator<Item = &'a Sample>) -> f64 {
    quantile(
        samples
            .into_iter()
            .map(|sample| ms(sample.answered - sample.sent)),
        0.99,
    )
}

/// Moves go to `movers`, and each game's watcher listens on `watchers`.
pub async fn steady_load(movers: &Server, watchers: &Server) -> Vec<Sample> {
    let scripts: Vec<_> = (0..GAMES)
        .map(|game| unfinished(Kind::Chess, A_MINUTE, game.into()).moves)
        .collect();
    let start = Instant::now() + Duration::from_millis(500);
    let game = async |(moves, number): (&Vec<MoveText>, u32)| {
        let (mut mover, mut watcher) = (movers.connect().await, watchers.connect().await);
        let request = json!({"kind": "chess", "clock": {"initial_ms": 300_000}});
        let mut table = Table::create(&mut mover, &request).await;
        watcher
            .start_stream(&format!("/v1/games/{}/events?after_version=0", table.id))
            .await;
        let mut samples = Vec::new();
        for (mv, ply) in moves.iter().zip(0..) {
            sleep_until((start + PACE * ply + PACE * number / GAMES).into()).await;
            let sent = Instant::now();
            let (answered, heard) = tokio::join!(
                async {
                    table.play(&mut mover, mv).await;
                    Instant::now()
                },
                async {
                    assert_eq!(
                        watcher.event().await.map(|(version, _)| version),
                        Some(ply as usize + 1)
                    );
                    Instant::now()
                },
            );
            samples.push(Sample {
                sent,
                answered,
                heard,
            });
        }
        samples
    };
    join_all(scripts.iter().zip(0..).map(game))
        .await
        .into_iter()
        .flatten()
        .collect()
}

/// How long after its deadline a watcher hears of each of 100 flags, in milliseconds.
async fn flag_falls(movers: &Server, watchers: &Server) -> Vec<f64> {
    let flag_fall = async |number: u32| {
        sleep(Duration::from_millis(530) * number).await;
        let (mut mover, mut watcher) = (movers.connect().await, watchers.connect().await);
        let request = json!({"kind": "tic_tac_toe", "clock": {"initial_ms": 1500}});
        let mut table = Table::create(&mut mover, &request).await;
        table.play(&mut mover, "a1").await;
        let game: Value = serde_json::from_str(table.play(&mut mover, "b2").await).expect("JSON");
        let deadline = game["clock"]["deadline"]
            .as_str()
            .and_then(Moment::parse)
            .expect("a deadline");
        watcher
            .start_stream(&format!("/v1/games/{}/events?after_version=2", table.id))
            .await;
        let (_, event) = watcher.event().await.expect("an ending");
        assert!(event.contains("\"reason\":\"timeout\""), "{event}");
        (chrono::Utc::now().timestamp_millis() - deadline.0) as f64
    };
    join_all((0..100).map(flag_fall)).await
}

pub async fn measure() {
    for (engine, name, most_ms) in [
        (Engine::Sqlite, "one SQLite server", 5.0),
        (Engine::Postgres, "two servers on Postgres", 25.0),
    ] {
        let database = Database::fresh(engine);
        let movers = database.serve();
        let second = (engine == Engine::Postgres).then(|| database.serve());
        let watchers = second.as_ref().unwrap_or(&movers);
        let (samples, flags) = tokio::join!(
            steady_load(&movers, watchers),
            flag_falls(&movers, watchers)
        );
        let lags = samples
            .iter()
            .map(|sample| ms(sample.heard.saturating_duration_since(sample.answered)));
        let (report, lag) = (Report::about(name), quantile(lags, 0.99));
        report.figure("p99 of moves", p99_of_moves(&samples), "ms");
        report.under(most_ms, "ms", "a watcher after the mover, p99", lag);
        let latest = quantile(flags, 1.0);
        report.under(100.0, "ms", "the latest of 100 flag falls", latest);
    }
}

pub async fn measure_beside_bots() {
    let database = Database::fresh(Engine::Sqlite);
    let server = database.serve();
    let mut connection = server.connect().await;
    let request = json!({"kind": "chess", "seats": {"white": {"bot": 8}, "black": {"bot": 8}}});
    for _ in 0..50 {
        Table::create(&mut connection, &request).await;
    }
    let (samples, answers) =
        tokio::join!(steady_load(&server, &server), answers_of_level_8(&server));
    let report = Report::about("beside 50 bot-against-bot games");
    report.under(50.0, "ms", "p99 of moves", p99_of_moves(&samples));
    report.under(3.0, "s", "level 8's slowest answer", quantile(answers, 1.0));
}

async fn answers_of_level_8(server: &Server) -> Vec<f64> {
    let mut connection = server.connect().await;
    let mut answers = Vec::new();
    for _ in 0..5 {
        let request = json!({"kind": "chess", "seats": {"black": {"bot": 8}}});
        let table = Table::create(&mut connection, &request).await;
        let mut mv = json!("e4");
        for _ in 0..5 {
            sleep(Duration::from_secs(1)).await;
            let sent = Instant::now();
            let game = table.play_and_wait(&mut connection, &mv).await;
            answers.push(sent.elapsed().as_secs_f64());
            assert_eq!(game["last_move"]["side"], "black");
            mv = game["legal_moves"][0].clone();
            if mv.is_null() {
                break;
            }
        }
    }
    answers
}
