//! The position that a record starts from, by its `Variant` and `FEN` tags.

use cozy_chess::{CastleRights, Color, File, Square};

use super::repairs::Repairs;
use crate::domain::excerpt;
use crate::domain::rules::chess::{CHESS960, Chess, epd};
use crate::domain::rules::{Choices, Kind, Position, PositionError};
use crate::formats::{Cause, WarningCode};

pub const USUAL_FEN: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

/// The likeliest start and, where the castling rights may mean Chess960 after all, that one.
pub fn read(
    variant: Option<&str>,
    fen: Option<&str>,
    repairs: &mut Repairs,
) -> Result<(Position, Option<Position>), Cause> {
    let chess960 = variant.map(is_chess960).transpose()?.flatten();
    let Some(fen) = fen.or((chess960 == Some(true)).then_some(USUAL_FEN)) else {
        return Ok((Position::Chess(Chess::standard()), None));
    };
    let refusal = match from_fen(fen, chess960 == Some(true)) {
        Ok(start) => return Ok((start, None)),
        Err(refusal) => refusal,
    };
    let shuffled = from_fen(fen, true).ok();
    match (
        shuffled.as_ref().filter(|start| needs_chess960(start, fen)),
        chess960,
    ) {
        (Some(start), None) => Ok((start.clone(), None)),
        (Some(_), Some(_)) => Err(refusal.into()),
        (None, _) => {
            let rival = shuffled.filter(|_| chess960.is_none());
            let start = without_stale_rights(fen, chess960 == Some(true)).ok_or(refusal)?;
            let detail = format!(
                "The FEN gives a right to castle or to take en passant that its pieces rule out. It is read as {}.",
                start.text()
            );
            repairs.warn(WarningCode::PositionRepaired, detail);
            Ok((start, rival))
        }
    }
}

/// What [`read`] makes of a FEN alone.
pub fn read_fen(fen: &str, chess960: bool) -> Option<(Position, Option<Position>)> {
    let variant = chess960.then_some("Chess960");
    read(variant, Some(fen), &mut Repairs::default()).ok()
}

/// Whether more than carelessness speaks for Chess960: its starting array, a king that may castle
/// from another file than e, or rights that name their rooks.
fn needs_chess960(start: &Position, fen: &str) -> bool {
    let Position::Chess(chess) = start else {
        return false;
    };
    let (board, rows) = (chess.board(), start.board_rows());
    let castles_from_elsewhere = Color::ALL.into_iter().any(|color| {
        *board.castle_rights(color) != CastleRights::EMPTY && board.king(color).file() != File::E
    });
    let is_full = |row: &String| !row.contains('.');
    let is_array = [0, 1, 6, 7].into_iter().all(|row| is_full(&rows[row]));
    let rights = fen.split_whitespace().nth(2).unwrap_or_default();
    castles_from_elsewhere || is_array || rights.contains(|letter| !"KQkq".contains(letter))
}

fn without_stale_rights(fen: &str, chess960: bool) -> Option<Position> {
    let fields = epd::fen_fields(fen);
    let [placement, turn, rights, en_passant, counters @ ..] = &fields[..] else {
        return None;
    };
    let with = |rights: &str, en_passant: &str| {
        let rights = if rights.is_empty() { "-" } else { rights };
        let fen = format!(
            "{placement} {turn} {rights} {en_passant} {}",
            counters.join(" ")
        );
        from_fen(&fen, chess960).ok()
    };
    let mut kept = String::new();
    for letter in rights.chars().take(8) {
        // Any other letter stays, so that the FEN is refused.
        let may_be_stale = "KQkqABCDEFGHabcdefgh-".contains(letter);
        kept.push(letter);
        if may_be_stale && (letter == '-' || with(&kept, "-").is_none()) {
            kept.pop();
        }
    }
    with(&kept, en_passant).or_else(|| en_passant.parse::<Square>().ok().and(with(&kept, "-")))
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
