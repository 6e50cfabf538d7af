//! Games as files and pictures: PGN in and out, NDJSON in, boards as text, SVG, PNG and GIF,
//! and a tournament's report.

pub mod animation;
pub mod book;
mod decoder;
mod decompress;
mod entries;
pub mod json;
mod lines;
pub mod ndjson;
mod packed;
pub mod pgn;
pub mod picture;
pub mod prose;
mod record;
pub mod svg;
pub mod text;
pub mod trf;

pub use decoder::Decoder;
pub use entries::{Entry, entries, opens_like_json};
pub use lines::lines;
pub use packed::{PassedOver, unpack};
pub use record::{Cause, Record, Rejection, SourceLocation, Warning, WarningCode};
