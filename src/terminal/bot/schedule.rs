//! The account's games in play: those that have a thread, and those that wait for one under `--games`.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::thread::JoinHandle;

use indexmap::IndexMap;

use super::game::GameThread;
use super::processes::{ProcessPool, USUAL_PROCESSES};
use super::warn;
use crate::client::Client;
use crate::wire::Game;

enum Stage {
    /// The bot has agreed to it, but its stream has not told of the start yet.
    Agreed,
    /// It is in the queue.
    Waiting,
    Playing(GameThread),
}

/// Dropping it ends every game's thread, and so every process.
pub struct Schedule {
    client: Client,
    processes: Arc<ProcessPool>,
    most: Option<NonZeroUsize>,
    games: HashMap<String, Stage>,
    /// Each with its latest call. They are in the stream's order, which is the same for the opponent. In any
    /// other order, two bots could each wait in a game that the other has not taken up.
    queue: IndexMap<String, Option<Game>>,
    ending: Vec<JoinHandle<()>>,
}

impl Schedule {
    pub fn new(
        client: Client,
        processes: Arc<ProcessPool>,
        most: Option<NonZeroUsize>,
    ) -> Schedule {
        Schedule {
            client,
            processes,
            most,
            games: HashMap::new(),
            queue: IndexMap::new(),
            ending: Vec::new(),
        }
    }

    pub fn count(&self) -> usize {
        self.games.len()
    }

    pub fn has(&self, id: &str) -> bool {
        self.games.contains_key(id)
    }

    pub fn ids(&self) -> Vec<String> {
        self.games.keys().cloned().collect()
    }

    /// Counts a game whose start the stream is about to tell.
    pub fn expect(&mut self, id: String) {
        self.games.entry(id).or_insert(Stage::Agreed);
    }

    /// Takes a game that has started. `call` is the game, if it calls for the account.
    pub fn add(&mut self, id: String, call: Option<Game>) -> std::io::Result<()> {
        if let Some(Stage::Playing(thread)) = self.games.get(&id) {
            if let Some(game) = call {
                thread.call(game);
            }
            return Ok(());
        }
        self.games.insert(id.clone(), Stage::Waiting);
        let is_new = !self.queue.contains_key(&id);
        let latest = self.queue.entry(id.clone()).or_default();
        *latest = call.or(latest.take());
        self.start_waiting()?;
        if is_new && self.queue.contains_key(&id) {
            warn(&format!(
                "Game {id} has started, but --games has no room for it. It waits, and its clock may run."
            ));
        }
        Ok(())
    }

    /// `finished` is none for a game that was deleted. Tells whether the game was here.
    pub fn remove(&mut self, id: &str, finished: Option<Game>) -> std::io::Result<bool> {
        self.queue.shift_remove(id);
        let stage = self.games.remove(id);
        let was_here = stage.is_some();
        if let Some(Stage::Playing(thread)) = stage {
            self.ending.retain(|thread| !thread.is_finished());
            self.ending.push(thread.end(finished));
        }
        self.start_waiting().map(|()| was_here)
    }

    pub fn remove_deleted(&mut self) -> std::io::Result<()> {
        for id in self.ids() {
            if matches!(&self.games[&id], Stage::Playing(thread) if thread.has_ended()) {
                self.remove(&id, None)?;
            }
        }
        Ok(())
    }

    fn start_waiting(&mut self) -> std::io::Result<()> {
        while !self.queue.is_empty() {
            let keeps =
                |stage: &&Stage| matches!(stage, Stage::Playing(thread) if thread.keeps_process);
            let kept = self.games.values().filter(keeps).count();
            let has_process = kept < self.most.map_or(USUAL_PROCESSES, usize::from);
            if !has_process && self.most.is_some() {
                break;
            }
            let Some((id, call)) = self.queue.shift_remove_index(0) else {
                break;
            };
            if !has_process {
                warn(&format!(
                    "Game {id} shares its process, because {USUAL_PROCESSES} others are in play. With --games, each has its own."
                ));
            }
            let (client, processes) = (self.client.clone(), self.processes.clone());
            let thread = GameThread::start(id.clone(), client, processes, has_process)?;
            if let Some(game) = call {
                thread.call(game);
            }
            self.games.insert(id, Stage::Playing(thread));
        }
        Ok(())
    }
}

impl Drop for Schedule {
    fn drop(&mut self) {
        for (_, stage) in self.games.drain() {
            if let Stage::Playing(thread) = stage {
                self.ending.push(thread.end(None));
            }
        }
        for thread in self.ending.drain(..) {
            let _ = thread.join();
        }
    }
}
