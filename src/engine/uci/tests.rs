use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use tempfile::TempDir;

use super::*;
use crate::domain::rules::Side;

const SHORT_OVERRUN: Timeouts = Timeouts {
    overrun: Duration::from_millis(100),
    ..TIMEOUTS
};
const ANSWER: &str = "echo info score cp 5 pv e2e4; echo bestmove e2e4";
/// Only castling mates, as it takes g2 from the king.
const CASTLING_MATES: &str = "8/8/8/8/4ppp1/4pkp1/8/2N1K2R w K - 0 1";

/// A shell script in a folder of its own, where it keeps its process id and what it was told.
struct Fake(TempDir);

impl Fake {
    fn script(body: &str) -> Fake {
        let fake = Fake(TempDir::new().unwrap());
        let text = format!("#!/bin/sh\ncd \"$(dirname \"$0\")\"\necho $$ > pid\n{body}\n");
        std::fs::write(fake.path(), text).unwrap();
        std::fs::set_permissions(fake.path(), PermissionsExt::from_mode(0o755)).unwrap();
        fake
    }

    /// An engine that runs `on_go` when told to search.
    fn engine(on_go: &str) -> Fake {
        Fake::script(&format!(
            r#"while read -r line; do
                echo "$line" >> heard
                case $line in
                    uci) printf 'A banner\r\nid  name Fake\t1\r\noption name UCI_Chess960 type check\r\nuciok\r\n';;
                    isready) echo readyok;;
                    go*) {on_go};;
                    stop) [ -e obedient ] && {{ {ANSWER}; }};;
                esac
            done"#
        ))
    }

    fn path(&self) -> PathBuf {
        self.0.path().join("fake")
    }

    fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.0.path().join(file)).unwrap()
    }

    fn start(&self, timeouts: Timeouts) -> Result<UciEngine, UciError> {
        loop {
            match UciEngine::launch(&self.path(), super::FOR_ANALYSIS, &[], timeouts) {
                // Another test's child can briefly hold the script open for writing.
                Err(UciError::Start { source, .. })
                    if source.kind() == ErrorKind::ExecutableFileBusy => {}
                started => return started,
            }
        }
    }

    fn is_running(&self) -> bool {
        let probe = format!("kill -0 {}", self.read("pid"));
        Command::new("sh")
            .args(["-c", &probe])
            .output()
            .unwrap()
            .status
            .success()
    }
}

fn moves(text: &str) -> Vec<MoveText> {
    text.split_whitespace()
        .map(|mv| mv.parse().unwrap())
        .collect()
}

fn ask(engine: &mut UciEngine, start: &Chess, played: &str) -> Result<Analysis, UciError> {
    engine.analyse(
        start,
        &moves(played),
        &Budget::time(Duration::from_millis(50)),
    )
}

/// The analysis, after `played`, of an engine that says `lines`.
fn hearing(lines: &[&str], played: &str) -> Result<Analysis, UciError> {
    let fake = Fake::engine(&format!("echo '{}'", lines.join("\n")));
    ask(
        &mut fake.start(TIMEOUTS).unwrap(),
        &Chess::standard(),
        played,
    )
}

#[test]
fn a_new_game_is_announced_unless_the_moves_go_on_from_the_last_search() {
    let fake = Fake::engine("echo info score cp 5 pv a2a3; echo bestmove a2a3");
    let mut engine = fake.start(TIMEOUTS).unwrap();
    for (played, announced) in [("", 1), ("e2e4 e7e5", 1), ("d2d4 d7d5", 2), ("", 3)] {
        ask(&mut engine, &Chess::standard(), played).unwrap();
        assert_eq!(fake.read("heard").matches("ucinewgame").count(), announced);
    }
}

#[test]
fn an_engine_is_named_and_told_the_moves_since_the_last_pawn_move() {
    let fake =
        Fake::engine("echo info nodes 77 score cp 5 pv g8f6 b1c3; echo bestmove g8f6 ponder b1c3");
    let mut engine = fake.start(TIMEOUTS).unwrap();
    let found = ask(&mut engine, &Chess::standard(), "e2e4 e7e5 g1f3").unwrap();
    assert_eq!(
        (engine.name(), found.line, found.nodes),
        ("Fake 1", moves("g8f6 b1c3"), 77)
    );
    let fen = "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2";
    assert!(
        fake.read("heard")
            .ends_with(&format!("position fen {fen} moves g1f3\ngo movetime 50\n"))
    );
}

