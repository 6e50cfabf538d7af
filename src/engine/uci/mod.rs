//! Chess analysis and play by another program, over the Universal Chess Interface.

mod error;
mod info;
mod session;

#[cfg(all(test, unix))]
mod tests;

use std::path::{Path, PathBuf};
use std::time::Duration;

use cozy_chess::Color;

pub use error::UciError;

use super::{Analysis, Budget, StopFlag};
use crate::domain::review::Evaluation;
use crate::domain::rules::chess::Chess;
use crate::domain::rules::{Kind, MoveText, Rules};
use info::SearchInfo;
use session::{CHESS960, FOR_ANALYSIS, FOR_PLAY, Session, Timeouts};

const TIMEOUTS: Timeouts = Timeouts {
    start: Duration::from_secs(60),
    ready: Duration::from_secs(10),
    overrun: Duration::from_secs(2),
};
const SHORTEST_SEARCH: Duration = Duration::from_millis(1);
const LONGEST_SEARCH: Duration = Duration::from_secs(60);

/// An engine in a child process. Every call blocks, for a bounded time. A process that fails is
/// ended, and the next call starts another.
pub struct UciEngine {
    path: PathBuf,
    preferences: &'static [(&'static str, &'static str)],
    settings: Vec<(String, String)>,
    timeouts: Timeouts,
    name: String,
    session: Option<Session>,
}

impl UciEngine {
    pub fn start(path: &Path) -> Result<UciEngine, UciError> {
        UciEngine::launch(path, FOR_ANALYSIS, &[], TIMEOUTS)
    }

    /// As a player. The engine must have each of these options.
    #[cfg(feature = "internals")]
    pub fn with_options(path: &Path, options: &[(&str, &str)]) -> Result<UciEngine, UciError> {
        UciEngine::for_play(path, options, TIMEOUTS.start)
    }

    /// The engine must have each of these options. It gets `patience` to start or to get ready, and never less than ten seconds.
    pub fn for_play(
        path: &Path,
        options: &[(&str, &str)],
        patience: Duration,
    ) -> Result<UciEngine, UciError> {
        let patience = patience.max(TIMEOUTS.ready);
        let timeouts = Timeouts {
            start: patience,
            ready: patience,
            ..TIMEOUTS
        };
        UciEngine::launch(path, FOR_PLAY, options, timeouts)
    }

    fn launch(
        path: &Path,
        preferences: &'static [(&'static str, &'static str)],
        options: &[(&str, &str)],
        timeouts: Timeouts,
    ) -> Result<UciEngine, UciError> {
        let settings: Vec<_> = options
            .iter()
            .map(|&(name, value)| (name.into(), value.into()))
            .collect();
        let mut session = Session::open(path, preferences, &settings, timeouts)?;
        let file_name = path.file_name().unwrap_or_default().display().to_string();
        Ok(UciEngine {
            path: path.to_owned(),
            preferences,
            settings,
            timeouts,
            name: session.name.take().unwrap_or(file_name),
            session: Some(session),
        })
    }

