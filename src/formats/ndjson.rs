//! Reads back a line of our own export. Fields that follow from the moves are not needed, and
//! unknown ones are ignored, so that a file from a later release still goes in.

use indexmap::IndexMap;
use serde::Deserialize;

use super::json::{Options, from_json, read_date, strict};
use super::{Cause, Record, Rejection, SourceLocation};
use crate::domain::excerpt;
use crate::domain::game::{
    Ending, GameId, Header, Invalid, Level, Line, MAX_PLIES, Moment, Name, Note, Occupant,
    RecordedMove, Seat, Setup, Tags, TimeControl, read_kind, read_outcome, read_side,
};
use crate::domain::rules::{self, Kind, PerSide};

/// Room for the longest game's moves as an export writes them, and for its notes with their escapes.
pub const MAX_LINE_BYTES: usize = 16 << 20;

#[derive(Deserialize)]
struct GameLine {
    id: Option<String>,
    kind: String,
    options: Option<Options>,
    start_position: Option<String>,
    moves: Vec<MoveEntry>,
    ply: Option<usize>,
    status: Option<String>,
    #[serde(default, deserialize_with = "strict::object")]
    outcome: Option<OutcomeEntry>,
    #[serde(default, deserialize_with = "strict::map")]
    seats: Option<IndexMap<String, SeatEntry>>,
    #[serde(default, deserialize_with = "strict::object")]
    clock: Option<ClockEntry>,
    unlisted: Option<bool>,
    #[serde(default, deserialize_with = "strict::map")]
    tags: Option<IndexMap<String, String>>,
    comment: Option<String>,
    played_on: Option<String>,
    created_at: Option<String>,
    finished_at: Option<String>,
}

#[derive(Deserialize)]
struct OutcomeEntry {
    result: String,
    winner: Option<String>,
    reason: String,
}

