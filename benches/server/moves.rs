//! Moves a second and their latency, beside boardgame.io on the same work.

use std::process::Command;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use plyboard::internals::domain::rules::{Kind, MoveText};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::games::unfinished;
use crate::http::{Connection, Table};
use crate::report::{Report, median, ms, quantile};
use crate::rig::{Database, Engine, Server, output_of};

pub const CONNECTIONS: usize = 64;
const DRAW: [&str; 9] = ["a3", "b3", "c3", "b2", "a2", "c2", "b1", "a1", "c1"];
const PEER_ROUNDS: &str = "20";
pub const ROUNDS: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub enum Seating {
    Guests,
    Rated,
    RatedThroughLichess,
}

/// What each connection does in a round: create a game off the clock, then play these moves.
#[derive(Clone)]
pub struct Work {
    seating: Seating,
    request: Value,
    moves: Vec<MoveText>,
    /// Found in the last answer, to show that the game went as planned.
    ending: String,
}

impl Work {
    pub fn nine_move_draw() -> Work {
        let moves = DRAW
            .map(|square| MoveText::from(square).expect("a square"))
            .into();
        Work {
            seating: Seating::Guests,
            request: json!({"kind": "tic_tac_toe"}),
            moves,
            ending: "\"reason\":\"board_full\"".into(),
        }
    }

    pub fn random_game(kind: Kind, plies: usize) -> Work {
        let moves = unfinished(kind, plies, 7).moves;
        Work {
            seating: Seating::Guests,
            request: json!({"kind": kind.name()}),
            moves,
            ending: format!("\"ply\":{plies}"),
        }
    }

    /// With a clock, which a rated game needs.
    pub fn seated(&self, seating: Seating) -> Work {
        let mut work = Work {
            seating,
            ..self.clone()
        };
        work.request["clock"] = json!({"initial_ms": 300_000});
        if seating == Seating::RatedThroughLichess {
            work.ending = "\"ok\":true".into();
        }
        work
    }

    pub async fn table(&self, connection: &mut Connection, accounts: &[String; 2]) -> Table {
        if self.seating == Seating::Guests {
            return Table::create(connection, &self.request).await;
        }
        let mut table = Table::rated(connection, &self.request, accounts).await;
        table.is_through_lichess = self.seating == Seating::RatedThroughLichess;
        table
    }

    /// Each move's latency in milliseconds.
    pub async fn play(&self, connection: &mut Connection, mut table: Table) -> Vec<f64> {
        let mut latencies = Vec::with_capacity(self.moves.len());
        for mv in &self.moves {
            let sent = Instant::now();
            let answer = table.play(connection, mv).await;
            latencies.push(ms(sent.elapsed()));
            assert!(
                table.moves_made < self.moves.len() || answer.contains(&self.ending),
                "{answer}"
            );
        }
        latencies
    }
}

#[derive(Clone, Copy, Deserialize)]
pub struct Speed {
    pub per_s: f64,
    p50_ms: f64,
    p99_ms: f64,
    /// The server's processor time for each move. The peer's is not measured.
    #[serde(default)]
    processor_us: f64,
}

impl Speed {
    fn median_of(runs: &[Speed]) -> Speed {
        let of = |part: fn(&Speed) -> f64| median(runs.iter().map(part));
        Speed {
            per_s: of(|run| run.per_s),
            p50_ms: of(|run| run.p50_ms),
            p99_ms: of(|run| run.p99_ms),
            processor_us: of(|run| run.processor_us),
        }
    }

    fn report(self, name: &str) -> Speed {
        let unit = format!(
            "moves/s, p50 {:.1} ms, p99 {:.1} ms",
            self.p50_ms, self.p99_ms
        );
        Report::default().figure(name, self.per_s, &unit);
        self
    }
}

