//! Crowds of spectators, readers and searchers, one after another, beside the steady load.

use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use plyboard::internals::domain::rules::Kind;
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use crate::games::{Archive, unfinished};
use crate::http::{Connection, text};
use crate::live::{p99_of_moves, steady_load};
use crate::report::{Report, ms, quantile};
use crate::rig::{Database, Engine, Server};

const ENTRANTS: usize = 500;
const ROUNDS: usize = 5;
const CROWD_STAYS: Duration = Duration::from_secs(8);
const PASSWORD: &str = "three unrelated words";

pub async fn measure() {
    for engine in Engine::BOTH {
        let database = Database::fresh(engine);
        let server = database.serve();
        let (stage, is_over) = (Stage::set(&server).await, AtomicBool::new(false));
        let report = Report::about(engine);
        // On threads of their own, so that what a crowd reads delays no sample of the load.
        let (samples, spells) = std::thread::scope(|threads| {
            let load = threads.spawn(|| {
                let mut samples = Vec::new();
                while !is_over.load(Ordering::Relaxed) {
                    samples.extend(block_on(steady_load(&server, &server)));
                }
                samples
            });
            let spells = threads.spawn(|| block_on(stage.play(&report))).join();
            is_over.store(true, Ordering::Relaxed);
            (load.join().expect("the load"), spells.expect("the crowds"))
        });
        for Spell {
            name,
            during,
            peak_mb,
        } in spells
        {
            let meanwhile = samples
                .iter()
                .filter(|sample| during.contains(&sample.sent));
            report.figure(
                &format!("{name}: p99 of moves"),
                p99_of_moves(meanwhile),
                "ms",
            );
            report.under(300.0, "MB", &format!("{name}: peak memory"), peak_mb);
        }
    }
}

fn block_on<T>(work: impl Future<Output = T>) -> T {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    runtime.expect("a runtime").block_on(work)
}

/// The time for which one crowd was there.
struct Spell {
    name: &'static str,
    during: Range<Instant>,
    peak_mb: f64,
}

struct Stage<'a> {
    server: &'a Server,
    organiser: String,
    entrants: Vec<String>,
    /// The paths of a Swiss that is still open, and of a tournament of 20,000 pairings.
    swiss: String,
    longest: String,
}

