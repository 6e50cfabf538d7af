use serde::{Deserialize, Serialize};

use super::options::OptionsShape;
use super::{OutcomeShape, SeatShape, annotations, bad, digest, from_json, side_number, to_json};
use crate::domain::account::AccountName;
use crate::domain::game::{
    Damaged, DrawnStart, Ending, GameId, Header, ImportId, Moment, Pace, RecordedMove, Setup, Tags,
    TimeControl, TournamentId,
};
use crate::domain::rules::{MoveText, PerSide};

/// A setup as the columns of its row.
#[derive(Clone, Debug)]
pub struct SetupColumns {
    pub header: String,
    pub opening: String,
    pub annotations: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct HeaderShape {
    options: OptionsShape,
    start: String,
    seats: [SeatShape; 2],
    #[serde(skip_serializing_if = "Option::is_none")]
    clock: Option<ClockShape>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    unlisted: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    tags: Vec<(String, String)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    comment: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    played_on: Option<String>,
    created_at: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    ending: Option<EndingShape>,
    #[serde(skip_serializing_if = "Option::is_none")]
    import: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    importer: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    rated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    rematch_of: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tournament: Option<String>,
    /// For a start that was drawn, whether this is its second game.
    #[serde(skip_serializing_if = "Option::is_none")]
    repeats_drawn_start: Option<bool>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    bars_giving_time: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ClockShape {
    Increment {
        initial_ms: i64,
        increment_ms: i64,
        first_move_ms: i64,
    },
    PerMove {
        per_move_ms: i64,
        first_move_ms: i64,
    },
}

#[derive(Serialize, Deserialize)]
struct EndingShape {
    outcome: OutcomeShape,
    at: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    remaining_ms: Option<[i64; 2]>,
}

impl SetupColumns {
    pub fn new(setup: &Setup) -> SetupColumns {
        SetupColumns {
            header: to_json(&HeaderShape::new(setup)),
            opening: setup
                .opening
                .iter()
                .map(|mv| mv.text.as_str())
                .collect::<Vec<_>>()
                .join(" "),
            annotations: annotations::write(setup),
        }
    }

    /// Equal for two imports of one record, whenever they are made. It begins with the date because
    /// files mostly run in date order, and their entries in the index then share pages.
    pub fn fingerprint(&self, setup: &Setup, carried_id: Option<GameId>) -> String {
        let header = &setup.header;
        let mut tags: Vec<_> = header.tags.iter().collect();
        tags.sort_unstable();
        let result = setup.ending.map(|ending| {
            (
                ending.outcome.result(),
                ending.outcome.winner().map(side_number),
            )
        });
        let facts = to_json(&(
            carried_id.as_ref().map(GameId::as_str),
            OptionsShape::new(&header.start),
            header.start.text(),
            result,
            setup.seats.0.each_ref().map(SeatShape::public),
            tags,
            &header.comment,
            header.played_on.map(|date| date.to_string()),
            header.unlisted,
        ));
        let annotations = self.annotations.as_deref().unwrap_or("");
        let hash = hex::encode(&digest(&[&facts, &self.opening, annotations])[..16]);
        format!(
            "{:08}{hash}",
            header.played_on.map_or(0, super::date_number)
        )
    }

    pub fn read(&self) -> Result<Setup, Damaged> {
        let mut setup = from_json::<HeaderShape>("header", &self.header)?.read()?;
        for text in self.opening.split_ascii_whitespace() {
            let text = MoveText::from(text).map_err(|_| bad("move"))?;
            setup.opening.push(RecordedMove {
                text,
                ..RecordedMove::default()
            });
        }
        if let Some(json) = &self.annotations {
            annotations::read_into(&mut setup, json)?;
        }
        Ok(setup)
    }
}

pub fn read_header(json: &str) -> Result<Header, Damaged> {
    Ok(from_json::<HeaderShape>("header", json)?.read()?.header)
}

impl HeaderShape {
    fn new(setup: &Setup) -> HeaderShape {
        let header = &setup.header;
        HeaderShape {
            options: OptionsShape::new(&header.start),
            start: header.start.text(),
            seats: setup.seats.0.each_ref().map(SeatShape::whole),
            clock: header.time_control.map(ClockShape::new),
            unlisted: header.unlisted,
            tags: header
                .tags
                .iter()
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
            comment: header.comment.clone(),
            played_on: header.played_on.map(|date| date.to_string()),
            created_at: header.created_at.0,
            import: header.import.map(|id| id.as_str().into()),
            importer: header.importer.map(|account| account.to_string()),
            rated: header.rated,
            rematch_of: header.rematch_of.map(|id| id.to_string()),
            tournament: header.tournament.map(|id| id.to_string()),
            repeats_drawn_start: header
                .drawn_start
                .map(|drawn| drawn == DrawnStart::Repeated),
            bars_giving_time: header.bars_giving_time,
            ending: setup.ending.map(|ending| EndingShape {
                outcome: OutcomeShape::new(ending.outcome),
                at: ending.at.0,
                remaining_ms: ending.remaining_ms.map(|clocks| clocks.0),
            }),
        }
    }

    /// A setup that still lacks its opening.
    fn read(self) -> Result<Setup, Damaged> {
        let header = Header {
            start: self
                .options
                .restore(&self.start)
                .ok_or_else(|| bad("start position"))?,
            time_control: self.clock.map(ClockShape::read),
            unlisted: self.unlisted,
            tags: Tags::restore(self.tags),
            comment: self.comment,
            played_on: self
                .played_on
                .map(|date| date.parse())
                .transpose()
                .map_err(|_| bad("date"))?,
            created_at: Moment(self.created_at),
            import: self.import.as_deref().and_then(ImportId::parse),
            importer: self.importer.as_deref().and_then(AccountName::parse),
            rated: self.rated,
            rematch_of: self.rematch_of.as_deref().and_then(GameId::parse),
            tournament: self.tournament.as_deref().and_then(TournamentId::parse),
            drawn_start: self.repeats_drawn_start.map(|repeats| match repeats {
                true => DrawnStart::Repeated,
                false => DrawnStart::New,
            }),
            bars_giving_time: self.bars_giving_time,
        };
        let ending = self.ending.map(|ending| {
            Ok(Ending {
                outcome: ending.outcome.read()?,
                at: Moment(ending.at),
                remaining_ms: ending.remaining_ms.map(PerSide),
            })
        });
        Ok(Setup {
            header,
            seats: SeatShape::read_both(self.seats)?,
            opening: Vec::new(),
            later_notes: Default::default(),
            ending: ending.transpose()?,
        })
    }
}

impl ClockShape {
    pub fn new(control: TimeControl) -> ClockShape {
        let first_move_ms = control.first_move_ms;
        match control.pace {
            Pace::Increment {
                initial_ms,
                increment_ms,
            } => ClockShape::Increment {
                initial_ms,
                increment_ms,
                first_move_ms,
            },
            Pace::PerMove { per_move_ms } => ClockShape::PerMove {
                per_move_ms,
                first_move_ms,
            },
        }
    }

    pub fn read(self) -> TimeControl {
        match self {
            ClockShape::Increment {
                initial_ms,
                increment_ms,
                first_move_ms,
            } => TimeControl {
                pace: Pace::Increment {
                    initial_ms,
                    increment_ms,
                },
                first_move_ms,
            },
            ClockShape::PerMove {
                per_move_ms,
                first_move_ms,
            } => TimeControl {
                pace: Pace::PerMove { per_move_ms },
                first_move_ms,
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::ndjson;

    /// The figures are the first release's. If they change, imported games are no longer duplicates.
    #[test]
    fn a_stored_game_of_each_kind_keeps_its_options_and_fingerprint() {
        for (game, options, fingerprint) in [
            (
                r#""tic_tac_toe","options":{"size":4,"first":"o"}"#,
                r#"{"tic_tac_toe":{"size":4,"win_length":4,"first":2}}"#,
                "00000000fc04c195a1c1ecb715a713d10afc0b9b",
            ),
            (
                r#""ultimate""#,
                r#"{"ultimate":{"tiebreak":"draw","first":1}}"#,
                "0000000013b003df4c915325c6a843c15f641bdc",
            ),
            (
                r#""chess","options":{"auto_claim":true}"#,
                r#"{"chess":{"chess960":false,"auto_claim":true}}"#,
                "00000000524aa3055f4555a6ee4e6b7f48046952",
            ),
        ] {
            let played =
                r#""moves":[{"move":"a3"}],"outcome":{"result":"draw","reason":"agreement"}"#;
            let line = format!(r#"{{"kind":{game},{played}}}"#);
            let setup = ndjson::record(&line, 1, Moment(0), false).unwrap().setup;
            let columns = SetupColumns::new(&setup);
            assert!(columns.header.contains(options), "{}", columns.header);
            assert_eq!(columns.fingerprint(&setup, None), fingerprint);
            assert_eq!(columns.read(), Ok(setup));
        }
    }
}
