//! The bodies of corrections and annotations.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::lists;
use crate::domain::excerpt;
use crate::domain::game::{
    Correction, Game, Invalid, Line, MAX_PLIES, Name, Note, RecordedMove, RefusedPly, read_outcome,
    read_side,
};
use crate::domain::rules::{Kind, MoveText, Position, Reason};
use crate::formats::json::{read_date, strict};
use crate::formats::pgn;

/// The corrections to make to an imported game. A field that you leave out stays as it is.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"names": {"white": "Réti, Richard"}, "tags": {"Event": "New York"}})))]
pub struct CorrectionRequest {
    /// The players' new names. The keys are sides, such as `white`. An empty string clears a name.
    #[schema(value_type = Option<IndexMap<String, String>>)]
    #[serde(default, deserialize_with = "strict::map")]
    names: Option<IndexMap<String, Option<String>>>,
    /// The PGN tags to set. A null value removes that tag. Tags that you do not name stay as they are.
    #[serde(default, deserialize_with = "strict::map")]
    tags: Option<IndexMap<String, Option<String>>>,
    /// The day on which the game was played, such as `2026-03-01`. An empty string clears it.
    played_on: Option<String>,
    /// How the game ended. If the board decides that, as with a checkmate, an outcome that contradicts it
    /// is refused.
    #[serde(default, deserialize_with = "strict::object")]
    outcome: Option<OutcomeRequest>,
    /// The comment before the first move. An empty string clears it.
    comment: Option<String>,
    /// Whether the game is left out of lists.
    unlisted: Option<bool>,
    /// Replaces all of the game's moves and their annotations. If any move differs from the stored one, the
    /// game's review is dropped. If the new moves end the game on the board, the outcome follows the board.
    #[schema(max_items = 20000)]
    moves: Option<Vec<CorrectedMove>>,
}

/// One move of a corrected game, with its annotations.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct CorrectedMove {
    /// The move, in any spelling that a game accepts. A symbol at its end, as in `Bg4?!`, is added to
    /// `nags`.
    #[serde(rename = "move")]
    text: String,
    /// The comment on the move.
    comment: Option<String>,
    /// The move's numeric annotation glyphs, as in PGN. For example, 1 is `!` and 2 is `?`. Each is from 0
    /// to 255.
    #[schema(value_type = Option<Vec<u32>>)]
    nags: Option<Vec<u8>>,
    /// Lines that could have been played in place of this move, each as PGN text. Their moves must be
    /// legal.
    variations: Option<Vec<String>>,
    /// The time on the player's clock after the move. If you leave it out, the stored time is kept, up to
    /// the first move that differs from the stored game.
    remaining_ms: Option<u32>,
}

impl CorrectedMove {
    /// `old` is the stored move, if the game is the same up to and including this one.
    fn read(
        &self,
        text: MoveText,
        before: &Position,
        old: Option<&RecordedMove>,
    ) -> Result<RecordedMove, Invalid> {
        let mut nags = self.nags.clone().unwrap_or_default();
        let mut typed = pgn::split_symbols(&self.text).1;
        typed.retain(|nag| !nags.contains(nag));
        nags.extend(typed);
        let annotation = AnnotationRequest {
            comment: self.comment.clone(),
            nags: Some(nags),
            variations: self.variations.clone(),
        };
        let old_note = old.and_then(|old| old.note.as_ref());
        let note = annotation.read(before, old_note.map_or(&[], |note| &note.variations))?;
        Ok(RecordedMove {
            text,
            played_at: old.and_then(|old| old.played_at),
            remaining_ms: (self.remaining_ms.map(i64::from))
                .or(old.and_then(|old| old.remaining_ms)),
            note: note.checked()?.map(Box::new),
        })
    }
}

/// How a corrected game ended.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct OutcomeRequest {
    /// `win`, `draw`, or `none` for a game without a result.
    #[schema(value_type = lists::GameResult)]
    result: String,
    /// The side that won. Give it only with the result `win`.
    #[schema(value_type = Option<lists::SideName>)]
    winner: Option<String>,
    /// Why the game ended. The default is `recorded`, which means that only the result is known.
    #[schema(value_type = Option<lists::ReasonName>)]
    reason: Option<String>,
}

