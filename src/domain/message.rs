//! What the two seats of a game write to each other. Messages are no part of the game's events.

use super::game::{Invalid, Moment};
use super::rules::Side;

pub const MAX_CHARS: usize = 400;
/// Both limits are for one seat in one game. Removed messages count too.
pub const MOST_IN_A_GAME: u32 = 500;
pub const MOST_IN_A_MINUTE: u32 = 30;

#[derive(Clone, Debug)]
pub struct Message {
    /// Counts from 1 in each game.
    pub number: u32,
    pub side: Side,
    pub text: String,
    pub at: Moment,
}

/// A game's messages after some number, as one reader is shown them.
#[derive(Clone, Debug, Default)]
pub struct Conversation {
    pub messages: Vec<Message>,
    /// The numbers of all that have been removed, the earlier ones too.
    pub removed: Vec<u32>,
    /// If so, the other side's messages are left out.
    pub is_muted: bool,
}

/// Text that can be sent: 1 to 400 characters, with no control characters but line feeds and tabs.
#[derive(Clone, Debug)]
pub struct MessageText(String);

impl MessageText {
    /// Spaces around it are dropped, and every line ends in a line feed.
    pub fn new(text: &str) -> Result<MessageText, Invalid> {
        let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}');
        let text = text.trim_matches(is_blank).replace("\r\n", "\n");
        let text = text.replace('\r', "\n");
        let count = text.chars().count();
        let fault = if !(1..=MAX_CHARS).contains(&count) {
            format!("A message's text has 1 to {MAX_CHARS} characters, not {count}.")
        } else if text.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')) {
            "A message's text cannot hold control characters, apart from line breaks and tabs."
                .into()
        } else {
            return Ok(MessageText(text));
        };
        Err(Invalid::Request(fault))
    }
}

impl From<MessageText> for String {
    fn from(text: MessageText) -> String {
        text.0
    }
}
