//! Play on the full screen. This file is what the keys do.

mod cursor;
mod draw;
mod messages;
mod paint;
mod panel;
mod theme;
mod tty;

use std::collections::VecDeque;
use std::time::Duration;

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

pub use tty::run;

use super::command::{Command, Intent, Step};
use super::event::{Input, SessionEvent};
use super::session::Session;
use super::words;
use crate::domain::message;
use crate::domain::rules::Kind;
use crate::terminal::Error;
use cursor::{Choice, Cursor};
use theme::Theme;

const MAX_TYPED: usize = 40;
const MAX_KEYS_AHEAD: usize = 512;

#[derive(Default)]
enum Mode {
    #[default]
    Board,
    Typing(String),
    /// The pawn's move, still without its piece.
    Promoting(String),
    Confirming(Intent),
    Help,
    /// With how many of the latest have been scrolled out of sight.
    Messages(usize),
}

struct Notice {
    text: String,
    is_refusal: bool,
}

pub struct Screen<'a> {
    session: &'a mut Session,
    theme: Theme,
    cursor: Cursor,
    mode: Mode,
    notice: Option<Notice>,
    is_flipped: bool,
    /// The letters that have just moved the cursor, and from where. They may yet begin `h4` or `ke2`.
    steered_by: Option<(String, Cursor)>,
    /// What may follow the `r` that asked for the review, from someone who types the whole word.
    rest_of_word: &'static str,
    /// Pressed before the server answered the action before them.
    keys_ahead: VecDeque<KeyEvent>,
    exit_code: Option<u8>,
}

