//! The events that a session sends to the plain or the full-screen display.

use ratatui::crossterm::event::KeyEvent;

pub enum Input {
    Key(KeyEvent),
    Pasted(String),
    Resized,
    Line(String),
    /// With the exit code.
    Ended(u8),
}

pub enum SessionEvent {
    Input(Input),
    /// The game has a new version, with what to say of it.
    Changed {
        said: Option<String>,
        moved: bool,
    },
    /// `was_move` if a move was judged and found wrong.
    Refused {
        why: String,
        was_move: bool,
    },
    Connected(bool),
    NewGame,
    /// The game's review is done.
    Reviewed,
    /// What is new in the messages.
    Messages(Vec<String>),
    Nothing,
}
