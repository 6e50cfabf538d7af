//! Makes a record of one game's text.

use super::lexer::Lexer;
use super::movetext::Movetext;
use super::score::Score;
use super::tags::{self, known};
use super::{MAX_GAME_BYTES, RawGame, date, invalid, start, too_large};
use crate::domain::excerpt;
use crate::domain::game::{Ending, Header, Line, Moment, Occupant, Seat, Setup, Tags};
use crate::domain::rules::PerSide;
use crate::formats::{Cause, Record, Rejection};

impl RawGame {
    /// Reads the game and replays its main line.
    pub fn record(&self, now: Moment, unlisted: bool) -> Result<Record, Rejection> {
        let reject_at = |ply: usize, cause| Rejection {
            line: self.line,
            ply: u32::try_from(ply).ok().filter(|&ply| ply > 0),
            cause,
        };
        let reject = |cause| reject_at(0, cause);
        if self.text().len() > MAX_GAME_BYTES {
            return Err(reject(too_large(format!(
                "One game's text may take {MAX_GAME_BYTES} bytes, and no more."
            ))));
        }

        let (mut lexer, mut movetext) = (Lexer::new(self.text()), Movetext::default());
        let (id, tags) = tags::read(&mut lexer, &mut movetext).map_err(reject)?;
        let start = start::read(known(&tags, "Variant"), known(&tags, "FEN")).map_err(reject)?;
        let seats = seats(&tags).map_err(reject)?;
        let score = movetext
            .read(lexer, known(&tags, "Result"))
            .and_then(|()| stated_score(&tags, &movetext))
            .map_err(|cause| reject_at(movetext.written.len(), cause))?;
        check_beginning(&tags, &movetext).map_err(reject)?;

        let (end, texts) = Line::recorded(start.clone(), movetext.written.iter().copied())
            .map_err(|refused| reject_at(refused.ply as usize, refused.error.into()))?;
        for (mv, text) in movetext.moves.iter_mut().zip(texts) {
            mv.text = text;
        }
        let score = score.unwrap_or_else(|| Score::of(end.position.status().outcome()));
        let ending = Ending {
            outcome: score.explained(&end.position, known(&tags, "Termination")),
            at: now,
            remaining_ms: None,
        };
        // Lichess's monthly dumps and its studies have no Date.
        let day = known(&tags, "Date").or(tags.get("Date"));
        let header = Header {
            start,
            time_control: None,
            unlisted,
            comment: Some(movetext.comment).filter(|comment| !comment.is_empty()),
            played_on: day.or_else(|| known(&tags, "UTCDate")).and_then(date::read),
            created_at: now,
            tags,
        };
        let setup = Setup {
            header,
            seats,
            opening: movetext.moves,
            ending: Some(ending),
        };
        Ok(Record { id, setup, end })
    }
}

fn seats(tags: &Tags) -> Result<PerSide<Seat>, Cause> {
    let names = [tags::player(tags, "White")?, tags::player(tags, "Black")?];
    Ok(PerSide(names.map(|name| Seat {
        name,
        occupant: Occupant::Recorded,
    })))
}

/// None for bare moves that claim no result. Whatever writes tags also ends the moves with a
/// result, so after tags its absence shows that the text was cut short.
fn stated_score(tags: &Tags, movetext: &Movetext) -> Result<Option<Score>, Cause> {
    let is_bare = tags.iter().next().is_none() && !movetext.written.is_empty();
    match (known(tags, "Result").map(Score::read_tag), movetext.marker) {
        (_, None) if is_bare && !movetext.awaits_move => Ok(None),
        (_, None) => Err(invalid(
            "The game breaks off before its result (1-0, 0-1, 1/2-1/2 or *), so it may be truncated.",
        )),
        (None | Some(Score::Unknown), Some(score)) | (Some(score), Some(Score::Unknown)) => {
            Ok(Some(score))
        }
        (Some(tagged), Some(marker)) if tagged == marker => Ok(Some(marker)),
        (Some(tagged), Some(marker)) => Err(invalid(format!(
            "The Result tag says {}, but the moves end in {}.",
            tagged.marker(),
            marker.marker()
        ))),
    }
}

/// The later moves of a game can happen to be legal from the usual start too.
fn check_beginning(tags: &Tags, movetext: &Movetext) -> Result<(), Cause> {
    match movetext.first_number {
        Some(number) if number.parse() != Ok(1_u32) && known(tags, "FEN").is_none() => {
            Err(invalid(format!(
                "The moves begin at number {}, but no FEN tag gives the position there.",
                excerpt(number)
            )))
        }
        _ => Ok(()),
    }
}
