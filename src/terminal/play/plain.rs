//! Play by printed boards and typed lines, for pipes, scripts and screen readers.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{Sender, channel};
use std::thread;
use std::time::Duration;

use super::board::{Board, Square};
use super::command::{Command, Intent, Step};
use super::event::{Input, SessionEvent};
use super::messages::Chat;
use super::session::{Inbox, Session};
use super::table::Table;
use super::{say, words};
use crate::domain::rules::Side;
use crate::formats;
use crate::formats::prose::{capitalised, flowed, printable};
use crate::formats::text;
use crate::terminal::Error;
use crate::wire;

/// Room for the longest message, in any script.
const MAX_LINE_BYTES: usize = 2000;

const HELP: [&str; 9] = [
    "Type a move, such as b2, or in chess e4, Nf3 or g1f3. Or:",
    "  board, flip, moves, history      show the board, the possible moves or those made",
    "  draw, takeback                   make an offer",
    "  accept, decline, withdraw        answer one",
    "  claim, claim MOVE                claim a draw by repetition or fifty moves",
    "  resign, abort                    end the game; abort works until both have moved",
    "  back, next, first, last, goto N  step through the game",
    "  review                           explain the mistakes, once the game is over",
    "  new, quit                        play again, or leave; a game can be resumed",
];

const MESSAGES_HELP: [&str; 2] = [
    "  say TEXT, unsay                  write to your opponent, or remove your last message",
    "  messages, mute, unmute           list the messages, or hide and show your opponent's",
];

struct Plain<'a> {
    session: &'a mut Session,
    /// Whether a person types the lines, and the terminal shows them.
    is_typed: bool,
    is_flipped: bool,
    board_is_due: bool,
    prompt_is_due: bool,
    is_mid_line: bool,
}

pub fn run(session: &mut Session) -> Result<(), Error> {
    let more_lines = read_lines(session.inbox());
    let mut plain = Plain {
        session,
        is_typed: io::stdin().is_terminal(),
        is_flipped: false,
        board_is_due: true,
        prompt_is_due: true,
        is_mid_line: false,
    };
    plain.introduce()?;
    let mut held: Option<String> = None;
    loop {
        if plain.is_at_rest() {
            plain.prompt()?;
            if let Some(line) = held.take_if(|line| plain.can_obey(line)) {
                if !plain.obey(&line)? {
                    return Ok(());
                }
                more_lines.send(()).ok();
                continue;
            }
        }
        match plain.session.next(Duration::MAX)? {
            SessionEvent::Input(Input::Line(line)) => held = Some(line),
            SessionEvent::Input(_) => {
                plain.is_typed = false;
                held = Some("quit".into());
            }
            event => plain.print_event(event)?,
        }
    }
}

/// Reads a line, and the next only when asked to, so that endless input takes no memory.
fn read_lines(inbox: Inbox) -> Sender<()> {
    let (more, asked) = channel();
    thread::spawn(move || {
        for line in formats::lines(io::stdin().lock(), MAX_LINE_BYTES).map_while(Result::ok) {
            inbox.put(Input::Line(String::from_utf8_lossy(&line).into()));
            if asked.recv().is_err() {
                return;
            }
        }
        inbox.put(Input::Ended(0));
    });
    more
}

