//! Streams across games. They follow the change log, each from the point that its client names.

mod followed;
mod fresh;
mod reader;

pub use reader::{Audience, Item, NewsReader, Streams};
