//! The times and notes of a game's moves.

use serde::{Deserialize, Serialize};

use super::{bad, from_json, to_json};
use crate::domain::game::{Damaged, Moment, Note, RecordedMove, Setup};

/// A game has times on every move or on none, so they are plain lists, left out when all null.
#[derive(Serialize, Deserialize)]
struct AnnotationsShape {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    played_at: Vec<Option<i64>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    remaining_ms: Vec<Option<i64>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    notes: Vec<NoteShape>,
}

#[derive(Serialize, Deserialize)]
struct NoteShape {
    ply: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    comment: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    nags: Vec<u8>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    variations: Vec<String>,
}

/// None when no move has anything to say.
pub fn write(setup: &Setup) -> Option<String> {
    let moves = &setup.opening;
    let column = |value: fn(&RecordedMove) -> Option<i64>| match moves.iter().find_map(value) {
        Some(_) => moves.iter().map(value).collect(),
        None => Vec::new(),
    };
    let note = |(ply, note): (u32, &Note)| NoteShape {
        ply,
        comment: note.comment.clone(),
        nags: note.nags.clone(),
        variations: note.variations.clone(),
    };
    let shape = AnnotationsShape {
        played_at: column(|mv| Some(mv.played_at?.0)),
        remaining_ms: column(|mv| mv.remaining_ms),
        notes: setup.notes().map(note).collect(),
    };
    Some(to_json(&shape)).filter(|json| json != "{}")
}

pub fn read_into(setup: &mut Setup, json: &str) -> Result<(), Damaged> {
    let shape: AnnotationsShape = from_json("annotations", json)?;
    for (index, mv) in setup.opening.iter_mut().enumerate() {
        mv.played_at = shape.played_at.get(index).copied().flatten().map(Moment);
        mv.remaining_ms = shape.remaining_ms.get(index).copied().flatten();
    }
    for NoteShape {
        ply,
        comment,
        nags,
        variations,
    } in shape.notes
    {
        if ply == 0 {
            return Err(bad("annotation"));
        }
        setup.set_note(
            ply,
            Some(Note {
                comment,
                nags,
                variations,
            }),
        );
    }
    Ok(())
}
