//! Measures the real server over loopback. `benches/run` sets up what it needs; see docs/performance.md.

mod accounts;
mod archive;
mod crowds;
mod earlier;
mod engines;
mod erasure;
mod games;
mod http;
mod import;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/http/harness/json.rs"]
mod json;
mod live;
mod memory;
mod moves;
mod openings;
mod pictures;
mod report;
mod reviews;
mod rig;
mod rounds;
mod scaling;
mod search;
mod upgrade;
mod webhooks;

use std::process::{Command, ExitCode};

const PARTS: [&str; 20] = [
    "moves", "earlier", "live", "engines", "bots", "accounts", "webhooks", "rounds", "crowds",
    "scaling", "import", "erasure", "upgrade", "million", "export", "reviews", "pictures",
    "memory", "soak", "faults",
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
    let on_archive = Vec::from_iter(archive::PARTS.into_iter().filter(is_asked));
    for part in PARTS.into_iter().filter(is_asked) {
        println!("\n## {part}");
        match part {
            "moves" => moves::measure().await,
            "earlier" => earlier::measure().await,
            "live" => live::measure().await,
            "engines" => engines::measure().await,
            "bots" => live::measure_beside_bots().await,
            "accounts" => accounts::measure().await,
            "webhooks" => webhooks::measure().await,
            "rounds" => rounds::measure().await,
            "crowds" => crowds::measure().await,
            "scaling" => scaling::measure().await,
            "import" => import::measure().await,
            "erasure" => erasure::measure().await,
            _ if on_archive.first() == Some(&part) => archive::measure(&on_archive).await,
            _ if on_archive.contains(&part) => println!("See above: it shares that archive."),
            "reviews" => reviews::measure(is_asked(&"million")).await,
            "pictures" => pictures::measure().await,
            "memory" => memory::measure().await,
            "soak" => memory::soak().await,
            _ => time_the_faults(),
        }
    }
    report::verdict()
}

/// That part is in Python, like the fault checks that it runs, and prints its own figures.
fn time_the_faults() {
    let status = Command::new(rig::setting("PLYBOARD_PYTHON"))
        .args(["-B", "benches/faults.py"])
        .env("PYTHONPATH", "tests/faults")
        .status();
    println!("{}", report::mark(status.expect("Python").success()));
}
