//! The processes that choose moves. A game keeps one from its start to its end.

use std::num::NonZeroUsize;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use serde::Serialize;

use super::arguments::Player;
use crate::client::Client;
use crate::domain::game::Moment;
use crate::domain::rules::chess::CHESS960;
use crate::domain::rules::{Kind, MoveText, Position};
use crate::engine::StopFlag;
use crate::engine::program::Program;
use crate::engine::uci::{UciEngine, UciError};
use crate::terminal::Error;
use crate::wire::{Game, Options};

/// Without `--games`, this many games keep a process, and any more share as many again.
pub const USUAL_PROCESSES: usize = 16;
const USUAL_MOVE_TIME: Duration = Duration::from_secs(1);
/// Kept back from the clock, for the move's way to the server.
const MARGIN_MS: i64 = 100;

enum PlayerProcess {
    Engine(Box<UciEngine>),
    Program(Program),
}

/// A line that a program reads.
#[derive(Serialize)]
pub struct ProgramInput<'a> {
    #[serde(flatten)]
    pub game: &'a Game,
    /// The one that the program plays.
    pub side: Option<&'a String>,
    /// From the game's start, in the form of `legal_moves`.
    pub moves: &'a [MoveText],
}

impl ProgramInput<'_> {
    fn line(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

#[derive(Default)]
struct PoolState {
    idle: Vec<PlayerProcess>,
    lent: usize,
}

struct Pool {
    size: usize,
    state: Mutex<PoolState>,
    returned: Condvar,
}

impl Pool {
    fn new(size: usize, idle: Vec<PlayerProcess>) -> Pool {
        Pool {
            size,
            state: Mutex::new(PoolState { idle, lent: 0 }),
            returned: Condvar::new(),
        }
    }

    fn lend<'a>(&'a self, player: &'a Player) -> Lease<'a> {
        let mut state = self.state.lock();
        self.returned
            .wait_while(&mut state, |state| state.lent == self.size);
        state.lent += 1;
        Lease {
            player,
            pool: self,
            process: state.idle.pop(),
        }
    }
}

pub struct ProcessPool {
    pub name: String,
    player: Player,
    knows_chess960: bool,
    for_games: Pool,
    for_moves: Pool,
}

/// The right to run one process. The process goes back to the pool when this is dropped.
pub struct Lease<'a> {
    player: &'a Player,
    pool: &'a Pool,
    process: Option<PlayerProcess>,
}

impl ProcessPool {
    /// Starts the first process, so that a wrong path or option is told at once.
    pub fn start(player: Player, games: Option<NonZeroUsize>) -> Result<ProcessPool, Error> {
        let first = launch(&player).map_err(Error::Other)?;
        let (name, knows_chess960) = match &first {
            PlayerProcess::Engine(engine) => (engine.name().into(), engine.knows_chess960()),
            PlayerProcess::Program(_) => (player.command.clone().unwrap_or_default(), true),
        };
        Ok(ProcessPool {
            name,
            player,
            knows_chess960,
            for_games: Pool::new(games.map_or(USUAL_PROCESSES, usize::from), vec![first]),
            for_moves: Pool::new(USUAL_PROCESSES, Vec::new()),
        })
    }

    pub fn is_engine(&self) -> bool {
        self.player.engine.is_some()
    }

    pub fn can_play(&self, kind: &str, options: &Options) -> bool {
        !self.is_engine()
            || (kind == Kind::Chess.name()
                && (self.knows_chess960 || options.0.choices.get(CHESS960.name) != true))
    }

    /// Waits until a game that is over has given its own back, if need be.
    pub fn lend_for_game(&self) -> Lease<'_> {
        self.for_games.lend(&self.player)
    }

    pub fn lend_for_move(&self) -> Lease<'_> {
        self.for_moves.lend(&self.player)
    }
}