impl<'a> Screen<'a> {
    pub fn new(session: &'a mut Session, in_colour: bool) -> Screen<'a> {
        Screen {
            cursor: Cursor::new(&session.table),
            session,
            theme: Theme { in_colour },
            mode: Mode::Board,
            notice: None,
            is_flipped: false,
            steered_by: None,
            rest_of_word: "",
            keys_ahead: VecDeque::new(),
            exit_code: None,
        }
    }

    /// Set once the player has left.
    pub fn exit_code(&self) -> Option<u8> {
        self.exit_code
    }

    /// Takes in the next thing that happens, if one does in time.
    pub fn wait(&mut self, timeout: Duration) -> Result<(), Error> {
        match self.session.next(timeout)? {
            SessionEvent::Input(Input::Key(key)) => self.press(key),
            SessionEvent::Input(Input::Pasted(text)) => self.paste(&text),
            SessionEvent::Input(Input::Ended(code)) => self.exit_code = Some(code),
            SessionEvent::Changed { said, moved } => self.catch_up(said, moved),
            SessionEvent::Refused { why, .. } => {
                self.keys_ahead.clear();
                self.refuse(&why);
            }
            SessionEvent::Connected(_) => self.keys_ahead.clear(),
            SessionEvent::NewGame => {
                (self.cursor, self.notice) = (Cursor::new(&self.session.table), None);
            }
            SessionEvent::Reviewed => self.show_mistake_after(0),
            // Older news makes room for it.
            SessionEvent::Messages(_) => drop(self.notice.take_if(|notice| !notice.is_refusal)),
            SessionEvent::Input(_) | SessionEvent::Nothing => {}
        }
        while !self.session.is_acting()
            && let Some(key) = self.keys_ahead.pop_front()
        {
            self.press(key);
        }
        Ok(())
    }

    pub fn press(&mut self, key: KeyEvent) {
        // AltGr, which types letters, arrives as Ctrl and Alt together on Windows.
        if key.modifiers == KeyModifiers::CONTROL {
            if matches!(key.code, KeyCode::Char('c' | 'd')) {
                self.exit_code = Some(0);
            }
            return;
        }
        if self.session.is_acting() && self.session.is_connected {
            if self.keys_ahead.len() < MAX_KEYS_AHEAD {
                self.keys_ahead.push_back(key);
            }
            return;
        }
        let typed = (key.code.as_char()).or(key.code.is_enter().then_some('\n'));
        let word = std::mem::take(&mut self.rest_of_word);
        if let Some(rest) = typed.and_then(|letter| word.strip_prefix(letter)) {
            self.rest_of_word = rest;
            return;
        }
        self.notice = None;
        let steered_by = self.steered_by.take();
        match (std::mem::take(&mut self.mode), key.code) {
            (Mode::Board, code) => self.press_after(steered_by, code),
            (Mode::Typing(text), code) => self.type_on(text, code),
            (Mode::Messages(skipped), code) => self.scroll_messages(skipped, code),
            (Mode::Promoting(_), KeyCode::Esc) => {}
            (Mode::Promoting(text), code) => self.promote(text, code),
            (Mode::Confirming(intent), KeyCode::Char('y' | 'Y')) => self.act(intent),
            (Mode::Confirming(_) | Mode::Help, _) => {}
        }
    }

    fn press_after(&mut self, steered_by: Option<(String, Cursor)>, code: KeyCode) {
        let (Some((letters, cursor)), Some(next)) = (steered_by, code.as_char()) else {
            return self.press_on_board(code);
        };
        let may_be_king = letters == "k" && self.session.table.kind == Kind::Chess;
        if matches!(next, '1'..='9' | 'x') || (may_be_king && matches!(next, 'a'..='g')) {
            (self.cursor, self.mode) = (cursor, Mode::Typing(format!("{letters}{next}")));
            return;
        }
        self.press_on_board(code);
        if may_be_king && next == 'h' {
            self.steered_by = Some(("kh".into(), cursor));
        }
    }

    /// Where `q` can begin a move, it leaves only with enter.
    fn takes_q_as_move(&self) -> bool {
        let table = &self.session.table;
        let has_q_column = table.view().board.len() > usize::from(b'q' - b'a');
        !table.is_finished()
            && !table.tokens.is_empty()
            && (table.kind == Kind::Chess || has_q_column)
    }

    fn press_on_board(&mut self, code: KeyCode) {
        let table = &self.session.table;
        let can_act = !table.is_finished() && !table.tokens.is_empty();
        match code {
            KeyCode::Left | KeyCode::Char('h') => self.steer(code, (-1, 0), Step::Back),
            KeyCode::Right | KeyCode::Char('l') => self.steer(code, (1, 0), Step::Next),
            KeyCode::Up | KeyCode::Char('k') => self.steer(code, (0, -1), Step::First),
            KeyCode::Down | KeyCode::Char('j') => self.steer(code, (0, 1), Step::Last),
            KeyCode::PageUp | KeyCode::Char(',' | '<') => self.session.step(Step::Back),
            KeyCode::PageDown | KeyCode::Char('.' | '>') => self.session.step(Step::Next),
            KeyCode::Home => self.session.step(Step::First),
            KeyCode::End => self.session.step(Step::Last),
            KeyCode::Esc | KeyCode::Backspace => {
                self.session.step(Step::Last);
                self.cursor.let_go(&self.session.table);
            }
            KeyCode::Enter | KeyCode::Char(' ') if self.has_cursor() => self.select(),
            KeyCode::Enter | KeyCode::Char(' ') => self.session.step(Step::Next),
            KeyCode::Char('q') if !self.takes_q_as_move() => self.obey(Command::Quit),
            KeyCode::Char('?') => self.obey(Command::Help),
            KeyCode::Char('v') => self.obey(Command::Flip),
            KeyCode::Char(':' | '/') => self.mode = Mode::Typing(String::new()),
            KeyCode::Char('"' | '\'') if self.session.chat.is_some() => {
                self.mode = Mode::Typing(messages::SAY.into());
            }
            // After the game too, or the letters of a message would be taken for keys.
            KeyCode::Char('s' | 'm' | 'u') if !can_act && self.session.chat.is_some() => {
                self.type_on(String::new(), code);
            }
            KeyCode::Char('n') if table.is_finished() => self.obey(Command::Again),
            KeyCode::Char('r') if table.is_finished() => {
                self.rest_of_word = "eview\n";
                self.obey(Command::Review);
            }
            KeyCode::Char(_) if !can_act => {}
            KeyCode::Char('y') => self.obey(Command::Yes),
            KeyCode::Char('n') if table.offer_to_us().is_some() => self.obey(Command::No),
            KeyCode::Char('=') => self.act(Intent::Draw),
            KeyCode::Char('u') => self.act(Intent::Takeback),
            KeyCode::Char('x')
                if table.both_have_moved() || table.game.summary.tournament.is_some() =>
            {
                self.mode = Mode::Confirming(Intent::Resign);
            }
            KeyCode::Char('x') => self.mode = Mode::Confirming(Intent::Abort),
            KeyCode::Char(_) => self.type_on(String::new(), code),
            _ => {}
        }
    }

    fn has_cursor(&self) -> bool {
        let table = &self.session.table;
        table.view().turn.is_some() && !table.tokens.is_empty() && self.session.past().is_none()
    }

    fn sees_from_black(&self) -> bool {
        self.session.table.sees_from_black() != self.is_flipped
    }

    /// With no cursor to move, the same keys step through the game.
    fn steer(&mut self, code: KeyCode, by: (isize, isize), step: Step) {
        if !self.has_cursor() {
            return self.session.step(step);
        }
        self.steered_by = code.as_char().map(|letter| (letter.into(), self.cursor));
        let from_black = self.sees_from_black();
        self.cursor.shift(&self.session.table, by, from_black);
    }

    fn select(&mut self) {
        match self.cursor.select(&self.session.table) {
            Choice::Unfinished => {}
            Choice::Move(text) => self.act(Intent::Move(text)),
            Choice::Promotion(text) => self.mode = Mode::Promoting(text),
            Choice::Refused(why) => self.refuse(why),
        }
    }

    fn promote(&mut self, text: String, code: KeyCode) {
        match code.as_char().map(|letter| letter.to_ascii_lowercase()) {
            Some(piece @ ('q' | 'r' | 'b' | 'n')) => {
                self.act(Intent::Move(format!("{text}{piece}")))
            }
            _ => self.mode = Mode::Promoting(text),
        }
    }

    fn type_on(&mut self, mut text: String, code: KeyCode) {
        let most = if messages::is_message(&text) {
            messages::SAY.len() + message::MAX_CHARS
        } else {
            MAX_TYPED
        };
        match code {
            KeyCode::Enter => return self.obey(Command::read(&text)),
            KeyCode::Esc => return,
            KeyCode::Backspace if text.pop().is_none() || text.is_empty() => return,
            KeyCode::Char(letter) if text.chars().count() < most => text.push(letter),
            _ => {}
        }
        self.mode = Mode::Typing(text);
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::Do(intent) => self.act(intent),
            Command::Yes => self.act(Intent::Accept),
            Command::No => self.act(Intent::Decline),
            Command::Step(step) => self.session.step(step),
            Command::Again => (self.session.play_again()).unwrap_or_else(|why| self.refuse(why)),
            Command::Review if self.is_reviewed() => {
                self.show_mistake_after(self.session.shown().ply)
            }
            Command::Review => (self.session.review()).unwrap_or_else(|why| self.refuse(why)),
            Command::Message(command) => match &mut self.session.chat {
                Some(chat) => chat.obey(command),
                None => self.refuse(words::NO_MESSAGES),
            },
            Command::Messages if self.session.chat.is_none() => self.refuse(words::NO_MESSAGES),
            Command::Messages => self.mode = Mode::Messages(0),
            Command::Flip => self.is_flipped ^= true,
            Command::Help => self.mode = Mode::Help,
            Command::Quit => self.exit_code = Some(0),
            Command::PossibleMoves => self.refuse("Select a piece or a board to see its moves."),
            Command::Board | Command::History | Command::Nothing => {}
        }
    }

