//! The position that a record starts from, by its `Variant` and `FEN` tags.

use crate::domain::excerpt;
use crate::domain::rules::chess::{CHESS960, Chess};
use crate::domain::rules::{Choices, Kind, Position, PositionError};
use crate::formats::Cause;

pub const USUAL_FEN: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

pub fn read(variant: Option<&str>, fen: Option<&str>) -> Result<Position, Cause> {
    let start = match (variant.map(is_chess960).transpose()?.flatten(), fen) {
        (None | Some(false), None) => Ok(Position::Chess(Chess::standard())),
        (Some(true), None) => from_fen(USUAL_FEN, true),
        (Some(chess960), Some(fen)) => from_fen(fen, chess960),
        (None, Some(fen)) => from_fen(fen, false).or_else(|_| from_fen(fen, true)),
    };
    Ok(start?)
}

fn from_fen(fen: &str, chess960: bool) -> Result<Position, PositionError> {
    Choices::default()
        .with(CHESS960.name, chess960)
        .start(Kind::Chess, Some(fen), 0)
        .map_err(|error| PositionError(error.to_string()))
}

/// None where the name leaves it to the position.
fn is_chess960(variant: &str) -> Result<Option<bool>, Cause> {
    let letters = variant.chars().filter(|c| c.is_alphanumeric());
    match letters.collect::<String>().to_lowercase().as_str() {
        "" | "fromposition" => Ok(None),
        "standard" | "standardchess" | "normal" | "chess" | "classical" | "classic"
        | "orthodox" | "regular" => Ok(Some(false)),
        "chess960" | "960" | "frc" | "dfrc" | "fischerandom" | "fischerrandom"
        | "fischerandomchess" | "fischerrandomchess" | "fisherrandom" | "wildfr" | "freestyle"
        | "freestylechess" | "schach960" | "chess9lx" => Ok(Some(true)),
        _ => Err(Cause::UnsupportedVariant(excerpt(variant))),
    }
}

/// Whether other programs also take this spelling to mean the game's variant.
pub fn is_common_name(variant: &str, chess960: bool) -> bool {
    match variant.to_ascii_lowercase().as_str() {
        "standard" | "normal" | "chess" | "classical" | "from position" => !chess960,
        "chess960" | "chess 960" | "fischerandom" | "fischerrandom" | "fischer random" => chess960,
        _ => false,
    }
}
