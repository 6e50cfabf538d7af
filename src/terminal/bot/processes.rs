//! The processes that choose moves. Each is lent to a game for one move.

use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::arguments::Player;
use crate::client::Client;
use crate::domain::game::Moment;
use crate::domain::rules::chess::CHESS960;
use crate::domain::rules::{Kind, MoveText, Position};
use crate::engine::program::Program;
use crate::engine::uci::UciEngine;
use crate::terminal::Error;
use crate::wire::{Game, Options};

const MOST_PROCESSES: usize = 16;
const USUAL_MOVE_TIME: Duration = Duration::from_secs(1);
/// Kept back from the clock, for the move's way to the server.
const MARGIN_MS: i64 = 100;

enum PlayerProcess {
    Engine(Box<UciEngine>),
    Program(Program),
}

#[derive(Default)]
struct PoolState {
    idle: Vec<PlayerProcess>,
    lent: usize,
}

pub struct ProcessPool {
    pub name: String,
    player: Player,
    knows_chess960: bool,
    pool: Mutex<PoolState>,
    returned: Condvar,
}

/// A process on loan. It goes back to the pool when this is dropped.
pub struct Lease<'a> {
    processes: &'a ProcessPool,
    process: Option<PlayerProcess>,
}

impl ProcessPool {
    /// Starts the first process, so that a wrong path or option is told at once.
    pub fn start(player: Player) -> Result<ProcessPool, Error> {
        let first = launch(&player).map_err(Error::Other)?;
        let (name, knows_chess960) = match &first {
            PlayerProcess::Engine(engine) => (engine.name().into(), engine.knows_chess960()),
            PlayerProcess::Program(_) => (player.command.clone().unwrap_or_default(), true),
        };
        let pool = Mutex::new(PoolState {
            idle: vec![first],
            lent: 0,
        });
        Ok(ProcessPool {
            name,
            player,
            knows_chess960,
            pool,
            returned: Condvar::new(),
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

    pub fn lend(&self) -> Lease<'_> {
        let mut pool = self.pool.lock();
        self.returned
            .wait_while(&mut pool, |pool| pool.lent == MOST_PROCESSES);
        pool.lent += 1;
        Lease {
            processes: self,
            process: pool.idle.pop(),
        }
    }
}

impl Lease<'_> {
    /// The move as it was printed, or a sentence on why there is none. An engine needs the game's `moves`.
    pub fn choose(
        &mut self,
        client: &Client,
        game: &Game,
        moves: &[MoveText],
    ) -> Result<String, String> {
        let player = &self.processes.player;
        let process = match &mut self.process {
            Some(process) => process,
            none => none.insert(launch(player)?),
        };
        let deadline = game
            .summary
            .clock
            .as_ref()
            .and_then(|clock| Moment::parse(clock.deadline.as_ref()?));
        let left_ms = deadline.map(|deadline| (deadline.ms_since(client.now()) - MARGIN_MS).max(1));
        // A deadline can be out of date after an outage, so a program has failed only once it has taken its whole turn.
        let longest = left_ms
            .map(|left_ms| left_ms.max(turn_ms(game) - MARGIN_MS))
            .map_or(Duration::MAX, |ms| Duration::from_millis(ms.unsigned_abs()))
            .min(player.timeout);
        match process {
            PlayerProcess::Program(program) => program
                .ask(&serde_json::to_string(game).unwrap_or_default(), longest)
                .map_err(|error| error.to_string()),
            PlayerProcess::Engine(engine) => {
                let start = Kind::Chess.restore(
                    &game.summary.options.0.choices,
                    &game.summary.start_position,
                );
                let Some(Position::Chess(start)) = start else {
                    return Err("A UCI engine plays only chess.".into());
                };
                engine
                    .play(&start, moves, &limits(player, game, left_ms), longest)
                    .map_err(|error| error.to_string())
            }
        }
    }

    /// Has the process ended, so that the next move gets a new one.
    pub fn discard(mut self) {
        self.process = None;
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let mut pool = self.processes.pool.lock();
        pool.idle.extend(self.process.take());
        pool.lent -= 1;
        self.processes.returned.notify_one();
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
    UciEngine::with_options(path, &options)
        .map(|engine| PlayerProcess::Engine(engine.into()))
        .map_err(|error| error.to_string())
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
