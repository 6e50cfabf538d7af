//! The conversation with one running engine.

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use super::UciError;
use super::info::SearchInfo;
use crate::domain::rules::MoveText;
use crate::domain::rules::chess::Chess;
use crate::engine::StopFlag;
use crate::engine::process::Process;

pub const CHESS960: &str = "UCI_Chess960";
/// Set where the engine has them, so that it always searches, and only when asked.
pub const FOR_ANALYSIS: &[(&str, &str)] = &[
    ("OwnBook", "false"),
    ("Ponder", "false"),
    ("UCI_AnalyseMode", "true"),
];
pub const FOR_PLAY: &[(&str, &str)] = &[("Ponder", "false")];
const MAX_NAME_CHARS: usize = 80;
const MAX_OPTIONS: usize = 512;
const STOP_FLAG_INTERVAL: Duration = Duration::from_millis(10);

/// How long an engine may keep silent before it counts as hung.
#[derive(Clone, Copy)]
pub struct Timeouts {
    /// To start, and again before its first search. Some engines load a large network at either point.
    pub start: Duration,
    /// Before each later search.
    pub ready: Duration,
    /// Allowed once past the move time, and once more after `stop`.
    pub overrun: Duration,
}

pub struct Session {
    process: Process,
    timeouts: Timeouts,
    pub name: Option<String>,
    options: Vec<String>,
    chess960: bool,
    has_searched: bool,
    /// The start and the moves of the game that was last searched.
    game: Option<(Chess, Vec<MoveText>)>,
}

impl Session {
    pub fn open(
        path: &Path,
        preferences: &[(&str, &str)],
        settings: &[(String, String)],
        timeouts: Timeouts,
    ) -> Result<Session, UciError> {
        let process =
            Process::spawn(Command::new(path).stderr(Stdio::null())).map_err(|source| {
                UciError::Start {
                    path: path.to_owned(),
                    source,
                }
            })?;
        let (mut name, mut options) = (None, Vec::new());
        let deadline = Instant::now() + timeouts.start;
        process.send("uci");
        read_until(&process, "uciok", deadline, |words| match words {
            ["id", "name", rest @ ..] if !rest.is_empty() => name = Some(tidy_name(rest)),
            ["option", "name", rest @ ..] if options.len() < MAX_OPTIONS => {
                options.extend(rest.split(|&word| word == "type").next().map(tidy_name));
            }
            _ => {}
        })?;
        let session = Session {
            process,
            timeouts,
            name,
            options,
            chess960: false,
            has_searched: false,
            game: None,
        };
        for (option, value) in preferences {
            if session.has(option) {
                session.set(option, value)?;
            }
        }
        for (option, value) in settings {
            session.set(option, value)?;
        }
        session.synchronise(deadline)?;
        Ok(session)
    }

    pub fn is_running(&mut self) -> bool {
        self.process.is_running()
    }

    pub fn end_game(&mut self) {
        self.game = None;
    }

    /// Announces a new game, unless `moves` go on from the last search.
    pub fn follow(&mut self, start: &Chess, moves: &[MoveText]) -> Result<(), UciError> {
        if start.is_chess960() != self.chess960 {
            self.set(CHESS960, &start.is_chess960().to_string())?;
            self.chess960 = start.is_chess960();
        }
        let last = self.game.replace((start.clone(), moves.to_vec()));
        if last.is_none_or(|(from, played)| from != *start || !moves.starts_with(&played)) {
            self.process.send("ucinewgame");
        }
        Ok(())
    }

    /// Sends the `position` and `go` commands, and follows the search, which should take `time`.
    pub fn search(
        &mut self,
        position: &str,
        go: impl FnOnce() -> String,
        time: Duration,
        stop: &StopFlag,
    ) -> Result<SearchInfo, UciError> {
        let patience = match std::mem::replace(&mut self.has_searched, true) {
            true => self.timeouts.ready,
            false => self.timeouts.start,
        };
        // This also clears away anything said since the last search.
        self.synchronise(Instant::now() + patience)?;
        self.process.send(position);
        self.process.send(&go());
        let mut info = SearchInfo::default();
        let mut follow = |deadline| {
            read_until(&self.process, "bestmove", deadline, |words| {
                info.note(words)
            })
        };
        let overdue = Instant::now() + time + self.timeouts.overrun;
        while !stop.is_raised() && Instant::now() < overdue {
            match follow(Instant::now() + STOP_FLAG_INTERVAL) {
                Err(UciError::Hung { .. }) => {}
                ended => return ended.map(|()| info),
            }
        }
        self.process.send("stop");
        follow(Instant::now() + self.timeouts.overrun).map(|()| info)
    }

    pub fn has(&self, option: &str) -> bool {
        self.options
            .iter()
            .any(|known| known.eq_ignore_ascii_case(option))
    }

    fn set(&self, option: &str, value: &str) -> Result<(), UciError> {
        if !self.has(option) {
            return Err(UciError::MissingOption(option.to_owned()));
        }
        self.process
            .send(&format!("setoption name {option} value {value}"));
        Ok(())
    }

    fn synchronise(&self, deadline: Instant) -> Result<(), UciError> {
        self.process.send("isready");
        read_until(&self.process, "readyok", deadline, |_| {})
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.process.send("quit");
    }
}

/// Shows `visit` the words of each line, up to and including the one that begins with `awaited`.
fn read_until(
    process: &Process,
    awaited: &'static str,
    deadline: Instant,
    mut visit: impl FnMut(&[&str]),
) -> Result<(), UciError> {
    loop {
        let line = process.receive(deadline).map_err(|error| match error {
            RecvTimeoutError::Timeout => UciError::Hung { awaited },
            RecvTimeoutError::Disconnected => UciError::Died { awaited },
        })?;
        let words: Vec<&str> = line.split_whitespace().collect();
        visit(&words);
        if words.first() == Some(&awaited) {
            return Ok(());
        }
    }
}

fn tidy_name(words: &[&str]) -> String {
    words
        .join(" ")
        .chars()
        .filter(|letter| !letter.is_control())
        .take(MAX_NAME_CHARS)
        .collect()
}
