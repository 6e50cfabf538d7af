//! Runs the real binary and talks to it as a third-party client would: raw HTTP and untyped JSON.
//!
//! ```ignore
//! let mut server = Server::start();
//! let game = server.create(json!({"kind": "chess"}));
//! game.play("e4 e5").has(json!({"ply": 2, "turn": "white"}));
//! server.restart();
//! game.mv("black", "Nc6").refused("not_your_turn");
//! ```
//!
//! Each [`Server`] has a temporary folder and a fresh database: SQLite, or a new database on the
//! Postgres server whose URL is in `PLYBOARD_TEST_POSTGRES`. A test that needs Postgres,
//! `PLYBOARD_TEST_UCI_ENGINE` or `PLYBOARD_TEST_DATA` is `#[ignore]`d.

mod api;
mod database;
mod game;
mod json;
mod receiver;
mod reply;
mod server;
mod stream;
mod tournament;

use std::sync::Barrier;
use std::time::{Duration, Instant};

pub use api::{Api, Request};
pub use database::Database;
pub use game::Game;
pub use json::Json;
pub use receiver::Receiver;
pub use reply::{CODES, Reply};
pub use serde_json::{Value, json};
pub use server::{Server, binary, failed_start};
pub use tournament::{Event, plan};

/// How long anything may take before a test gives up. Generous, for busy machines.
pub const PATIENCE: Duration = Duration::from_secs(45);

pub fn required_setting(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("this test needs {name} to be set"))
}

/// Asks until `probe` has an answer.
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Sends every request at the same moment. The replies are in the same order.
pub fn race(requests: impl IntoIterator<Item = Request>) -> Vec<Reply> {
    let requests: Vec<Request> = requests.into_iter().collect();
    let start = &Barrier::new(requests.len());
    std::thread::scope(|scope| {
        let run = |request: Request| {
            scope.spawn(move || {
                start.wait();
                request.send()
            })
        };
        let runners: Vec<_> = requests.into_iter().map(run).collect();
        runners.into_iter().map(|run| run.join().unwrap()).collect()
    })
}

/// The body of the one accepted reply. All the others must have been refused with `code`.
#[track_caller]
pub fn sole_winner(replies: &[Reply], code: &str) -> Value {
    let (won, lost): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.status == 200);
    assert_eq!(won.len(), 1, "{replies:?}");
    for reply in lost {
        reply.refused(code);
    }
    won[0].ok()
}

/// Text as a query parameter's value.
pub fn escaped(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}