    /// What the engine calls itself, or else the name of its file.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn knows_chess960(&self) -> bool {
        self.session
            .as_ref()
            .is_some_and(|session| session.has(CHESS960))
    }

    pub fn is_running(&mut self) -> bool {
        self.session.as_mut().is_some_and(Session::is_running)
    }

    /// Has the next position announced as a new game, even if its moves go on from the last one's.
    pub fn end_game(&mut self) {
        if let Some(session) = &mut self.session {
            session.end_game();
        }
    }

    /// Its move after `moves`, legal or not. After `longest`, or once `stop` is raised, it is told to stop.
    /// `limits` gives what follows `go`. It is asked once the engine is ready, since a clock runs meanwhile.
    pub fn play(
        &mut self,
        start: &Chess,
        moves: &[MoveText],
        limits: impl FnOnce() -> String,
        longest: Duration,
        stop: &StopFlag,
    ) -> Result<String, UciError> {
        let (_, command) = position_command(start, moves)?;
        let session = self.session_for(start, moves)?;
        let info = session.search(&command, || format!("go {}", limits()), longest, stop);
        info.map(SearchInfo::into_best)
            .inspect_err(|_| self.session = None)
    }

    fn session_for(&mut self, start: &Chess, moves: &[MoveText]) -> Result<&mut Session, UciError> {
        self.session.take_if(|session| !session.is_running());
        let session = match &mut self.session {
            Some(session) => session,
            none => none.insert(Session::open(
                &self.path,
                self.preferences,
                &self.settings,
                self.timeouts,
            )?),
        };
        session.follow(start, moves)?;
        Ok(session)
    }

    /// Analyses the position after `moves`, for a minute at most. A finished one gets no line.
    pub fn analyse(
        &mut self,
        start: &Chess,
        moves: &[MoveText],
        budget: &Budget,
    ) -> Result<Analysis, UciError> {
        self.analyse_among(start, moves, &[], budget)
    }

    /// The best of `candidates`, or of all moves if there are none. An engine that does not know
    /// `searchmoves` may answer with another.
    pub fn analyse_among(
        &mut self,
        start: &Chess,
        moves: &[MoveText],
        candidates: &[MoveText],
        budget: &Budget,
    ) -> Result<Analysis, UciError> {
        let mut limits = match budget.nodes {
            u64::MAX => String::new(),
            nodes => format!(" nodes {}", nodes.max(1)),
        };
        if !candidates.is_empty() {
            limits += " searchmoves";
            limits.extend(candidates.iter().flat_map(|mv| [" ", mv.as_str()]));
        }
        self.search(start, moves, budget, &limits)
    }

    #[cfg(feature = "internals")]
    pub fn analyse_to_depth(
        &mut self,
        start: &Chess,
        moves: &[MoveText],
        depth: u8,
    ) -> Result<Analysis, UciError> {
        let budget = Budget::time(LONGEST_SEARCH);
        self.search(start, moves, &budget, &format!(" depth {depth}"))
    }

    fn search(
        &mut self,
        start: &Chess,
        moves: &[MoveText],
        budget: &Budget,
        limit: &str,
    ) -> Result<Analysis, UciError> {
        let (position, command) = position_command(start, moves)?;
        if let Some(outcome) = position.status().outcome() {
            let evaluation = Evaluation::finished(Kind::Chess, outcome);
            return Ok(Analysis {
                line: Vec::new(),
                evaluation,
                nodes: 0,
            });
        }
        let session = self.session_for(start, moves)?;
        let time = budget.time.clamp(SHORTEST_SEARCH, LONGEST_SEARCH);
        let go = format!("go movetime {}{limit}", time.as_millis());
        let info = session.search(&command, || go, time, &budget.stop);
        info.and_then(|info| info.analysis(&position))
            .inspect_err(|_| self.session = None)
    }
}

/// The position after `moves`, and the command that sets it up. That starts from the last capture
/// or pawn move: it shows every repetition, yet stays short enough for any engine's buffers.
fn position_command(start: &Chess, moves: &[MoveText]) -> Result<(Chess, String), UciError> {
    let mut position = start.clone();
    let (mut base, mut since) = (start.clone(), String::new());
    for text in moves {
        let spelling = info::advance(&mut position, text).ok_or(UciError::IllegalGame(*text))?;
        if position.halfmove_clock() == 0 {
            (base, since) = (position.clone(), String::new());
        } else {
            since.extend([" ", &spelling]);
        }
    }
    let keyword = if since.is_empty() { "" } else { " moves" };
    let command = format!("position fen {}{keyword}{since}", fen(&base));
    Ok((position, command))
}

/// For Chess960, UCI names each castling right by its rook's file.
fn fen(position: &Chess) -> String {
    let text = position.position_text();
    let files_of = |color| {
        let rights = position.board().castle_rights(color);
        [rights.short, rights.long]
            .into_iter()
            .flatten()
            .map(char::from)
            .collect::<String>()
    };
    let files = files_of(Color::White).to_uppercase() + &files_of(Color::Black);
    let mut fields: Vec<&str> = text.split(' ').collect();
    if position.is_chess960() && !files.is_empty() {
        fields[2] = &files;
    }
    fields.join(" ")
}