impl Lease<'_> {
    /// Whether its engine has ended while it was not searching. The next move then gets a new one.
    pub fn has_lost_engine(&mut self) -> bool {
        let is_dead = |process: &mut PlayerProcess| match process {
            PlayerProcess::Engine(engine) => !engine.is_running(),
            PlayerProcess::Program(_) => false,
        };
        self.process.take_if(is_dead).is_some()
    }

    /// Starts the process ahead of its first move. If that fails, the move tries again and tells why.
    pub fn prepare(&mut self) {
        if self.has_lost_engine() || self.process.is_none() {
            self.process = launch(self.player).ok();
        }
    }

    /// The move as it was printed, or a sentence on why there is none.
    pub fn choose(
        &mut self,
        client: &Client,
        input: &ProgramInput,
        stop: &StopFlag,
    ) -> Result<String, String> {
        let (player, game) = (self.player, input.game);
        let process = match &mut self.process {
            Some(process) => process,
            none => none.insert(launch(player)?),
        };
        let deadline = game
            .summary
            .clock
            .as_ref()
            .and_then(|clock| Moment::parse(clock.deadline.as_ref()?));
        let left_ms =
            || deadline.map(|deadline| (deadline.ms_since(client.now()) - MARGIN_MS).max(1));
        // A deadline can be out of date after an outage, so a program has failed only once it has taken its whole turn.
        let longest = left_ms()
            .map(|left_ms| left_ms.max(turn_ms(game) - MARGIN_MS))
            .map_or(Duration::MAX, |ms| Duration::from_millis(ms.unsigned_abs()))
            .min(player.timeout);
        match process {
            PlayerProcess::Program(program) => program
                .ask(&input.line(), longest, stop)
                .map_err(|error| error.to_string()),
            PlayerProcess::Engine(engine) => {
                let start = Kind::Chess.restore(
                    &game.summary.options.0.choices,
                    &game.summary.start_position,
                );
                let Some(Position::Chess(start)) = start else {
                    return Err("A UCI engine plays only chess.".into());
                };
                let limits = || limits(player, game, left_ms());
                engine
                    .play(&start, input.moves, limits, longest, stop)
                    .map_err(|error| error.to_string())
            }
        }
    }

    /// Has the process ended, so that the next move gets a new one.
    pub fn discard(&mut self) {
        self.process = None;
    }

    /// An engine is kept for another game. A program is told how this one ended, if that is known, and is ended.
    pub fn end_game(mut self, finished: Option<&ProgramInput>) {
        match (self.process.take(), finished) {
            (Some(PlayerProcess::Engine(mut engine)), _) => {
                engine.end_game();
                self.process = Some(PlayerProcess::Engine(engine));
            }
            (Some(PlayerProcess::Program(program)), Some(input)) => program.finish(&input.line()),
            _ => {}
        }
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let mut state = self.pool.state.lock();
        state.idle.extend(self.process.take());
        state.lent -= 1;
        self.pool.returned.notify_one();
    }
}

fn launch(player: &Player) -> Result<PlayerProcess, String> {
    let Some(path) = &player.engine else {
        let words = player
            .command
            .as_deref()
            .and_then(shlex::split)
            .filter(|words| !words.is_empty());
        let words = words.ok_or("--command must name a program, with any quotes closed")?;
        return Program::start(&words)
            .map(PlayerProcess::Program)
            .map_err(|error| error.to_string());
    };
    let options = Vec::from_iter(
        player
            .options
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str())),
    );
    match UciEngine::for_play(path, &options, player.timeout) {
        Ok(engine) => Ok(PlayerProcess::Engine(engine.into())),
        Err(error @ UciError::Hung { .. }) => Err(format!(
            "{error} If it is only slow to start, give a longer --timeout."
        )),
        Err(error) => Err(error.to_string()),
    }
}

/// What the side to move had on its clock when this turn began.
fn turn_ms(Game { summary, .. }: &Game) -> i64 {
    let turn = summary.clock.as_ref().zip(summary.view.turn.as_ref());
    turn.and_then(|(clock, side)| clock.remaining_ms.get(side).copied())
        .unwrap_or(0)
}

/// What follows `go`.
fn limits(player: &Player, game: &Game, left_ms: Option<i64>) -> String {
    let clock = game
        .summary
        .clock
        .as_ref()
        .filter(|_| player.move_time.is_none());
    if let Some((clock, increment)) =
        clock.and_then(|clock| Some((clock, clock.control.increment_ms?)))
    {
        let [white, black] = Kind::Chess.side_names().map(|side| {
            let running = left_ms.filter(|_| game.summary.view.turn.as_deref() == Some(side));
            clock
                .remaining_ms
                .get(side)
                .copied()
                .unwrap_or(0)
                .min(running.unwrap_or(i64::MAX))
        });
        return format!("wtime {white} btime {black} winc {increment} binc {increment}");
    }
    let usual = player.move_time.unwrap_or(if clock.is_some() {
        player.timeout
    } else {
        USUAL_MOVE_TIME
    });
    format!(
        "movetime {}",
        (usual.as_millis() as i64).min(left_ms.map_or(i64::MAX, |ms| ms / 2 + 1))
    )
}