impl<'a> Stage<'a> {
    async fn set(server: &'a Server) -> Stage<'a> {
        let mut connection = server.connect().await;
        let games = Archive::chess(20_000).ndjson(60 << 20);
        connection.call("POST", "/v1/import", "", &games).await;
        while connection.get("/v1/stats").await["indexing"] != 0 {
            sleep(Duration::from_millis(200)).await;
        }
        for number in 0..10 {
            let account = json!({"name": format!("pupil{number}"), "password": PASSWORD});
            connection.post_as("", "/v1/accounts", account).await;
        }
        let (organiser, mut entrants) = (connection.sign_up().await, Vec::new());
        for _ in 0..ENTRANTS {
            entrants.push(connection.sign_up().await);
        }
        let mut post =
            async |path: &str, body: Value| connection.post_as(&organiser, path, body).await;
        let clock = json!({"initial_ms": 600_000});
        let plans = [
            json!({"name": "Open", "format": "swiss", "rounds": 9, "manual_rounds": true, "kind": "chess", "clock": clock}),
            json!({"name": "Long", "format": "round_robin", "cycles": 3333, "kind": "tic_tac_toe", "clock": clock}),
        ];
        let mut paths = Vec::new();
        for plan in plans {
            paths.push(format!(
                "/v1/tournaments/{}",
                text(&post("/v1/tournaments", plan).await["id"])
            ));
        }
        let (longest, swiss) = (paths.remove(1), paths.remove(0));
        for _ in 0..3 {
            post(&format!("{longest}/join"), json!({"bot": 1})).await;
        }
        post(&format!("{longest}/start"), json!({})).await;
        // All the other games are then forfeited at once.
        for number in [1, 2] {
            post(&format!("{longest}/withdraw"), json!({"number": number})).await;
        }
        Stage {
            server,
            organiser,
            entrants,
            swiss,
            longest,
        }
    }

    async fn play(&self, report: &Report) -> Vec<Spell> {
        let refetch = self.beside_lists(report, "those readers", 500, &self.longest);
        let search = self.beside_lists(
            report,
            "those searchers",
            200,
            "/v1/games?opening=sicilian&sort=played_on",
        );
        vec![
            self.spell("no crowd", sleep(CROWD_STAYS)).await,
            self.spell("500 entries, 100 followers", self.entries(report))
                .await,
            self.spell("200 walls of 250 boards", self.walls()).await,
            self.spell("the slowest pairings of 500", self.pairings(report))
                .await,
            self.spell("500 readers who take nothing", self.idle_readers())
                .await,
            self.spell("500 readers who ask again", refetch).await,
            self.spell("200 searchers", search).await,
            self.spell("300 sign-ins at once", self.sign_ins()).await,
        ]
    }

    async fn spell(&self, name: &'static str, crowd: impl Future<Output = ()>) -> Spell {
        sleep(Duration::from_secs(2)).await;
        self.server.reset_peak_memory();
        let began = Instant::now();
        crowd.await;
        Spell {
            name,
            during: began..Instant::now(),
            peak_mb: self.server.peak_memory_mb(),
        }
    }

    async fn connections(&self, count: usize) -> Vec<Connection> {
        join_all((0..count).map(|_| self.server.connect())).await
    }

    /// Runs `work` while so many follow a stream. Gives the bytes that they were sent.
    async fn followed(&self, count: usize, path: &str, work: impl Future<Output = ()>) -> usize {
        let (mut followers, bytes) = (self.connections(count).await, Cell::new(0));
        join_all(
            followers
                .iter_mut()
                .map(|follower| follower.start_stream(path)),
        )
        .await;
        let reading = join_all(followers.iter_mut().map(async |follower| {
            while let Some(chunk) = follower.chunk().await {
                bytes.set(bytes.get() + chunk.len());
            }
        }));
        tokio::select! {
            () = work => bytes.get(),
            _ = reading => panic!("the streams ended"),
        }
    }

    async fn entries(&self, report: &Report) {
        let enter = async {
            let mut connection = self.server.connect().await;
            for token in &self.entrants {
                connection
                    .call("POST", &format!("{}/join", self.swiss), token, "")
                    .await;
                sleep(Duration::from_millis(10)).await;
            }
        };
        let bytes = self
            .followed(100, &format!("{}/events", self.swiss), enter)
            .await;
        report.figure(
            "500 entries: sent to 100 followers in all",
            bytes as f64 / 1e6,
            "MB",
        );
    }

    /// Each board has a move every two seconds.
    async fn walls(&self) {
        let script = unfinished(Kind::Chess, 4, 1).moves;
        let board = async |(pairing, number): (&Value, u32)| {
            let mut connection = self.server.connect().await;
            let path = format!("/v1/games/{}/moves", text(&pairing["game"]));
            sleep(Duration::from_millis(8) * number).await;
            for (mv, side) in script.iter().zip(["white", "black"].into_iter().cycle()) {
                let entrant = pairing["seats"][side].as_u64().expect("a number") as usize;
                connection
                    .post_as(
                        &self.entrants[entrant - 1],
                        &path,
                        json!({"move": mv.as_str()}),
                    )
                    .await;
                sleep(Duration::from_secs(2)).await;
            }
        };
        let round = async {
            let mut connection = self.server.connect().await;
            let started = connection
                .post_as(&self.organiser, &format!("{}/start", self.swiss), json!({}))
                .await;
            join_all(
                started["pairings"]
                    .as_array()
                    .expect("a list")
                    .iter()
                    .zip(0..)
                    .map(board),
            )
            .await;
        };
        self.followed(
            200,
            &format!("{}/events?boards=true&standings=true", self.swiss),
            round,
        )
        .await;
    }

    /// White always wins, so that whole score groups cannot meet.
    async fn pairings(&self, report: &Report) {
        let (mut connection, mut seconds) = (self.server.connect().await, Vec::new());
        let mut state = connection.get(&self.swiss).await;
        for round in 0..ROUNDS {
            for pairing in &state["pairings"].as_array().expect("a list")[round * ENTRANTS / 2..] {
                connection
                    .score(&self.organiser, &self.swiss, pairing, "1-0")
                    .await;
            }
            let asked = Instant::now();
            state = connection
                .post_as(
                    &self.organiser,
                    &format!("{}/next-round", self.swiss),
                    json!({}),
                )
                .await;
            seconds.push(asked.elapsed().as_secs_f64());
        }
        report.figure("the slowest of those pairings", quantile(seconds, 1.0), "s");
    }

    async fn idle_readers(&self) {
        let mut readers = self.connections(500).await;
        join_all(
            readers
                .iter_mut()
                .map(|reader| reader.start_answer(&self.longest)),
        )
        .await;
        sleep(CROWD_STAYS).await;
    }

    /// So many read `path` over and over, while one more asks for a plain list.
    async fn beside_lists(&self, report: &Report, name: &str, count: usize, path: &str) {
        let (mut readers, mut took) = (self.connections(count).await, Vec::new());
        let crowd = join_all(readers.iter_mut().map(async |reader| {
            loop {
                reader.skim(path).await;
            }
        }));
        let address = self.server.address;
        let lists = tokio::task::spawn_blocking(move || {
            block_on(async {
                let (mut connection, began) = (Connection::open(address).await, Instant::now());
                while began.elapsed() < CROWD_STAYS {
                    let asked = Instant::now();
                    connection.skim("/v1/games").await;
                    took.push(ms(asked.elapsed()));
                    sleep(Duration::from_millis(20)).await;
                }
                took
            })
        });
        let _ = timeout(CROWD_STAYS, crowd).await;
        let p99 = quantile(lists.await.expect("the lists"), 0.99);
        report.under(
            100.0,
            "ms",
            &format!("a plain list beside {name}, p99"),
            p99,
        );
    }

    async fn sign_ins(&self) {
        let mut pupils = self.connections(300).await;
        let sign_in = async |(pupil, number): (&mut Connection, usize)| {
            let request = json!({"name": format!("pupil{}", number % 10), "password": PASSWORD});
            pupil.post_as("", "/v1/tokens", request).await;
        };
        join_all(pupils.iter_mut().zip(0..).map(sign_in)).await;
    }
}
