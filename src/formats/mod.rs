//! Games as files and pictures: PGN in and out, NDJSON in, and boards as text and SVG.

mod decoder;
pub mod json;
mod lines;
pub mod ndjson;
pub mod pgn;
mod record;
pub mod svg;
pub mod text;

pub use decoder::Decoder;
pub use lines::lines;
pub use record::{Cause, Record, Rejection};
