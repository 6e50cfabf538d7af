//! Each kind's name, sides, options and refusal codes. The API, the OpenAPI document, the store and the terminal
//! read them here.

use super::{OptionSpec, Refusal};

pub struct Facts {
    /// Sent and stored, so it never changes.
    pub name: &'static str,
    /// For showing to people.
    pub title: &'static str,
    pub sides: [&'static str; 2],
    /// In the order of answers and of the stored form, so a new one goes last.
    pub options: &'static [OptionSpec],
    /// Each `refusals!` list that its rules draw on.
    pub refusals: &'static [&'static [Refusal]],
    /// The bytes of its longest move, stored or in notation. [`super::MoveText`] grows to fit.
    pub longest_move: usize,
    /// For the API's document.
    pub move_format: &'static str,
    pub position_format: &'static str,
    /// Whether the second side sees the board turned round.
    pub board_turns: bool,
    /// The text board has a line after every so many rows and columns.
    pub block_size: Option<usize>,
    /// Whether its engine counts in centipawns and mates, and not in chances alone.
    pub has_centipawns: bool,
}

/// Something that a client needs, beyond the board, to draw a position: a name, a description for
/// the API's document, and the value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Detail(pub &'static str, pub &'static str, pub DetailValue);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DetailValue {
    Flag(bool),
    Text(Option<&'static str>),
    List(Option<Vec<String>>),
}

impl DetailValue {
    pub(super) fn list(items: Option<impl IntoIterator<Item: ToString>>) -> DetailValue {
        DetailValue::List(items.map(|all| all.into_iter().map(|it| it.to_string()).collect()))
    }
}
