use serde::{Deserialize, Serialize};

use super::{OutcomeShape, bad, from_json, numbered_side, read_token_hash, side_number, to_json};
use crate::domain::account::AccountName;
use crate::domain::game::{Change, Damaged, Event, Gift, Moment, Name, Occupant, Offer};
use crate::domain::rules::{MoveText, PerSide};

/// An event as the columns of its row.
pub struct EventColumns<'a> {
    pub at: i64,
    pub kind: &'a str,
    pub side: Option<i64>,
    pub mv: Option<&'a str>,
    pub details: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct DetailsShape {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    token_hash: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    account: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    remaining_ms: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outcome: Option<OutcomeShape>,
    #[serde(skip_serializing_if = "Option::is_none")]
    offer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    plies: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    credit_ms: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    held_ms: Option<i64>,
    /// The side that got the time, and how much.
    #[serde(skip_serializing_if = "Option::is_none")]
    gift: Option<(i64, i64)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rating_changes: Option<[f64; 2]>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    starts_claiming: bool,
}

impl EventColumns<'_> {
    pub fn new(event: &Event) -> EventColumns<'_> {
        let mut details = DetailsShape {
            held_ms: (event.held_ms > 0).then_some(event.held_ms),
            ..DetailsShape::default()
        };
        let mut mv = None;
        let kind = match &event.change {
            Change::Joined { name, occupant, .. } => {
                details.name = name.as_ref().map(|name| name.as_str().into());
                match occupant {
                    Occupant::Person(token) => details.token_hash = Some(hex::encode(token.0)),
                    Occupant::Account(account) => details.account = Some(account.to_string()),
                    Occupant::Open | Occupant::Bot(_) | Occupant::Recorded => {}
                }
                "joined"
            }
            Change::Moved {
                text,
                remaining_ms,
                outcome,
                starts_claiming,
                ..
            } => {
                details.starts_claiming = *starts_claiming;
                mv = Some(text.as_str());
                details.remaining_ms = *remaining_ms;
                details.outcome = outcome.map(OutcomeShape::new);
                "moved"
            }
            Change::Offered(offer) => {
                details.offer = Some(offer.kind.name().into());
                "offered"
            }
            Change::Declined { .. } => "declined",
            Change::TookBack { plies, .. } => {
                details.plies = Some(*plies);
                "took_back"
            }
            Change::ClockAdjusted { credit_ms } => {
                details.credit_ms = Some(*credit_ms);
                "clock_adjusted"
            }
            Change::TimeAdded(gift) => {
                details.gift = Some((side_number(gift.to), gift.ms));
                "time_added"
            }
            Change::Ended { outcome, .. } => {
                details.outcome = Some(OutcomeShape::new(*outcome));
                "ended"
            }
            Change::Edited { .. } => "edited",
            Change::Corrected { outcome, .. } => {
                details.outcome = Some(OutcomeShape::new(*outcome));
                "corrected"
            }
            Change::Rated { changes } => {
                details.rating_changes = Some(changes.0);
                "rated"
            }
        };
        let details = Some(to_json(&details)).filter(|json| json != "{}");
        EventColumns {
            at: event.at.0,
            kind,
            side: event.change.side().map(side_number),
            mv,
            details,
        }
    }

    pub fn read(self) -> Result<Event, Damaged> {
        let details: DetailsShape = self
            .details
            .map_or(Ok(DetailsShape::default()), |json| from_json("log", &json))?;
        let side = self.side.map(numbered_side).transpose()?;
        let token = details
            .token_hash
            .as_deref()
            .map(read_token_hash)
            .transpose()?;
        let outcome = details.outcome.map(OutcomeShape::read).transpose()?;
        let account = details.account.as_deref().and_then(AccountName::parse);
        let change = || {
            Some(match self.kind {
                "joined" => Change::Joined {
                    side: side?,
                    name: details.name.map(Name::restore),
                    occupant: token
                        .map(Occupant::Person)
                        .or(account.map(Occupant::Account))?,
                },
                "moved" => {
                    let text = MoveText::from(self.mv?).ok()?;
                    Change::Moved {
                        side: side?,
                        text,
                        remaining_ms: details.remaining_ms,
                        outcome,
                        starts_claiming: details.starts_claiming,
                    }
                }
                "offered" => Change::Offered(Offer {
                    kind: details.offer?.parse().ok()?,
                    by: side?,
                }),
                "declined" => Change::Declined { side: side? },
                "took_back" => Change::TookBack {
                    side: side?,
                    plies: details.plies?,
                },
                "clock_adjusted" => Change::ClockAdjusted {
                    credit_ms: details.credit_ms?,
                },
                "time_added" => Change::TimeAdded(Gift {
                    by: side,
                    to: numbered_side(details.gift?.0).ok()?,
                    ms: details.gift?.1,
                }),
                "ended" => Change::Ended {
                    side,
                    outcome: outcome?,
                },
                "edited" => Change::Edited { side },
                "corrected" => Change::Corrected {
                    side,
                    outcome: outcome?,
                },
                "rated" => Change::Rated {
                    changes: PerSide(details.rating_changes?),
                },
                _ => return None,
            })
        };
        Ok(Event {
            at: Moment(self.at),
            held_ms: details.held_ms.unwrap_or(0),
            change: change().ok_or_else(|| bad("event"))?,
        })
    }
}

/// The moves that stand after `log`, which has the move or else the details of each move and takeback.
pub fn main_line(mut opening: String, log: &str) -> Result<String, Damaged> {
    for word in log.split_ascii_whitespace() {
        if !word.starts_with('{') {
            opening.extend([" ", word]);
            continue;
        }
        for _ in 0..from_json::<DetailsShape>("log", word)?.plies.unwrap_or(0) {
            opening.truncate(opening.rfind(' ').ok_or_else(|| bad("takeback"))?);
        }
    }
    Ok(opening)
}
