//! Keeps a game's messages in step with the server, on threads of their own, so that they hold up no move.
//!
//! One thread makes the calls in order, and reads the whole list after each. Another waits for the
//! other side's messages, and then has the first read the list.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::Duration;

use super::command::MessageCommand;
use super::table::Table;
use super::words;
use crate::client::{self, Client};
use crate::formats::prose::capitalised;
use crate::wire::{Message, MessageList};

/// After a wait that brought nothing, since a server that is stopping answers at once.
const PAUSE: Duration = Duration::from_millis(500);

/// The list as it stands, or why a command failed.
pub struct Update {
    game: String,
    answers_command: bool,
    list: Result<MessageList, String>,
}

/// The messages of one seat. Its threads end after it is dropped.
pub struct Chat {
    game: String,
    side: &'static str,
    list: MessageList,
    /// None only has the list read.
    commands: Arc<Sender<Option<MessageCommand>>>,
    unanswered: usize,
}

#[derive(Clone)]
struct Seat {
    client: Client,
    game: String,
    side: &'static str,
    token: String,
}

impl Chat {
    pub fn start(
        client: &Client,
        table: &mut Table,
        tell: impl Fn(Update) + Send + 'static,
    ) -> Option<Chat> {
        let (list, side) = (table.earlier_messages.take()?, table.own_side()?);
        let seat = Seat {
            client: client.clone(),
            game: table.game.summary.id.clone(),
            side,
            token: table.tokens.get(side)?.clone(),
        };
        let (commands, queue) = channel();
        let chat = Chat {
            game: seat.game.clone(),
            side,
            list: list.clone(),
            commands: Arc::new(commands),
            unanswered: 0,
        };
        let (watcher, commands) = (seat.clone(), Arc::downgrade(&chat.commands));
        thread::spawn(move || seat.work(&queue, tell));
        thread::spawn(move || watcher.watch(list, || commands.upgrade()));
        Some(chat)
    }

    pub fn obey(&mut self, command: MessageCommand) {
        self.unanswered += usize::from(self.commands.send(Some(command)).is_ok());
    }

    /// Whether a command has yet to reach the server.
    pub fn is_busy(&self) -> bool {
        self.unanswered > 0
    }

    pub fn is_muted(&self) -> bool {
        self.list.muted
    }

    /// The oldest first.
    pub fn lines(&self) -> impl DoubleEndedIterator<Item = String> {
        self.list.messages.iter().map(|message| self.line(message))
    }

    fn line(&self, Message { side, text, .. }: &Message) -> String {
        if side == self.side {
            format!("You say: {text}")
        } else {
            format!("{} says: {text}", capitalised(side))
        }
    }

    /// Gives the lines that tell what is new.
    pub fn take(&mut self, update: Update) -> Result<Vec<String>, String> {
        if update.game != self.game {
            return Ok(Vec::new());
        }
        self.unanswered -= usize::from(update.answers_command);
        let old = std::mem::replace(&mut self.list, update.list?);
        let mut lines = Vec::new();
        match (old.muted, self.list.muted) {
            (false, true) => lines.push(words::MUTED.into()),
            (true, false) => lines.push("This game is no longer muted.".into()),
            _ => {}
        }
        if (old.messages.iter()).any(|message| self.list.removed.contains(&message.number)) {
            lines.push("A message was removed.".into());
        }
        let is_new = |message: &&Message| {
            (old.messages)
                .binary_search_by_key(&message.number, |known| known.number)
                .is_err()
        };
        let new = self.list.messages.iter().filter(is_new);
        lines.extend(new.map(|message| self.line(message)));
        Ok(lines)
    }
}

impl Seat {
    fn list(&self, after: Option<u32>) -> Result<MessageList, client::Error> {
        self.client.messages(&self.game, &self.token, after)
    }

    fn work(&self, queue: &Receiver<Option<MessageCommand>>, tell: impl Fn(Update)) {
        for command in queue {
            let answers_command = command.is_some();
            let done = command.map_or(Ok(()), |command| self.carry_out(command));
            let read = |()| self.list(None).map_err(|error| error.to_string());
            tell(Update {
                game: self.game.clone(),
                answers_command,
                list: done.and_then(read),
            });
        }
    }

    fn carry_out(&self, command: MessageCommand) -> Result<(), String> {
        let (client, game, token) = (&self.client, &self.game, &self.token);
        let done = match command {
            MessageCommand::Say(text) => {
                let sent = client.send_message(game, token, text);
                return sent.map_err(|error| format!("Your message was not sent: {error}"));
            }
            MessageCommand::Mute(is_muted) => client.set_muted(game, token, is_muted),
            MessageCommand::Unsay => {
                let all = self.list(None).map_err(|error| error.to_string())?;
                let last = all.messages.iter().rfind(|one| one.side == self.side);
                let last = last.ok_or("You have no message to remove.")?;
                client.remove_message(game, token, last.number)
            }
        };
        done.map_err(|error| error.to_string())
    }

    /// Until the server refuses, or `queue` has gone.
    fn watch(
        &self,
        mut known: MessageList,
        queue: impl Fn() -> Option<Arc<Sender<Option<MessageCommand>>>>,
    ) {
        let mut after = 0;
        while queue().is_some() {
            after = known.messages.last().map_or(after, |last| last.number);
            let news = match self.list(Some(after)) {
                Ok(news) => Some(news),
                Err(error) if error.is_passing() => None,
                Err(_) => return,
            };
            let differs = |news: &MessageList| {
                !news.messages.is_empty()
                    || (news.muted, &news.removed) != (known.muted, &known.removed)
            };
            match news.filter(differs).zip(queue()) {
                Some((news, queue)) => {
                    known = news;
                    queue.send(None).ok();
                }
                None => thread::sleep(PAUSE),
            }
        }
    }
}
