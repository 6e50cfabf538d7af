//! Games as files and pictures: PGN in and out, and boards as text and SVG.

mod decoder;
mod lines;
pub mod pgn;
mod record;
pub mod svg;
pub mod text;

pub use decoder::Decoder;
pub use lines::lines;
pub use record::{Cause, Record, Rejection};
