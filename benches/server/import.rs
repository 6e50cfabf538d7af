//! Imports: beside python-chess, beside live games, and as the file grows.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::games::Archive;
use crate::live::{p99_of_moves, steady_load};
use crate::report::{Report, median, ms};
use crate::rig::{Database, Engine, Server, folder_on_disk, output_of, setting};

const READ_GAME_LOOP: &str = "
import sys, time, chess.pgn
with open(sys.argv[1], encoding='utf-8', errors='replace') as file:
    began = time.perf_counter()
    games = sum(1 for _ in iter(lambda: chess.pgn.read_game(file), None))
    print(games, time.perf_counter() - began)
";

/// When the request was sent and answered, and how many games it stored, which must be all of them.
pub async fn import(server: &Server, text: &str) -> (Instant, Instant, usize) {
    let mut connection = server.connect().await;
    let sent = Instant::now();
    let report = connection.call("POST", "/v1/import", "", text).await;
    let answered = Instant::now();
    let end = &report[report.len().saturating_sub(300)..];
    assert!(end.contains("\"rejected\":[]"), "{end}");
    let stored = report.matches("\"duplicate\":false").count();
    (sent, answered, stored)
}

pub async fn measure() {
    against_python_chess().await;
    for engine in Engine::BOTH {
        beside_live_games(engine).await;
        as_the_file_grows(engine);
    }
}

async fn against_python_chess() {
    let path = format!("{}/pgn/masters-ecc2018.pgn", setting("PLYBOARD_TEST_DATA"));
    let text = std::fs::read_to_string(&path).expect("the masters' games");
    let (mut python_ms, mut ours_ms) = (Vec::new(), [Vec::new(), Vec::new()]);
    for _ in 0..5 {
        let printed =
            output_of(Command::new(setting("PLYBOARD_PYTHON")).args(["-c", READ_GAME_LOOP, &path]));
        let (games, seconds) = printed.trim().split_once(' ').expect("a count and a time");
        python_ms.push(1000.0 * seconds.parse::<f64>().expect("a time"));
        for (engine, runs) in Engine::BOTH.into_iter().zip(&mut ours_ms) {
            let database = Database::fresh(engine);
            let (sent, answered, stored) = import(&database.serve(), &text).await;
            assert_eq!(stored.to_string(), games);
            runs.push(ms(answered - sent));
        }
    }
    let (python, [sqlite, postgres]) = (median(python_ms), ours_ms.map(median));
    let report = Report::about("masters-ecc2018.pgn");
    report.figure("python-chess reads it in", python, "ms");
    report.figure("SQLite stores it in", sqlite, "ms");
    report.figure("Postgres stores it in", postgres, "ms");
    let (report, lead) = (Report::default(), python / sqlite);
    report.at_least(35.0, "times", "SQLite against python-chess", lead);
    report.figure("Postgres against python-chess", python / postgres, "times");
}

async fn beside_live_games(engine: Engine) {
    let database = Database::fresh(engine);
    let text = Archive::chess(200_000).pgn(64 << 20);
    let server = database.serve();
    let importing = async {
        tokio::time::sleep(Duration::from_secs(5)).await;
        import(&server, &text).await
    };
    let (samples, (sent, answered, games)) = tokio::join!(steady_load(&server, &server), importing);
    let meanwhile = samples
        .iter()
        .filter(|sample| sample.answered > sent && sample.sent < answered);
    let (report, p99) = (Report::about(engine), p99_of_moves(meanwhile));
    let name = format!("64 MiB, {games} games, under the steady load");
    report.figure(&name, (answered - sent).as_secs_f64(), "s");
    report.under(100.0, "ms", "p99 of moves meanwhile", p99);
}

/// Each large import is compared with ten small ones, five before it and five after, so that both
/// sizes get as many games and the same minute of an unsteady machine.
fn as_the_file_grows(engine: Engine) {
    let folder = folder_on_disk();
    let [small, large] = [10_000, 100_000].map(|games| {
        let file = folder.path().join(format!("{games}.pgn"));
        std::fs::write(&file, Archive::chess(games).pgn(usize::MAX)).expect("room for the file");
        file
    });
    let five_small = || [(); 5].map(|()| import_file(engine, &small));
    let mut before = five_small();
    let rounds = [(); 3].map(|()| {
        let large = import_file(engine, &large);
        let after = five_small();
        let small = [std::mem::replace(&mut before, after), after].concat();
        let mean = |measure: usize| small.iter().map(|run| run[measure]).sum::<f64>() / 10.0;
        [0, 1].map(|measure| [mean(measure), large[measure]])
    });
    let report = Report::about(engine);
    for (measure, (name, unit)) in [("time", "s"), ("memory", "MB")].into_iter().enumerate() {
        let pairs = rounds.map(|round| round[measure]);
        for (size, games) in ["10,000", "100,000"].into_iter().enumerate() {
            let typical = median(pairs.map(|pair| pair[size]));
            report.figure(&format!("{name} for {games} games"), typical, unit);
        }
        let name = format!("{name} for ten times the games");
        let growth = median(pairs.map(|[small, large]| large / small));
        report.under(10.0, "times", &name, growth);
    }
}

/// The seconds, and the server's peak memory. Through `plyboard import`, because the larger file is
/// too much for one request.
fn import_file(engine: Engine, file: &Path) -> [f64; 2] {
    let database = Database::fresh(engine);
    let (server, began) = (database.serve(), Instant::now());
    let url = format!("http://{}", server.address);
    output_of(
        Command::new(setting("PLYBOARD_BIN"))
            .args(["import", "--server", &url])
            .arg(file),
    );
    [began.elapsed().as_secs_f64(), server.peak_memory_mb()]
}