impl Plain<'_> {
    fn is_at_rest(&self) -> bool {
        let session = &self.session;
        // A script's lines keep their order. A person's move never waits for a message.
        let awaits_chat = !self.is_typed && session.chat.as_ref().is_some_and(Chat::is_busy);
        !session.is_connected || !(session.is_busy() || session.table.awaits_bot() || awaits_chat)
    }

    /// A script's next move is kept for its turn. A person is told at once that it is too early.
    fn can_obey(&self, line: &str) -> bool {
        let table = &self.session.table;
        let is_early = !table.is_our_turn() && !table.is_finished() && !table.tokens.is_empty();
        match Command::read(line) {
            Command::Quit if self.is_typed => true,
            Command::Do(Intent::Move(_)) if is_early => self.is_typed,
            _ => !self.session.is_busy(),
        }
    }

    /// False to leave.
    fn obey(&mut self, line: &str) -> Result<bool, Error> {
        self.is_mid_line = false;
        if !self.is_typed {
            say([line.trim()])?;
        }
        self.prompt_is_due = true;
        let is_over = self.session.table.is_finished();
        let done = match Command::read(line) {
            Command::Quit => return Ok(false),
            // Nobody was asked to play again, so this `n` is short for next.
            Command::No if is_over && self.session.past().is_some() => {
                Ok(self.show(Command::Step(Step::Next))?)
            }
            Command::No if is_over => return Ok(false),
            Command::Yes if is_over => self.session.play_again(),
            Command::Again => self.session.play_again(),
            Command::Review => {
                say(is_over.then_some("Reviewing the game…"))?;
                self.session.review()
            }
            Command::Yes => self.session.act(Intent::Accept),
            Command::No => self.session.act(Intent::Decline),
            Command::Message(command) => {
                let chat = self.session.chat.as_mut().ok_or(words::NO_MESSAGES);
                chat.map(|chat| chat.obey(command))
            }
            Command::Do(_) if is_over => Err("The game is over."),
            Command::Do(intent) => self.session.act(intent),
            other => Ok(self.show(other)?),
        };
        say(done.err()).map(|()| true)
    }

    fn show(&mut self, command: Command) -> Result<(), Error> {
        match command {
            Command::Help => {
                let more = self.session.chat.iter().flat_map(|_| MESSAGES_HELP);
                return say(HELP.into_iter().chain(more));
            }
            Command::Messages => {
                return match &self.session.chat {
                    None => say([words::NO_MESSAGES]),
                    Some(chat) if chat.lines().next().is_none() && !chat.is_muted() => {
                        say(["There are no messages yet."])
                    }
                    Some(_) => self.list_messages(),
                };
            }
            Command::PossibleMoves => return self.list_possible_moves(),
            Command::History => return self.list_history(),
            Command::Step(step) => self.session.step(step),
            Command::Nothing if self.session.past().is_some() => self.session.step(Step::Next),
            Command::Flip => self.is_flipped ^= true,
            Command::Board => {}
            _ => return Ok(()),
        }
        self.board_is_due = true;
        Ok(())
    }

    fn print_event(&mut self, event: SessionEvent) -> Result<(), Error> {
        if matches!(event, SessionEvent::Nothing) {
            return Ok(());
        }
        say(std::mem::take(&mut self.is_mid_line).then_some(""))?;
        self.prompt_is_due = true;
        match event {
            SessionEvent::Changed { said, moved } => {
                self.board_is_due |= moved;
                say(said)
            }
            SessionEvent::Refused { why, was_move } if was_move => {
                say([why]).and_then(|()| self.list_possible_moves())
            }
            SessionEvent::Refused { why, .. } => say([why]),
            SessionEvent::Connected(true) => say(["Connected again."]),
            SessionEvent::Connected(false) => say([words::OFFLINE]),
            SessionEvent::Messages(lines) => say(lines),
            SessionEvent::NewGame => self.introduce(),
            SessionEvent::Reviewed => {
                let Table { game, review, .. } = &self.session.table;
                let sheet = review
                    .as_ref()
                    .map(|review| wire::score_sheet::review(&game.summary, review));
                say(sheet.unwrap_or_default().lines().chain([""]))
            }
            SessionEvent::Input(_) | SessionEvent::Nothing => Ok(()),
        }
    }

    fn introduce(&mut self) -> Result<(), Error> {
        let table = &self.session.table;
        self.board_is_due = true;
        let (title, players) = (words::title(&table.game.summary), words::players(table));
        say([format!("{title}: {players}. Type help for the commands.")])?;
        say(words::tags(&table.game.summary))?;
        say(words::invitation(table, &self.session.flags))?;
        self.list_messages()
    }

    fn list_messages(&self) -> Result<(), Error> {
        let Some(chat) = &self.session.chat else {
            return Ok(());
        };
        say(chat.lines())?;
        say(chat.is_muted().then_some(words::MUTED))
    }

    fn prompt(&mut self) -> Result<(), Error> {
        if !std::mem::take(&mut self.prompt_is_due) {
            return Ok(());
        }
        let (table, shown) = (&self.session.table, self.session.shown());
        if std::mem::take(&mut self.board_is_due) {
            let board = Board::new(table.kind, shown);
            say([""])?;
            say(drawn(board, table.sees_from_black() != self.is_flipped))?;
            say(words::closed_boards(shown)
                .iter()
                .map(|line| format!("    {line}")))?;
            say([""])?;
            say(words::comment(table, shown.ply))?;
            say(words::verdict(table, shown.ply))?;
        }
        let prompt = if let Some(past) = self.session.past() {
            say([words::past(table, past)])?;
            "Type next (or nothing), back, first, last or quit.".into()
        } else if table.is_finished() {
            say([words::standing(table.view())])?;
            if table.tokens.is_empty() {
                "Type back, first, review or quit.".into()
            } else {
                "Play again? Type yes or no, or review.".into()
            }
        } else {
            say(self.clocks())?;
            let question = words::question(table, "Type accept or decline.", "Type claim.");
            say(question)?;
            words::standing(table.view())
        };
        self.is_mid_line = true;
        write!(io::stdout(), "{} > ", printable(&prompt))?;
        Ok(io::stdout().flush()?)
    }

    fn clocks(&self) -> Option<String> {
        let (table, now) = (&self.session.table, self.session.now());
        let [one, two] = table.sides().map(|side| {
            let left = words::clock(table.remaining_ms(side, now)?);
            Some(format!("{} {left}", capitalised(side)))
        });
        let limit = words::first_move_limit(table, now).map(|limit| format!(" {limit}"));
        Some(format!("{}, {}.{}", one?, two?, limit.unwrap_or_default()))
    }

    fn list_possible_moves(&self) -> Result<(), Error> {
        let Table { game, kind, .. } = &self.session.table;
        let position = kind.restore(&game.summary.options.0.choices, &game.summary.view.position);
        match position.filter(|_| !game.legal_moves.is_empty()) {
            Some(position) => say(flowed("Possible moves:", position.legal_notations())),
            None => say(["No move can be made now."]),
        }
    }

    fn list_history(&self) -> Result<(), Error> {
        let table = &self.session.table;
        let notations = Vec::from_iter(table.history.iter().map(|mv| mv.made.notation));
        say(flowed(
            "Moves made:",
            words::numbered(&table.game.summary, &notations),
        ))
    }
}

fn drawn(board: Board, from_black: bool) -> Vec<String> {
    let places = || 0..board.size;
    let row = |row| {
        places()
            .map(|column| board.at(Square { column, row }))
            .collect()
    };
    let rows = Vec::from_iter(places().map(row));
    let viewpoint = if from_black { Side::Two } else { Side::One };
    let diagram = text::diagram(board.kind.facts(), &rows, viewpoint, 3);
    diagram.lines().map(String::from).collect()
}
