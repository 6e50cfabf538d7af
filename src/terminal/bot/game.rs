//! Plays one game, on a thread of its own.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::processes::{Lease, ProcessPool, ProgramInput};
use super::warn;
use crate::client::{Action, Client, Error};
use crate::domain::excerpt;
use crate::domain::rules::MoveText;
use crate::engine::StopFlag;
use crate::wire::Game;

/// In one game. After the last of them the bot resigns.
const MOST_FAILURES: u32 = 3;
/// No event tells of a game that is deleted.
const CHECK_EXISTS_EVERY: Duration = Duration::from_secs(60);

pub struct GameThread {
    /// Otherwise it borrows one for each move.
    pub keeps_process: bool,
    turns: Sender<Game>,
    stop: StopFlag,
    thread: JoinHandle<()>,
}

impl GameThread {
    pub fn start(
        id: String,
        client: Client,
        processes: Arc<ProcessPool>,
        keeps_process: bool,
    ) -> std::io::Result<GameThread> {
        let ((turns, received), stop) = (mpsc::channel(), StopFlag::default());
        let flag = stop.clone();
        let play = move || {
            let table = Table {
                id,
                client,
                processes: &processes,
                own: keeps_process.then(|| processes.lend_for_game()),
                stop: flag,
                moves: Vec::new(),
                version: 0,
                failures: 0,
            };
            table.play(&received);
        };
        Ok(GameThread {
            keeps_process,
            turns,
            stop,
            thread: thread::Builder::new().name("game".into()).spawn(play)?,
        })
    }

    /// Hands it the game, when that calls for the account.
    pub fn call(&self, game: Game) {
        let _ = self.turns.send(game);
    }

    /// It ends by itself only if its game is no longer on the server.
    pub fn has_ended(&self) -> bool {
        self.thread.is_finished()
    }

    /// Breaks off any search. The thread ends once it has shown its program the `finished` game.
    pub fn end(self, finished: Option<Game>) -> JoinHandle<()> {
        self.stop.raise();
        if let Some(game) = finished {
            self.call(game);
        }
        self.thread
    }
}

struct Table<'a> {
    id: String,
    client: Client,
    processes: &'a ProcessPool,
    own: Option<Lease<'a>>,
    stop: StopFlag,
    moves: Vec<MoveText>,
    /// Of the game as it was last looked at.
    version: u32,
    failures: u32,
}

