//! Portable Game Notation.
//!
//! In: the [`Reader`] [`cut`]s a stream into games, and [`RawGame::record`] reads one game's
//! [`tags`] and [`movetext`] and replays it. Out: [`write`].

mod braces;
mod comment;
mod cut;
mod date;
mod ending;
mod errors;
mod flow;
mod glyph;
mod import;
mod lexer;
mod move_shape;
mod movetext;
mod numbers;
mod reader;
mod repairs;
mod replay;
mod score;
mod selection;
mod start;
mod tag_line;
mod tags;
mod titles;
mod variation;
mod variation_tree;
mod words;
mod write;
mod write_tags;

#[cfg(test)]
mod tests;

pub use glyph::{split as split_symbols, symbol_of};
pub use movetext::typed_moves;
pub use reader::{MAX_GAME_BYTES, RawGame, Reader};
pub use selection::Selection;
pub use start::read_fen;
pub use variation::checked as checked_variation;
pub use variation_tree::Branch;
pub use write::{Remark, write};

use super::Cause;
use crate::domain::game::Invalid;

fn invalid(sentence: impl Into<String>) -> Cause {
    Cause::InvalidPgn(sentence.into())
}

fn too_large(sentence: String) -> Cause {
    Invalid::TooLarge(sentence).into()
}
