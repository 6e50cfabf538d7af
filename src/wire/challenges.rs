//! Challenges, and the events of the streams across games.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::requests::{read_start, short_text};
use super::{ClockRequest, Game, Message, Options, TimeControl, Tournament, lists};
use crate::domain::challenge;
use crate::domain::game::{self, Invalid, THIRTY_DAYS_MS, read_side, within};
use crate::domain::rules::Choices;
use crate::formats::json::strict;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"kind": "chess", "rated": true, "clock": {"initial_ms": 300000, "increment_ms": 3000}})))]
pub struct ChallengeRequest {
    #[schema(value_type = lists::KindName)]
    pub kind: String,
    /// An account's name. Without it the challenge is open to anyone.
    pub to: Option<String>,
    /// The challenger's; `random` by default.
    #[schema(value_type = Option<lists::SideChoice>)]
    pub side: Option<String>,
    /// A rated game needs a clock and the usual starting position.
    pub rated: Option<bool>,
    pub options: Option<Options>,
    /// Where to start, in the form of a game's `position`.
    pub position: Option<String>,
    #[serde(default, deserialize_with = "strict::object")]
    pub clock: Option<ClockRequest>,
    /// For the game. A challenge to anyone is then found only by its id, or by the same terms.
    pub unlisted: Option<bool>,
    /// 7 days by default, or 10 minutes without `to`.
    #[schema(minimum = 1, maximum = 2592000000u64)]
    pub expires_in_ms: Option<i64>,
}

impl ChallengeRequest {
    pub fn read(self) -> Result<challenge::ChallengeRequest, Invalid> {
        let start = read_start(&self.kind, self.options, self.position, None)?;
        let usual_ms = match self.to {
            Some(_) => challenge::Challenge::LASTS_MS,
            None => challenge::Challenge::SEEK_LASTS_MS,
        };
        let lasts_ms = self.expires_in_ms.unwrap_or(usual_ms);
        within("expires_in_ms", lasts_ms, 1..=THIRTY_DAYS_MS).map_err(Invalid::Request)?;
        let side = self.side.filter(|side| side != "random");
        Ok(challenge::ChallengeRequest {
            rating_range: None,
            bars_giving_time: false,
            to: self.to,
            side: side.map(|side| read_side(start.kind, &side)).transpose()?,
            terms: game::Terms {
                kind: start.kind,
                options: start.options,
                position: start.position,
                time_control: self.clock.map(ClockRequest::read).transpose()?,
                rated: self.rated == Some(true),
                unlisted: self.unlisted == Some(true),
            },
            lasts_ms,
        })
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"reason": "Perhaps later."})))]
pub struct CallOffRequest {
    /// For the other side to read. A server that has turned messages off refuses it with 403.
    #[schema(max_length = 200)]
    pub reason: Option<String>,
}

impl CallOffRequest {
    pub fn read(&self) -> Result<Option<String>, Invalid> {
        short_text("reason", self.reason.as_deref(), 200)
    }
}

/// What is to be played.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Terms {
    #[schema(value_type = lists::KnownKind)]
    pub kind: String,
    pub options: Options,
    #[schema(required)]
    pub clock: Option<TimeControl>,
    pub rated: bool,
    pub unlisted: bool,
}

impl From<&game::Terms> for Terms {
    fn from(terms: &game::Terms) -> Terms {
        // An option that was given may still be left to chance. The others are as they will be.
        let settled = terms
            .start(0)
            .map(|start| start.options())
            .unwrap_or_default();
        let options = settled
            .iter()
            .fold(Choices::default(), |all, (name, value)| {
                let given = Some(terms.options.get(name)).filter(|given| !given.is_null());
                all.with(name, given.unwrap_or(value).clone())
            });
        Terms {
            kind: terms.kind.name().into(),
            options: options.into(),
            clock: terms.time_control.map(Into::into),
            rated: terms.rated,
            unlisted: terms.unlisted,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Challenge {
    /// Once it is accepted, its game has the same.
    pub id: String,
    #[schema(value_type = lists::ChallengeStatus)]
    pub status: String,
    pub from: String,
    /// For a challenge to anyone it is null, until someone accepts.
    #[schema(required)]
    pub to: Option<String>,
    /// The challenger's, or `random`.
    pub side: String,
    #[serde(flatten)]
    pub terms: Terms,
    /// Null for the usual start.
    #[schema(required)]
    pub position: Option<String>,
    /// Why it was declined or cancelled, in that side's words. For a seek that ended because another game started, it says so.
    /// A player's words are left out of a listed challenge to anyone, and wherever messages are off.
    #[schema(required)]
    pub reason: Option<String>,
    #[schema(format = DateTime)]
    pub created_at: String,
    #[schema(format = DateTime)]
    pub expires_at: String,
}

impl From<&challenge::Challenge> for Challenge {
    fn from(challenge: &challenge::Challenge) -> Challenge {
        let terms = &challenge.terms;
        Challenge {
            id: challenge.id.to_string(),
            status: challenge.status.name().into(),
            from: challenge.from.to_string(),
            to: challenge.to.map(|to| to.to_string()),
            side: challenge
                .side
                .map_or("random", |side| terms.kind.side_name(side))
                .into(),
            terms: terms.into(),
            position: terms
                .position
                .as_ref()
                .and(terms.start(challenge.seed).ok())
                .map(|start| start.text()),
            reason: challenge.reason.clone(),
            created_at: challenge.created_at.to_string(),
            expires_at: challenge.expires_at.to_string(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ChallengeList {
    /// The oldest first.
    pub challenges: Vec<Challenge>,
    #[schema(required)]
    pub next_cursor: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct NewsPage {
    /// The oldest first.
    pub events: Vec<News>,
    /// To be sent as `cursor` with the next request. It is never null, since more can always come.
    pub next_cursor: String,
}

/// The `data` of an event in a stream across games. What it is not about is null.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct News {
    #[schema(value_type = lists::KnownNews)]
    #[serde(rename = "type")]
    pub kind: String,
    /// As of this event.
    #[schema(required)]
    pub game: Option<Game>,
    #[schema(required)]
    pub challenge: Option<Challenge>,
    /// As it stood when this was sent.
    #[schema(required)]
    pub tournament: Option<Tournament>,
    /// It was sent to you in `game`.
    #[schema(required)]
    pub message: Option<Message>,
}