#[test]
fn scores_are_turned_to_whites_side() {
    for (score, played, best, expected) in [
        ("cp 30", "", "e2e4", Evaluation::centipawns(30)),
        ("cp 30", "e2e4", "e7e5", Evaluation::centipawns(-30)),
        (
            "cp -99999999999",
            "e2e4",
            "e7e5",
            Evaluation::centipawns(30_000),
        ),
        ("mate 3", "e2e4", "e7e5", Evaluation::mate(Side::Two, 3)),
        ("mate -2", "e2e4", "e7e5", Evaluation::mate(Side::One, 2)),
        ("mate -2", "", "e2e4", Evaluation::mate(Side::Two, 2)),
        (
            "mate 4 upperbound",
            "",
            "e2e4",
            Evaluation::centipawns(30_000),
        ),
    ] {
        let found = hearing(
            &[&format!("info score {score}"), &format!("bestmove {best}")],
            played,
        );
        assert_eq!(
            found.unwrap().evaluation,
            expected,
            "{score} after {played}"
        );
    }
}

#[test]
fn bounds_lesser_lines_and_free_text_leave_the_score_alone() {
    let lines = [
        "info depth 5 multipv 1 score cp 20 pv e2e4 e7e5",
        "info depth 5 multipv 2 score cp -70 pv a2a4",
        "info depth 6 score cp 90 lowerbound",
        "info depth 6 score cp -90 upperbound",
        "info string score mate 1 pv h2h4",
        "info score cp",
        "bestmove e2e4",
    ];
    let found = hearing(&lines, "").unwrap();
    assert_eq!(
        (found.line, found.evaluation),
        (moves("e2e4 e7e5"), Evaluation::centipawns(20))
    );
}

#[test]
fn a_line_starts_with_the_best_move_and_ends_before_an_illegal_one() {
    let line = |best| {
        hearing(&["info score cp 1 pv e2e4 e7e5 e4e5 g8f6", best], "")
            .unwrap()
            .line
    };
    assert_eq!(line("bestmove e2e4"), moves("e2e4 e7e5"));
    assert_eq!(line("bestmove d2d4"), moves("d2d4"));
}

#[test]
fn an_illegal_move_or_a_missing_score_is_an_error() {
    for answer in [
        "bestmove e2e5",
        "bestmove (none)",
        "bestmove 0000",
        "bestmove",
    ] {
        let found = hearing(&["info score cp 1", answer], "");
        assert!(matches!(found, Err(UciError::IllegalAnswer(_))), "{answer}");
    }
    assert!(matches!(
        hearing(&["bestmove e2e4"], ""),
        Err(UciError::NoScore)
    ));
    assert!(matches!(
        hearing(&[], "e2e5"),
        Err(UciError::IllegalGame(_))
    ));
}

#[test]
fn a_finished_game_is_judged_without_the_engine() {
    let found = hearing(&[], "f2f3 e7e5 g2g4 d8h4").unwrap();
    assert_eq!(
        (found.line, found.evaluation),
        (vec![], Evaluation::mate(Side::Two, 0))
    );
}

#[test]
fn chess960_is_switched_on_and_off_and_its_rights_name_files() {
    let fake = Fake::engine("echo info score mate 1; echo bestmove e1h1");
    let mut engine = fake.start(TIMEOUTS).unwrap();
    for (chess960, right, castling) in [(true, "H", "e1h1"), (false, "K", "e1g1")] {
        let found = ask(
            &mut engine,
            &Chess::from_fen(CASTLING_MATES, chess960).unwrap(),
            "",
        );
        assert_eq!(found.unwrap().line, moves(castling));
        let heard = fake.read("heard");
        assert!(heard.contains(&format!("setoption name UCI_Chess960 value {chess960}\n")));
        assert!(heard.ends_with(&format!(" w {right} - 0 1\ngo movetime 50\n")));
    }
}

#[test]
fn an_engine_without_chess960_is_not_asked_to_play_it() {
    let fake = Fake::script("read -r _; echo uciok; read -r _; echo readyok; read -r _");
    let mut engine = fake.start(TIMEOUTS).unwrap();
    let error = ask(&mut engine, &Chess::chess960(0), "").unwrap_err();
    assert_eq!(
        error.to_string(),
        "The UCI engine has no option UCI_Chess960."
    );
    assert_eq!(engine.name(), "fake");
}