fn unless_empty(text: &str) -> Option<&str> {
    Some(text.trim()).filter(|text| !text.is_empty())
}

impl CorrectionRequest {
    /// `game` has its notes.
    pub fn read<E: From<Invalid> + From<RefusedPly>>(&self, game: &Game) -> Result<Correction, E> {
        let mut correction = self.read_record(game.kind())?;
        let Some(moves) = &self.moves else {
            return Ok(correction);
        };
        if moves.len() > MAX_PLIES {
            let why = format!(
                "A game may have at most {MAX_PLIES} moves, not {}.",
                moves.len()
            );
            return Err(Invalid::TooLarge(why).into());
        }
        let mut position = game.header().start.clone();
        let typed = moves.iter().map(|mv| pgn::split_symbols(&mv.text).0);
        let (_, texts) = Line::recorded(position.clone(), typed)?;
        let same = game.setup().opening.iter().zip(&texts);
        let mut same = same
            .map_while(|(old, text)| (old.text == *text).then_some(old))
            .fuse();
        let recorded = correction.moves.insert(Vec::new());
        for ((mv, &text), ply) in moves.iter().zip(&texts).zip(1..) {
            recorded.push(
                mv.read(text, &position, same.next())
                    .map_err(|why| match why {
                        Invalid::Options(why) => Invalid::Options(format!("Ply {ply}: {why}")),
                        other => other,
                    })?,
            );
            position = position.after(&text).unwrap_or(position);
        }
        Ok(correction)
    }

    fn read_record(&self, kind: Kind) -> Result<Correction, Invalid> {
        let day = |text| {
            unless_empty(text)
                .map(|text| read_date("The field played_on", text))
                .transpose()
        };
        let outcome = |given: &OutcomeRequest| {
            read_outcome(
                kind,
                &given.result,
                given.winner.as_deref(),
                given.reason.as_deref().unwrap_or(Reason::Recorded.name()),
            )
        };
        let mut correction = Correction {
            tags: self.tags.clone().into_iter().flatten().collect(),
            played_on: self.played_on.as_deref().map(day).transpose()?,
            outcome: self.outcome.as_ref().map(outcome).transpose()?,
            comment: self
                .comment
                .as_deref()
                .map(|text| unless_empty(text).map(String::from)),
            unlisted: self.unlisted,
            ..Correction::default()
        };
        for (side, name) in self.names.iter().flatten() {
            let name = name
                .as_deref()
                .map(|name| unless_empty(name).map(Name::new).transpose());
            correction.names[read_side(kind, side)?] = name.transpose()?;
        }
        Ok(correction)
    }
}

/// All of a move's annotations. They replace the old ones, so a field that you leave out is cleared.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"comment": "Best by test.", "nags": [1]})))]
pub struct AnnotationRequest {
    /// The comment on the move.
    comment: Option<String>,
    /// The move's numeric annotation glyphs, as in PGN. For example, 1 is `!` and 2 is `?`. Each is from 0
    /// to 255.
    #[schema(value_type = Option<Vec<u32>>)]
    nags: Option<Vec<u8>>,
    /// Lines that could have been played in place of this move, each as PGN text such as `2. d4 exd4`.
    /// Their moves must be legal.
    variations: Option<Vec<String>>,
}

impl AnnotationRequest {
    /// The move was made in `before`. A variation that it has already is kept even if it is illegal.
    pub fn read(&self, before: &Position, stored: &[String]) -> Result<Note, Invalid> {
        let stored = HashSet::<&String>::from_iter(stored);
        let checked = |(typed, number): (&String, u32)| {
            if stored.contains(typed) {
                return Ok(typed.clone());
            }
            pgn::checked_variation(before, typed).map_err(|why| {
                Invalid::Options(format!(
                    "Variation {number}, \"{}\", does not fit. {why}",
                    excerpt(typed)
                ))
            })
        };
        Ok(Note {
            comment: self
                .comment
                .as_deref()
                .and_then(unless_empty)
                .map(String::from),
            nags: self.nags.clone().unwrap_or_default(),
            variations: self
                .variations
                .iter()
                .flatten()
                .zip(1..)
                .map(checked)
                .collect::<Result<_, _>>()?,
        })
    }
}