/// As the peer's driver does it: a quarter as many rounds again to warm up, and only the moves timed.
pub async fn speed(server: &Server, work: &Work, rounds: usize) -> Speed {
    let mut connections = join_all((0..CONNECTIONS).map(|_| server.connect())).await;
    let mut accounts = vec![<[String; 2]>::default(); CONNECTIONS];
    if work.seating != Seating::Guests {
        for token in accounts.iter_mut().flatten() {
            *token = connections[0].sign_up().await;
        }
    }
    let (mut timed, mut processor_s, mut latencies) = (Duration::ZERO, 0.0, Vec::new());
    for round in 0..rounds + rounds / 4 {
        let tables = join_all(
            connections
                .iter_mut()
                .zip(&accounts)
                .map(|(connection, accounts)| work.table(connection, accounts)),
        )
        .await;
        let (used_before, began) = (server.processor_seconds(), Instant::now());
        let played = join_all(
            connections
                .iter_mut()
                .zip(tables)
                .map(|(connection, table)| work.play(connection, table)),
        )
        .await;
        if round >= rounds / 4 {
            timed += began.elapsed();
            processor_s += server.processor_seconds() - used_before;
            latencies.extend(played.into_iter().flatten());
        }
    }
    let per_s = latencies.len() as f64 / timed.as_secs_f64();
    Speed {
        per_s,
        processor_us: 1e6 * processor_s / latencies.len() as f64,
        p50_ms: median(latencies.clone()),
        p99_ms: quantile(latencies, 0.99),
    }
}

pub async fn measure() {
    let draw = Work::nine_move_draw();
    let [chess, ultimate] = [Kind::Chess, Kind::Ultimate].map(|kind| Work::random_game(kind, 40));
    let ours = [
        ("tic-tac-toe, SQLite", Engine::Sqlite, &draw),
        ("tic-tac-toe, Postgres", Engine::Postgres, &draw),
        ("chess, SQLite", Engine::Sqlite, &chess),
        ("Ultimate, SQLite", Engine::Sqlite, &ultimate),
    ];
    let (mut peer_runs, mut our_runs) = (Vec::new(), ours.map(|_| Vec::new()));
    for _ in 0..5 {
        peer_runs.push(peer_speed());
        for ((_, engine, work), runs) in ours.iter().zip(&mut our_runs) {
            let database = Database::fresh(*engine);
            let rounds = ROUNDS * DRAW.len() / work.moves.len();
            runs.push(speed(&database.serve(), work, rounds).await);
        }
    }
    let peer = Speed::median_of(&peer_runs).report("boardgame.io, tic-tac-toe, in memory");
    let [sqlite, postgres, chess, _] =
        [0, 1, 2, 3].map(|index| Speed::median_of(&our_runs[index]).report(ours[index].0));
    let report = Report::default();
    for (engine, ours, least) in [("SQLite", sqlite, 8.0), ("Postgres", postgres, 6.0)] {
        let name = format!("{engine} against the peer");
        report.at_least(least, "times", &name, ours.per_s / peer.per_s);
    }
    let name = "the server's processor time for a move, on SQLite";
    report.under(45.0, "µs", name, sqlite.processor_us);
    let p99_share = 100.0 * sqlite.p99_ms / peer.p99_ms;
    report.under(12.5, "%", "p99 on SQLite, of the peer's", p99_share);
    let chess_share = 100.0 * chess.per_s / sqlite.per_s;
    report.at_least(70.0, "%", "chess, of tic-tac-toe", chess_share);
    let name = "a chess move at ply 1,000 against one at ply 10";
    report.under(2.0, "times", name, late_against_early().await);
}

/// Every move is played over HTTP, so the late ones come after a log of a thousand events.
async fn late_against_early() -> f64 {
    let database = Database::fresh(Engine::Sqlite);
    let work = Work::random_game(Kind::Chess, 1010);
    let server = database.serve();
    let mut connection = server.connect().await;
    let (mut early, mut late) = (Vec::new(), Vec::new());
    for _ in 0..3 {
        let table = Table::create(&mut connection, &work.request).await;
        let latencies = work.play(&mut connection, table).await;
        early.extend(&latencies[1..20]);
        late.extend(&latencies[990..1009]);
    }
    median(late) / median(early)
}

/// `benches/run` installs the driver's packages.
fn peer_speed() -> Speed {
    let line = output_of(Command::new("node").args(["benches/peer/driver.js", PEER_ROUNDS]));
    serde_json::from_str(&line).expect("the driver's line of JSON")
}
