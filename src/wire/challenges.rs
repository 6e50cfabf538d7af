//! Challenges, and the events of the streams across games.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::requests::{read_start, short_text};
use super::{ClockRequest, Game, Message, Options, TimeControl, Tournament, lists};
use crate::domain::challenge;
use crate::domain::game::{self, Invalid, THIRTY_DAYS_MS, read_side, within};
use crate::domain::rules::Choices;
use crate::formats::json::strict;

/// The game that you offer to another account, or to anyone.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"kind": "chess", "rated": true, "clock": {"initial_ms": 300000, "increment_ms": 3000}})))]
pub struct ChallengeRequest {
    /// The kind of game.
    #[schema(value_type = lists::KindName)]
    pub kind: String,
    /// The name of the account to challenge. Without it, the challenge is a seek, which anyone can accept.
    pub to: Option<String>,
    /// The side that you want to play. The default is `random`.
    #[schema(value_type = Option<lists::SideChoice>)]
    pub side: Option<String>,
    /// If true, the game changes both players' ratings. A rated game needs a clock and the usual starting
    /// position.
    pub rated: Option<bool>,
    /// The options for that kind of game, such as the size of the board.
    pub options: Option<Options>,
    /// The position to start from, written as in a game's `position`. The default is the usual start.
    pub position: Option<String>,
    /// The time control. Without it, the game has no clock.
    #[serde(default, deserialize_with = "strict::object")]
    pub clock: Option<ClockRequest>,
    /// If true, the game is left out of lists. An unlisted seek is left out too: others can accept it by
    /// its id, or by seeking a game on the same terms.
    pub unlisted: Option<bool>,
    /// How long the challenge stays open. The default is 7 days, or 10 minutes for a seek.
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

/// Why you decline or cancel a challenge.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"reason": "Perhaps later."})))]
pub struct CallOffRequest {
    /// A line for the other player to read. If the server has turned messages off, a request with a reason
    /// gets 403.
    #[schema(max_length = 200)]
    pub reason: Option<String>,
}

impl CallOffRequest {
    pub fn read(&self) -> Result<Option<String>, Invalid> {
        short_text("reason", self.reason.as_deref(), 200)
    }
}

/// The terms on which a game is played.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Terms {
    /// The kind of game.
    #[schema(value_type = lists::KnownKind)]
    pub kind: String,
    /// The options for that kind of game, such as the size of the board.
    pub options: Options,
    /// The time control, or null for play without a clock.
    #[schema(required)]
    pub clock: Option<TimeControl>,
    /// Whether results change the players' ratings.
    pub rated: bool,
    /// Whether it is left out of public lists.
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

/// An offer of a game, from one account to another or to anyone. A challenge to anyone is called a seek.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Challenge {
    /// The challenge's id. Once it is accepted, the game has the same id.
    pub id: String,
    /// Whether the challenge is still open, and if not, how it ended.
    #[schema(value_type = lists::ChallengeStatus)]
    pub status: String,
    /// The name of the account that made the challenge.
    pub from: String,
    /// The name of the account that is challenged. For a seek, it is null until someone accepts.
    #[schema(required)]
    pub to: Option<String>,
    /// The side that the challenger plays, or `random`.
    pub side: String,
    #[serde(flatten)]
    pub terms: Terms,
    /// The position that the game starts from. It is null for the usual start.
    #[schema(required)]
    pub position: Option<String>,
    /// The reason that a player gave for declining or cancelling, or null. Only the challenge's two accounts
    /// and admins see it. It is never shown for a listed seek, or while the server has turned messages off. If
    /// the server cancels a seek because another game has started, it says so here, and anyone sees that.
    #[schema(required)]
    pub reason: Option<String>,
    /// When the challenge was made.
    #[schema(format = DateTime)]
    pub created_at: String,
    /// When the challenge expires if nobody answers it.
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

/// A page of open challenges.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ChallengeList {
    /// The challenges, the oldest first.
    pub challenges: Vec<Challenge>,
    /// Pass this as `cursor` to get the next page. It is null on the last page.
    #[schema(required)]
    pub next_cursor: Option<String>,
}

/// The answer to a poll for an account's events.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct NewsPage {
    /// The events since your cursor, the oldest first.
    pub events: Vec<News>,
    /// Pass this as `cursor` in your next poll. It is never null, because more events can always come.
    pub next_cursor: String,
}

/// An event of an account, a tournament or the server. Streams, polls and webhooks all send this object.
/// The fields that do not apply to its `type` are null.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct News {
    /// What happened.
    #[schema(value_type = lists::KnownNews)]
    #[serde(rename = "type")]
    pub kind: String,
    /// The game that the event is about, as it was at that moment.
    #[schema(required)]
    pub game: Option<Game>,
    /// The challenge, in a `challenge` event.
    #[schema(required)]
    pub challenge: Option<Challenge>,
    /// The tournament, in a `tournament` event. It is shown as it stood when the event was sent.
    #[schema(required)]
    pub tournament: Option<Tournament>,
    /// What your opponent wrote, in a `message` event. `game` is then the game that they wrote in.
    #[schema(required)]
    pub message: Option<Message>,
}