#[test]
fn a_program_that_is_missing_or_no_engine_does_not_start() {
    let missing = UciEngine::start(Path::new("/no/such/engine"))
        .err()
        .unwrap();
    assert!(
        missing
            .to_string()
            .contains("/no/such/engine could not be started")
    );
    assert!(matches!(
        Fake::script("exit").start(TIMEOUTS),
        Err(UciError::Died { awaited: "uciok" })
    ));
    let brief = Timeouts {
        start: SHORT_OVERRUN.overrun,
        ..SHORT_OVERRUN
    };
    assert!(matches!(
        Fake::script("exec cat").start(brief),
        Err(UciError::Hung { awaited: "uciok" })
    ));
}

#[test]
fn an_engine_that_dies_hangs_or_babbles_fails_once_and_is_replaced() {
    for (fault, timeouts, message) in [
        ("exit", TIMEOUTS, "ended before it sent \"bestmove\""),
        (
            "exec sleep 60",
            SHORT_OVERRUN,
            "did not send \"bestmove\" in time",
        ),
        (
            "exec yes info nodes 1",
            SHORT_OVERRUN,
            "did not send \"bestmove\" in time",
        ),
        (
            "exec cat /dev/zero",
            SHORT_OVERRUN,
            "did not send \"bestmove\" in time",
        ),
    ] {
        let fake = Fake::engine(&format!(
            "[ -e obedient ] || {{ : > obedient; {fault}; }}; {ANSWER}"
        ));
        let mut engine = fake.start(timeouts).unwrap();
        let error = ask(&mut engine, &Chess::standard(), "").unwrap_err();
        assert!(error.to_string().contains(message), "{fault}: {error}");
        assert!(!fake.is_running(), "{fault}");
        engine.timeouts = TIMEOUTS;
        assert_eq!(
            ask(&mut engine, &Chess::standard(), "").unwrap().line,
            moves("e2e4")
        );
    }
}

#[test]
fn a_raised_flag_stops_the_engine_and_keeps_its_answer() {
    let fake = Fake::engine(": > obedient");
    let budget = Budget::nodes(1000);
    budget.stop.raise();
    let found = fake
        .start(TIMEOUTS)
        .unwrap()
        .analyse(&Chess::standard(), &[], &budget);
    assert_eq!(found.unwrap().line, moves("e2e4"));
    assert!(
        fake.read("heard")
            .contains("go movetime 60000 nodes 1000\nstop\n")
    );
}

#[test]
fn dropping_an_engine_ends_it_even_if_it_ignores_quit() {
    let fake = Fake::engine(ANSWER);
    let engine = fake.start(TIMEOUTS).unwrap();
    assert!(fake.is_running());
    drop(engine);
    assert!(!fake.is_running());
}

#[test]
#[ignore = "needs a UCI engine's path in PLYBOARD_TEST_UCI_ENGINE"]
fn a_real_engine_castles_mates_and_sees_repetition() {
    let path =
        std::env::var_os("PLYBOARD_TEST_UCI_ENGINE").expect("PLYBOARD_TEST_UCI_ENGINE is set");
    let mut engine = UciEngine::start(Path::new(&path)).unwrap();
    let mut ask = |fen, chess960, played| {
        let start = Chess::from_fen(fen, chess960).unwrap();
        engine
            .analyse(&start, &moves(played), &Budget::nodes(20_000))
            .unwrap()
    };
    for (chess960, castling) in [(false, "e1g1"), (true, "e1h1"), (false, "e1g1")] {
        let found = ask(CASTLING_MATES, chess960, "");
        assert_eq!(
            (found.line, found.evaluation),
            (moves(castling), Evaluation::mate(Side::One, 1))
        );
    }
    let mated = ask("kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1", false, "a1a6");
    assert_eq!(mated.evaluation, Evaluation::mate(Side::One, 1));

    let lost = "1n2k3/8/8/8/8/8/3Q4/R3K3 w - - 0 1";
    assert!(ask(lost, false, "a1a3").evaluation.win_percent > 90.0);
    let saved = ask(lost, false, "a1a3 b8c6 a3a1 c6b8 a1a3 b8c6 a3a1");
    assert_eq!(saved.line[0].as_str(), "c6b8");
    assert!((saved.evaluation.win_percent - 50.0).abs() < 1.0);
}