#[derive(Deserialize)]
struct MoveEntry {
    #[serde(rename = "move")]
    text: String,
    played_at: Option<String>,
    remaining_ms: Option<u64>,
    comment: Option<String>,
    nags: Option<Vec<u8>>,
    variations: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct SeatEntry {
    name: Option<String>,
    bot: Option<i64>,
    open: Option<bool>,
}

#[derive(Deserialize)]
struct ClockEntry {
    initial_ms: Option<i64>,
    increment_ms: Option<i64>,
    per_move_ms: Option<i64>,
    first_move_ms: Option<i64>,
    #[serde(default, deserialize_with = "strict::map")]
    remaining_ms: Option<IndexMap<String, u64>>,
}

/// Reads line number `line` of a file.
pub fn record(json: &str, line: u64, now: Moment, unlisted: bool) -> Result<Record, Rejection> {
    let mut names = [None, None];
    read(json, line, now, unlisted, &mut names).map_err(|Fault(ply, cause)| Rejection {
        line,
        ply,
        location: Box::new(SourceLocation {
            names,
            move_number: ply.map(|ply| ply.div_ceil(2)),
            line,
        }),
        cause,
    })
}

/// What is wrong, and at which ply.
struct Fault(Option<u32>, Cause);

impl<T: Into<Cause>> From<T> for Fault {
    fn from(cause: T) -> Fault {
        Fault(None, cause.into())
    }
}

/// Fills in `names` as soon as they are known, for a rejection to tell.
fn read(
    json: &str,
    line: u64,
    now: Moment,
    unlisted: bool,
    names: &mut [Option<String>; 2],
) -> Result<Record, Fault> {
    if json.len() > MAX_LINE_BYTES {
        return Err(
            Invalid::TooLarge(format!("One game's line may take {MAX_LINE_BYTES} bytes.")).into(),
        );
    }
    let game: GameLine = from_json(json, "line")?;
    let kind = read_kind(&game.kind)?;
    let name_of = |side| game.seats.as_ref()?.get(side)?.name.as_deref().map(excerpt);
    *names = kind.side_names().map(name_of);
    let (Some(outcome), None | Some("finished")) = (&game.outcome, game.status.as_deref()) else {
        return Err(Cause::NotFinished.into());
    };
    check_length(&game)?;
    let options = game.options.unwrap_or_default().choices;
    if game.start_position.is_none() && options.leave_start_to_chance() {
        let why = "These options leave the start to chance, so start_position is needed.";
        return Err(Invalid::Request(why.into()).into());
    }
    let start = options.start(kind, game.start_position.as_deref(), 0)?;
    let (end, texts) = Line::recorded(start.clone(), game.moves.iter().map(|mv| mv.text.as_str()))
        .map_err(|refused| Fault(Some(refused.ply), refused.error.into()))?;
    let opening = (game.moves.into_iter().zip(texts).zip(1..))
        .map(|((entry, text), ply)| entry.read(text).map_err(|why| Fault(Some(ply), why.into())));
    let created_at = read_instant("created_at", game.created_at)?.unwrap_or(now);
    let ending = Ending {
        outcome: read_outcome(
            kind,
            &outcome.result,
            outcome.winner.as_deref(),
            &outcome.reason,
        )?,
        at: read_instant("finished_at", game.finished_at)?.unwrap_or(created_at),
        remaining_ms: game.clock.as_ref().and_then(|clock| clock.remaining(kind)),
    };
    let header = Header {
        time_control: game.clock.map(|clock| clock.read()).transpose()?,
        unlisted: unlisted || game.unlisted == Some(true),
        tags: Tags::recorded(game.tags.into_iter().flatten().collect())?,
        comment: read_note(Note {
            comment: game.comment,
            ..Note::default()
        })?
        .and_then(|note| note.comment),
        played_on: game
            .played_on
            .map(|date| read_date("The field played_on", &date))
            .transpose()?,
        ..Header::new(start, created_at)
    };
    let mut seats = PerSide::from_fn(|_| Seat::new(None, Occupant::Recorded));
    for (side, seat) in game.seats.into_iter().flatten() {
        seats[read_side(kind, &side)?] = seat.read()?;
    }
    let setup = Setup {
        later_notes: Default::default(),
        header,
        seats,
        opening: opening.collect::<Result<_, _>>()?,
        ending: Some(ending),
    };
    setup.check_notes()?;
    Ok(Record {
        id: game.id.as_deref().and_then(GameId::parse),
        line,
        setup,
        end,
        warnings: Vec::new(),
    })
}

fn check_length(game: &GameLine) -> Result<(), Invalid> {
    let count = game.moves.len();
    match game.ply {
        _ if count > MAX_PLIES => Err(Invalid::TooLarge(format!(
            "A game may have {MAX_PLIES} moves, not {count}."
        ))),
        Some(ply) if ply != count => Err(Invalid::Request(format!(
            "The game's ply is {ply}, but it has {count} moves."
        ))),
        _ => Ok(()),
    }
}

fn read_instant(field: &str, text: Option<String>) -> Result<Option<Moment>, Invalid> {
    let unreadable = |text: &str| {
        Invalid::Request(format!(
            "The field {field} is not RFC 3339: \"{}\".",
            excerpt(text)
        ))
    };
    text.map(|text| Moment::parse(&text).ok_or_else(|| unreadable(&text)))
        .transpose()
}

fn read_note(note: Note) -> Result<Option<Box<Note>>, Invalid> {
    Ok(note.checked()?.map(Box::new))
}

fn duration(ms: u64) -> i64 {
    ms.try_into().unwrap_or(i64::MAX)
}

impl MoveEntry {
    fn read(self, text: rules::MoveText) -> Result<RecordedMove, Invalid> {
        Ok(RecordedMove {
            text,
            played_at: read_instant("played_at", self.played_at)?,
            remaining_ms: self.remaining_ms.map(duration),
            note: read_note(Note {
                comment: self.comment,
                nags: self.nags.unwrap_or_default(),
                variations: self.variations.unwrap_or_default(),
            })?,
        })
    }
}

impl SeatEntry {
    fn read(self) -> Result<Seat, Invalid> {
        let occupant = match self.bot {
            Some(level) => Occupant::Bot(Level::new(level)?),
            None if self.open == Some(true) => Occupant::Open,
            None => Occupant::Recorded,
        };
        Ok(Seat::new(
            self.name.as_deref().map(Name::new).transpose()?,
            occupant,
        ))
    }
}

impl ClockEntry {
    fn read(&self) -> Result<TimeControl, Invalid> {
        TimeControl::new(
            self.initial_ms,
            self.increment_ms,
            self.per_move_ms,
            self.first_move_ms,
        )
    }

    fn remaining(&self, kind: Kind) -> Option<PerSide<i64>> {
        let by_side = self.remaining_ms.as_ref()?;
        let of = |side| by_side.get(kind.side_name(side)).copied().map(duration);
        Some(PerSide([of(rules::Side::One)?, of(rules::Side::Two)?]))
    }
}
