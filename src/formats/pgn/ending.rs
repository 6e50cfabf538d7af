//! How a record ends, by its `Result` tag, its last word and its last position.

use super::invalid;
use super::movetext::Movetext;
use super::score::Score;
use super::tags::known;
use crate::domain::excerpt;
use crate::domain::game::Tags;
use crate::domain::rules::{Outcome, Position, Reason};
use crate::formats::{Cause, WarningCode};

pub fn truncated() -> Cause {
    invalid(
        "The game breaks off before its result (1-0, 0-1, 1/2-1/2 or *), so it may be truncated.",
    )
}

/// `is_whole` is false if the file may have broken off in this game.
pub fn read(
    tags: &Tags,
    movetext: &mut Movetext,
    end: &Position,
    is_whole: bool,
) -> Result<Outcome, Cause> {
    let ends_at_pass = movetext.ends_at_pass();
    let (repairs, plies) = (&mut movetext.repairs, movetext.written.len());
    let tag = known(tags, "Result");
    let tagged = tag.map_or(Score::Unknown, Score::read_tag);
    let on_the_board = end.status().outcome();
    let no_move_is_left = on_the_board
        .is_some_and(|outcome| matches!(outcome.reason(), Reason::Checkmate | Reason::Stalemate));
    let on_the_board = Score::of(on_the_board);

    let stated = match (tagged, movetext.marker) {
        (Score::Unknown, Some(score)) | (score, Some(Score::Unknown)) => score,
        (_, Some(marker)) if tagged == marker => marker,
        (_, Some(marker)) => {
            let (tagged, marker) = (tagged.marker(), marker.marker());
            return Err(invalid(format!(
                "The Result tag says {tagged}, but the moves end in {marker}."
            )));
        }
        (_, None) if movetext.awaits_move => return Err(truncated()),
        // Bare moves claim no result.
        (_, None) if tags.iter().next().is_none() && plies > 0 => on_the_board,
        (_, None) => {
            let counted = known(tags, "PlyCount").and_then(|count| count.parse().ok());
            // Moves that stop early contradict no result, if the record claims none.
            let is_whole = is_whole || (plies > 0 && tagged == Score::Unknown);
            let is_complete = match counted.filter(|&count: &usize| count > 0 && !ends_at_pass) {
                Some(count) => count == plies || (count < plies && is_whole),
                None => is_whole && (plies > 0 || tag.is_some()),
            };
            if !is_complete && !no_move_is_left {
                return Err(truncated());
            }
            let detail = match plies {
                0 => "The record has tags, but no moves and no result after them.",
                _ => "No result follows the moves, so some of them may be missing.",
            };
            repairs.warn(WarningCode::ResultMissing, detail);
            tagged
        }
    };

    let mut score = stated;
    let shown = on_the_board.marker();
    let termination = known(tags, "Termination");
    // An arbiter may strike out a result that the board shows.
    let is_struck_out = termination.is_some_and(|how| {
        how.eq_ignore_ascii_case("adjudication") || how.eq_ignore_ascii_case("abandoned")
    });
    if no_move_is_left && stated == Score::Unknown && !is_struck_out {
        score = on_the_board;
        repairs.warn(
            WarningCode::ResultFromBoard,
            format_args!("The record gives no result, but the board shows {shown}."),
        );
    } else if no_move_is_left && stated != on_the_board {
        let stated = stated.marker();
        repairs.warn(
            WarningCode::ResultDoubted,
            format_args!("The result {stated} is kept, but the board shows {shown}."),
        );
    } else if let Some(tag) = tag.filter(|&tag| stated == Score::Unknown && tag != "*") {
        let tag = excerpt(tag);
        repairs.warn(
            WarningCode::ResultDoubted,
            format_args!("The result \"{tag}\" is neither a win nor a draw, so the game has none."),
        );
    }
    Ok(score.explained(end, termination))
}
