//! This binary beside that of an earlier release, which `PLYBOARD_EARLIER_BIN` names.

use plyboard::internals::domain::rules::Kind;

use crate::games::Archive;
use crate::import::import;
use crate::moves::{Seating, Work, speed};
use crate::report::{Report, median};
use crate::rig::{Database, Engine, Server, setting};

/// Many short ones, because a virtual machine's speed can change from one second to the next.
const TURNS: usize = 41;
const FILE_BYTES: usize = 1 << 20;

pub async fn measure() {
    let Ok(earlier) = std::env::var("PLYBOARD_EARLIER_BIN") else {
        return println!("SKIPPED, because PLYBOARD_EARLIER_BIN is not set");
    };
    let binaries = [earlier, setting("PLYBOARD_BIN")];
    let (draw, chess) = (Work::nine_move_draw(), Work::random_game(Kind::Chess, 40));
    let moves = [
        ("tic-tac-toe moves", &draw, 8),
        ("chess moves", &chess, 2),
        ("rated moves", &draw.seated(Seating::Rated), 4),
    ];
    let mut archive = Archive::chess(200_000);
    let files = [(); TURNS].map(|()| archive.pgn(FILE_BYTES));
    for engine in Engine::BOTH {
        for (name, work, rounds) in moves {
            let rate = async |server: &Server, _| speed(server, work, rounds).await.per_s;
            compare(engine, &binaries, name, rate).await;
        }
        let rate = async |server: &Server, turn: usize| {
            let (sent, answered, games) = import(server, &files[turn]).await;
            games as f64 / (answered - sent).as_secs_f64()
        };
        compare(engine, &binaries, "imported games", rate).await;
    }
}

/// In each turn both servers do the same work, one after the other. They take it in turns to go first.
async fn compare(
    engine: Engine,
    binaries: &[String; 2],
    name: &str,
    rate: impl AsyncFn(&Server, usize) -> f64,
) {
    let databases = [(); 2].map(|()| Database::fresh(engine));
    let servers = [0, 1].map(|side| databases[side].serve_by(&binaries[side]));
    let mut rates = [[0.0; 2]; TURNS];
    for (turn, pair) in rates.iter_mut().enumerate() {
        for side in [turn % 2, 1 - turn % 2] {
            pair[side] = rate(&servers[side], turn).await;
        }
    }
    let report = Report::about(format!("{engine}, {name}"));
    for (side, which) in ["the earlier release", "this one"].into_iter().enumerate() {
        report.figure(which, median(rates.map(|pair| pair[side])), "a second");
    }
    let share = median(rates.map(|[earlier, now]| 100.0 * now / earlier));
    report.at_least(95.0, "%", "this one, of the earlier", share);
}