    fn is_reviewed(&self) -> bool {
        self.session.table.review.is_some() && !self.session.is_reviewing
    }

    /// After the last comes the first again.
    fn show_mistake_after(&mut self, ply: u32) {
        let plies = Vec::from_iter(self.session.table.mistakes().map(|mv| mv.played.ply));
        match plies.iter().find(|&&next| next > ply).or(plies.first()) {
            Some(&next) => self.session.look_at(next),
            None => self.catch_up(Some("The review found no mistakes.".into()), false),
        }
    }

    fn act(&mut self, intent: Intent) {
        (self.session.act(intent)).unwrap_or_else(|why| self.refuse(why));
    }

    fn refuse(&mut self, why: &str) {
        self.notice = Some(Notice {
            text: why.into(),
            is_refusal: true,
        });
    }

    fn catch_up(&mut self, said: Option<String>, moved: bool) {
        self.notice = said.map(|text| Notice {
            text,
            is_refusal: false,
        });
        if moved {
            self.cursor.follow(&self.session.table);
        }
        let is_overtaken = match &self.mode {
            Mode::Promoting(_) => moved,
            Mode::Help | Mode::Messages(_) => false,
            Mode::Typing(text) if messages::is_message(text) => false,
            _ => self.session.table.is_finished(),
        };
        if is_overtaken {
            self.mode = Mode::Board;
        }
    }
}