impl Table<'_> {
    fn play(mut self, turns: &Receiver<Game>) {
        if let Some(own) = &mut self.own {
            own.prepare();
        }
        let finished = self.follow(turns);
        let Some(own) = self.own.take() else { return };
        let is_told = !self.processes.is_engine();
        let finished = finished.filter(|game| is_told && self.catch_up(game).is_ok());
        let input = finished.as_ref().map(|game| ProgramInput {
            game,
            side: self.client.own_side(&game.summary),
            moves: &self.moves,
        });
        own.end_game(input.as_ref());
    }

    /// Gives the finished game, unless it was deleted or the bot is stopping.
    fn follow(&mut self, turns: &Receiver<Game>) -> Option<Game> {
        loop {
            match turns.recv_timeout(CHECK_EXISTS_EVERY) {
                Ok(game) => {
                    let latest = turns.try_iter().last().unwrap_or(game);
                    if latest.summary.view.outcome.is_some() {
                        return Some(latest);
                    }
                    self.answer(latest);
                }
                Err(RecvTimeoutError::Timeout) => {
                    let game = self.client.game(&self.id);
                    if game.is_err_and(|error| error.has_code("not_found")) {
                        return None;
                    }
                }
                Err(RecvTimeoutError::Disconnected) => return None,
            }
        }
    }

    /// Does all that the game calls for.
    fn answer(&mut self, called: Game) {
        // A call that came during a search is about a position that has been answered since.
        let mut game = match called.summary.version < self.version {
            true => self.client.game(&self.id),
            false => Ok(called),
        };
        while !self.stop.is_raised() {
            game = match game.and_then(|game| self.step(game)) {
                Ok(Some(after)) => Ok(after),
                Ok(None) => break,
                // Whatever became of the request, the game itself says what is to be done now.
                Err(error)
                    if error.is_passing()
                        || error.problem().is_some_and(|problem| problem.status == 409) =>
                {
                    let pause_ms = if error.is_passing() { 250 } else { 10 };
                    thread::sleep(Duration::from_millis(pause_ms));
                    self.client.game(&self.id)
                }
                Err(error) => return warn(&format!("Game {}: {error}", self.id)),
            };
        }
    }

    /// Does one thing that the game calls for, and gives the game as that leaves it. None if it calls for nothing.
    fn step(&mut self, game: Game) -> Result<Option<Game>, Error> {
        let (summary, client) = (&game.summary, self.client.clone());
        self.version = summary.version;
        let act = |action| {
            client
                .act(&summary.id, summary.version, "", action)
                .map(Some)
        };
        let side = client.own_side(summary);
        if side.is_none() || summary.view.turn.as_ref() != side {
            // With the move, an offer is declined by moving.
            let offer = summary
                .offer
                .as_ref()
                .filter(|offer| Some(&offer.by) != side);
            return offer.map_or(Ok(None), |offer| act(Action::Decline(offer.kind.clone())));
        }
        if self.failures >= MOST_FAILURES {
            return act(Action::Resign);
        }
        // An engine takes these draws to be automatic, and has steered for this one or could not avoid it.
        if self.processes.is_engine() && summary.view.details.get("claimable_draw").is_string() {
            return act(Action::Claim(None));
        }
        self.catch_up(&game)?;
        let input = ProgramInput {
            game: &game,
            side,
            moves: &self.moves,
        };
        let mut borrowed = None;
        let lease = match &mut self.own {
            Some(own) => own,
            None => borrowed.insert(self.processes.lend_for_move()),
        };
        if lease.has_lost_engine() {
            warn(&format!(
                "Game {}: The engine ended between two moves. Restarting it.",
                summary.id
            ));
        }
        let why = match lease.choose(&client, &input, &self.stop) {
            _ if self.stop.is_raised() => {
                // A shared program may yet print this move, to a game that did not ask for it.
                if let Some(mut shared) = borrowed {
                    shared.discard();
                }
                return Ok(None);
            }
            Ok(typed) => match act(Action::Move(typed.clone())) {
                Err(error)
                    if error
                        .problem()
                        .is_some_and(|problem| matches!(problem.status, 400 | 413 | 422)) =>
                {
                    format!("The move \"{}\" was refused. {error}", excerpt(&typed))
                }
                played => {
                    self.moves.extend(
                        played
                            .iter()
                            .flatten()
                            .filter_map(|after| Some(after.summary.view.last_move.as_ref()?.text)),
                    );
                    return played;
                }
            },
            Err(why) => why,
        };
        lease.discard();
        self.failures += 1;
        let next = if self.failures < MOST_FAILURES {
            "Restarting it"
        } else {
            "Resigning"
        };
        warn(&format!(
            "Game {}, at {}: {why} {next} (failure {} of {MOST_FAILURES}).",
            summary.id, summary.view.position, self.failures
        ));
        client.game(&summary.id).map(Some)
    }

    /// The bot agrees to no takeback, so the moves only grow.
    fn catch_up(&mut self, game: &Game) -> Result<(), Error> {
        let (view, known) = (&game.summary.view, self.moves.len());
        match (view.ply as usize).checked_sub(known) {
            Some(0) => {}
            Some(1) => self
                .moves
                .extend(view.last_move.as_ref().map(|last| last.text)),
            _ => {
                let all = self.client.moves(&game.summary.id)?.moves;
                self.moves = all
                    .iter()
                    .take(view.ply as usize)
                    .map(|mv| mv.played.text)
                    .collect();
            }
        }
        Ok(())
    }
}
