//! Plays one game, on a thread of its own.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use super::processes::ProcessPool;
use super::warn;
use crate::client::{Action, Client, Error};
use crate::domain::excerpt;
use crate::domain::rules::MoveText;
use crate::wire::Game;

/// In one game. After the last of them the bot resigns.
const MOST_FAILURES: u32 = 3;

struct Table {
    client: Client,
    processes: Arc<ProcessPool>,
    moves: Vec<MoveText>,
    failures: u32,
}

/// Takes the game whenever it calls for the account. The thread ends when the sender is dropped.
pub fn start(client: Client, processes: Arc<ProcessPool>) -> std::io::Result<Sender<Game>> {
    let (sender, calls) = mpsc::channel();
    let table = Table {
        client,
        processes,
        moves: Vec::new(),
        failures: 0,
    };
    thread::Builder::new()
        .name("game".into())
        .spawn(move || table.play(&calls))?;
    Ok(sender)
}

impl Table {
    fn play(mut self, calls: &Receiver<Game>) {
        while let Ok(game) = calls.recv() {
            let latest = calls.try_iter().last().unwrap_or(game);
            let (id, mut game) = (latest.summary.id.clone(), Ok(latest));
            loop {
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
                        self.client.game(&id)
                    }
                    Err(error) => break warn(&format!("Game {id}: {error}")),
                };
            }
        }
    }

    /// Does one thing that the game calls for, and gives the game as that leaves it. None if it calls for nothing.
    fn step(&mut self, game: Game) -> Result<Option<Game>, Error> {
        let (summary, client) = (&game.summary, self.client.clone());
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
        if self.processes.is_engine() {
            // An engine takes these draws to be automatic, and has steered for this one or could not avoid it.
            if summary.view.details.get("claimable_draw").is_string() {
                return act(Action::Claim(None));
            }
            self.catch_up(&game)?;
        }
        let mut lease = self.processes.lend();
        let why = match lease.choose(&client, &game, &self.moves) {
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
