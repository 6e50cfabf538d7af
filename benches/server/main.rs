//! Measures the real server over loopback. `benches/run` sets up what it needs; see docs/performance.md.

mod accounts;
mod archive;
mod games;
mod http;
mod import;
mod live;
mod memory;
mod moves;
mod openings;
mod report;
mod rig;
mod rounds;
mod scaling;
mod search;

use std::process::ExitCode;

const PARTS: [&str; 10] = [
    "moves", "live", "bots", "accounts", "rounds", "scaling", "import", "million", "memory", "soak",
];

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let asked: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| word != "--bench")
        .collect();
    let is_known = |word: &String| word == "all" || PARTS.contains(&word.as_str());
    if asked.is_empty() || !asked.iter().all(is_known) {
        let parts = PARTS.join(", ");
        println!("usage: benches/run [all | PART...], where the parts are {parts}");
        return ExitCode::from(u8::from(!asked.is_empty()));
    }
    let is_asked = |part: &&str| asked.iter().any(|word| word == "all" || word == part);
    for part in PARTS.into_iter().filter(is_asked) {
        println!("\n## {part}");
        match part {
            "moves" => moves::measure().await,
            "live" => live::measure().await,
            "bots" => live::measure_beside_bots().await,
            "accounts" => accounts::measure().await,
            "rounds" => rounds::measure().await,
            "scaling" => scaling::measure().await,
            "import" => import::measure().await,
            "million" => archive::measure().await,
            "memory" => memory::measure().await,
            _ => memory::soak().await,
        }
    }
    report::verdict()
}
