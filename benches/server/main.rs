//! Measures the real server over loopback. `benches/run` sets up what it needs; see docs/performance.md.

mod archive;
mod games;
mod http;
mod import;
mod live;
mod memory;
mod moves;
mod report;
mod rig;

use std::process::ExitCode;

const PARTS: [&str; 7] = [
    "moves", "live", "bots", "import", "million", "memory", "soak",
];

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let asked: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| word != "--bench")
        .collect();
    if asked.is_empty()
        || asked
            .iter()
            .any(|part| part != "all" && !PARTS.contains(&part.as_str()))
    {
        println!(
            "usage: benches/run [all | PART...], where the parts are {}",
            PARTS.join(", ")
        );
        return ExitCode::from(u8::from(!asked.is_empty()));
    }
    for part in PARTS
        .into_iter()
        .filter(|&part| asked.iter().any(|word| word == "all" || word == part))
    {
        println!("\n## {part}");
        match part {
            "moves" => moves::measure().await,
            "live" => live::measure().await,
            "bots" => live::measure_beside_bots().await,
            "import" => import::measure().await,
            "million" => archive::measure().await,
            "memory" => memory::measure().await,
            _ => memory::soak().await,
        }
    }
    report::verdict()
}
