use serde_json::{Value, json};

use super::players::{known, seated};
use super::terms::{initial_fen, terms, time_control};
use super::with;
use crate::domain::account::AccountName;
use crate::domain::challenge::{Challenge, ChallengeStatus};
use crate::domain::game::{Game, GameId, Header};
use crate::domain::profile::Profile;
use crate::domain::rules::{Kind, Side};

/// Lichess's keys, each with the sentence that is stored as the reason. The first is the default.
const DECLINE_REASONS: [(&str, &str); 11] = [
    ("generic", "No, thank you."),
    ("later", "Not now. Ask again later."),
    ("tooFast", "That clock is too fast."),
    ("tooSlow", "That clock is too slow."),
    ("timeControl", "Not with that clock."),
    ("rated", "Rated games only."),
    ("casual", "Casual games only."),
    ("standard", "Standard chess only."),
    ("variant", "Not that variant."),
    ("noBot", "Not against bots."),
    ("onlyBot", "Against bots only."),
];

pub fn decline_reason(key: Option<&str>) -> &'static str {
    let found = DECLINE_REASONS
        .iter()
        .find(|(known, _)| key.is_some_and(|key| key.eq_ignore_ascii_case(known)));
    found.unwrap_or(&DECLINE_REASONS[0]).1
}

pub fn challenge_status(status: ChallengeStatus) -> &'static str {
    match status {
        ChallengeStatus::Open => "created",
        ChallengeStatus::Cancelled | ChallengeStatus::Expired => "canceled",
        ChallengeStatus::Accepted | ChallengeStatus::Declined => status.name(),
    }
}

fn offer(id: GameId, header: &Header, challengers_side: Side) -> Value {
    let color = Kind::Chess.side_name(challengers_side);
    let fields = json!({
        "id": id.as_str(),
        "timeControl": time_control(header.time_control),
        "initialFen": initial_fen(&header.start),
        "color": color,
        "finalColor": color,
    });
    with(terms(header), fields)
}

/// As `reader` sees it. `origin` is this server's address.
pub fn challenge(
    challenge: &Challenge,
    reader: AccountName,
    profiles: &[Profile],
    origin: &str,
) -> Value {
    let Challenge {
        id, from, status, ..
    } = *challenge;
    let Ok(header) = challenge.terms.header(challenge.seed, challenge.created_at) else {
        return json!({"id": id.as_str()});
    };
    let reason = (status == ChallengeStatus::Declined)
        .then(|| challenge.reason.as_deref().unwrap_or(DECLINE_REASONS[0].1));
    let key = |reason| {
        DECLINE_REASONS
            .iter()
            .find(|(_, known)| *known == reason)
            .unwrap_or(&DECLINE_REASONS[0])
            .0
            .to_lowercase()
    };
    let fields = json!({
        "url": format!("{origin}/#/challenges/{id}"),
        "status": challenge_status(status),
        "challenger": known(from, profiles),
        "destUser": challenge.to.map(|to| known(to, profiles)),
        "color": challenge.side.is_none().then_some("random"),
        "direction": if from == reader { "out" } else { "in" },
        "declineReason": reason,
        "declineReasonKey": reason.map(key),
    });
    with(
        offer(id.game(), &header, challenge.challengers_side()),
        fields,
    )
}

/// A rematch that waits for `side`, or did.
pub fn rematch(id: GameId, game: &Game, side: Side, profiles: &[Profile], origin: &str) -> Value {
    let state = game.state();
    // Some clients need every challenger to have an id and a rating.
    let guest = json!({"id": "anonymous", "rating": 1500, "provisional": true});
    let fields = json!({
        "url": format!("{origin}/#/games/{id}"),
        "status": if state.outcome.is_some() { "canceled" } else { "created" },
        "challenger": with(guest, seated(&state.seats[side.opponent()], profiles)),
        "destUser": seated(&state.seats[side], profiles),
        "direction": "in",
        "rematchOf": game.header().rematch_of.as_ref().map(GameId::as_str),
    });
    with(offer(id, game.header(), side.opponent()), fields)
}
