//! Challenges, seeks and games against the built-in levels.

use std::time::Duration;

use actix_web::web::{Bytes, Data, Path};
use actix_web::{HttpRequest, HttpResponse, get, post};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use super::fields::{Fields, items};
use super::games::act;
use super::{
    KEEP_ALIVE, Piece, QUIET_FOR, break_off, chess_game, done, line, origin, players, profiles_of,
    token_end,
};
use crate::api::caller::Caller;
use crate::api::download::NDJSON;
use crate::api::error::ApiError;
use crate::api::json::{json, ok};
use crate::api::{Result, sse};
use crate::domain::account::AccountName;
use crate::domain::challenge::{Challenge, ChallengeRequest, ChallengeStatus};
use crate::domain::game::{
    Action, ChallengeId, GameRequest, GameStatus, Level, Moment, SeatRequest, Tags,
};
use crate::domain::rules::{Kind, PerSide, Side};
use crate::service::games::create;
use crate::service::{Games, Lobby, Profiles, Right, ServiceError, Services, Session};
use crate::wire::lichess;

const LONGEST_LASTS_MS: i64 = 14 * lichess::DAY_MS;

/// `to` is none for a seek or an open challenge.
fn request_in(
    fields: &Fields,
    from: AccountName,
    to: Option<String>,
    now: Moment,
) -> Result<ChallengeRequest> {
    fields.refuse(
        "acceptByToken",
        "the other account accepts with a call of its own",
    )?;
    fields.refuse("message", "messages are sent in a game, once it has begun")?;
    fields.refuse("name", "a challenge has no name")?;
    let (to, side) = match (to, fields.color()?, users_in(fields, from)?) {
        (None, None, Some((rival, side))) => (Some(rival), Some(side)),
        (to, side, None) => (to, side),
        _ => {
            return Err(ApiError::invalid(
                "The field users is for an open challenge with no color.",
            ));
        }
    };
    if to.is_some() {
        fields.refuse("ratingRange", "this challenge is to one account")?;
    }
    let rating_range = fields.read("ratingRange", "two ratings, as in 1500-1800", |text| {
        let (low, high) = text.split_once('-')?;
        let (low, high): (u16, u16) = (low.trim().parse().ok()?, high.trim().parse().ok()?);
        (low <= high).then_some(low..=high)
    })?;
    let terms = fields.terms()?;
    let lasts_ms = match fields
        .number("expiresAt")?
        .map(|at| Moment(at).ms_since(now))
    {
        Some(ms @ 1..=LONGEST_LASTS_MS) => ms,
        Some(_) => {
            return Err(ApiError::invalid(
                "The field expiresAt must be a time within the next two weeks, in milliseconds.",
            ));
        }
        None if lichess::is_live(terms.time_control) => Challenge::SEEK_LASTS_MS,
        None => Challenge::LASTS_MS,
    };
    Ok(ChallengeRequest {
        to,
        side,
        terms,
        rating_range,
        bars_giving_time: fields.bars_giving_time()?,
        lasts_ms,
    })
}

/// The caller's opponent and the caller's side. The first of the two users has white.
fn users_in(fields: &Fields, caller: AccountName) -> Result<Option<(String, Side)>> {
    let expected = "two names, one of them the caller's, since the caller plays in this game";
    fields.read("users", expected, |users| {
        let is_caller = |name| AccountName::parse(name) == Some(caller);
        match items(users, 2).ok()?[..] {
            [white, black] if is_caller(white) => Some((black.into(), Side::One)),
            [white, black] if is_caller(black) => Some((white.into(), Side::Two)),
            _ => None,
        }
    })
}

#[get("/challenge")]
pub async fn lichess_challenges(
    lobby: Data<Lobby>,
    profiles: Data<Profiles>,
    caller: Caller,
    request: HttpRequest,
) -> Result {
    let account = caller.require_account(Right::ListOwnChallenges).await?;
    let mut open = lobby.of_account(account).await?;
    open.retain(|challenge| challenge.terms.kind == Kind::Chess);
    let accounts = open
        .iter()
        .flat_map(|challenge| challenge.to.into_iter().chain([challenge.from]));
    let (players, origin) = (profiles_of(&profiles, accounts).await?, origin(&request));
    let shown = |is_own: bool| {
        let some = open
            .iter()
            .filter(|challenge| (challenge.from == account) == is_own);
        Value::from_iter(
            some.map(|challenge| lichess::challenge(challenge, account, &players, &origin)),
        )
    };
    Ok(ok(&json!({"in": shown(false), "out": shown(true)})))
}

#[post("/challenge/{name}")]
pub async fn lichess_challenge(
    services: Data<Services>,
    caller: Caller,
    name: Path<String>,
    request: HttpRequest,
    fields: Fields,
) -> Result {
    let account = caller.require_account(Right::Challenge).await?;
    let to = Some(name.into_inner()).filter(|name| name != "open");
    let (asked, is_held) = (
        request_in(&fields, account, to, services.games.clock.now())?,
        fields.flag("keepAliveStream")? == Some(true),
    );
    if is_held {
        services.check_not_stopping()?;
    }
    let challenge = services.lobby.challenge(account, asked, None).await?;
    let players = profiles_of(
        &services.profiles,
        challenge.to.into_iter().chain([challenge.from]),
    )
    .await?;
    let shown = lichess::challenge(&challenge, account, &players, &origin(&request));
    if !is_held {
        return Ok(ok(&shown));
    }
    let held = HeldChallenge {
        services,
        challenge,
        renewal: None,
    };
    Ok(held.respond(line(&shown), caller.session().await?))
}

#[post("/board/seek")]
pub async fn lichess_seek(services: Data<Services>, caller: Caller, fields: Fields) -> Result {
    services.check_not_stopping()?;
    let account = caller.require_account(Right::Challenge).await?;
    let asked = request_in(&fields, account, None, services.games.clock.now())?;
    let challenge = services
        .lobby
        .challenge(account, asked.clone(), None)
        .await?;
    if !lichess::is_live(asked.terms.time_control) {
        return Ok(ok(&json!({"id": challenge.id.as_str()})));
    }
    let held = HeldChallenge {
        services,
        challenge,
        renewal: fields.text("expiresAt").is_none().then_some(asked),
    };
    Ok(held.respond(KEEP_ALIVE, caller.session().await?))
}

/// A challenge that is cancelled when its caller hangs up, or its caller's token ends.
struct HeldChallenge {
    services: Data<Services>,
    challenge: Challenge,
    /// A seek is made again whenever it expires, and ends without a word.
    renewal: Option<ChallengeRequest>,
}

impl HeldChallenge {
    fn respond(self, first: Bytes, session: Option<Session>) -> HttpResponse {
        let token_ended = token_end(self.services.clone(), session);
        let rest =
            stream::unfold(Some(self), async |held| held?.next().await).take_until(token_ended);
        sse::breakable(NDJSON, stream::iter([Ok(first)]).chain(rest))
    }

    async fn next(mut self) -> Option<(Piece, Option<HeldChallenge>)> {
        match self.refresh().await {
            Ok(ChallengeStatus::Open) if self.services.check_not_stopping().is_ok() => {
                Some((Ok(KEEP_ALIVE), Some(self)))
            }
            Ok(ChallengeStatus::Open) => {
                // The task that a drop starts may not get to run before the server stops.
                self.cancel().await;
                break_off()
            }
            Err(_) => break_off(),
            Ok(_) if self.renewal.is_some() => None,
            Ok(status) => {
                let done = json!({"done": lichess::challenge_status(status)});
                Some((Ok(line(&done)), None))
            }
        }
    }

    /// Waits a while for the challenge to be settled.
    async fn refresh(&mut self) -> Result<ChallengeStatus> {
        let lobby = &self.services.lobby;
        self.challenge = lobby.get(self.challenge.id, None, QUIET_FOR).await?;
        if self.challenge.status == ChallengeStatus::Expired
            && let Some(again) = self.renewal.clone()
        {
            self.challenge = lobby.challenge(self.challenge.from, again, None).await?;
        }
        Ok(self.challenge.status)
    }

    /// If this fails, the challenge expires.
    fn cancel(&self) -> impl Future<Output = ()> + use<> {
        let (lobby, Challenge { id, from, .. }) =
            (self.services.lobby.clone(), self.challenge.clone());
        async move {
            let cancelled = lobby.call_off(id, from, ChallengeStatus::Cancelled, None);
            let _ = cancelled.await;
        }
    }
}

impl Drop for HeldChallenge {
    fn drop(&mut self) {
        if self.challenge.is_open() {
            tokio::spawn(self.cancel());
        }
    }
}

#[post("/challenge/{id}/{answer:accept|decline|cancel}")]
pub async fn lichess_answer(
    (lobby, games): (Data<Lobby>, Data<Games>),
    caller: Caller,
    path: Path<(String, String)>,
    fields: Fields,
) -> Result {
    let account = caller.require_account(Right::AnswerChallenge).await?;
    let id = ChallengeId::parse(&path.0).ok_or_else(ServiceError::no_such_challenge)?;
    let challenge = match lobby.get(id, None, Duration::ZERO).await {
        Ok(challenge) if challenge.terms.kind == Kind::Chess => challenge,
        Ok(_) | Err(ServiceError::NotFound(_)) => {
            return answer_rematch(&lobby, &games, &caller, account, &path).await;
        }
        Err(error) => return Err(error.into()),
    };
    match path.1.as_str() {
        "accept" => {
            check_color(&fields, challenge.challengers_side().opponent())?;
            lobby.accept(id, account).await?;
        }
        "decline" => drop(
            lobby
                .call_off(
                    id,
                    account,
                    ChallengeStatus::Declined,
                    // A bot does not try again, so with messages off it declines with no reason.
                    (lobby.has_messages)
                        .then(|| lichess::decline_reason(fields.text("reason")).into()),
                )
                .await?,
        ),
        _ if challenge.status == ChallengeStatus::Accepted => {
            if games.get(id.game()).await?.game.both_have_moved() {
                fields.refuse(
                    "opponentToken",
                    "a game cannot be aborted once both sides have moved",
                )?;
            }
            return act(&games, &caller, &path.0, Action::Abort).await;
        }
        _ => drop(
            lobby
                .call_off(id, account, ChallengeStatus::Cancelled, None)
                .await?,
        ),
    }
    done()
}

fn check_color(fields: &Fields, left: Side) -> Result<()> {
    match fields.color()? {
        Some(wanted) if wanted != left => Err(ApiError::invalid(format_args!(
            "The color must be {}, because the challenger has the other.",
            Kind::Chess.side_name(left)
        ))),
        _ => Ok(()),
    }
}

async fn answer_rematch(
    lobby: &Lobby,
    games: &Games,
    caller: &Caller,
    account: AccountName,
    (id, answer): &(String, String),
) -> Result {
    let last = match chess_game(games, id).await {
        Ok(next) => next.game.header().rematch_of.filter(|_| {
            next.game.state().status() == GameStatus::Waiting
                && next.game.state().seat_of(account.into()).is_some()
        }),
        Err(ServiceError::NoSuchGame) => None,
        Err(error) => return Err(error.into()),
    };
    let last = last.ok_or_else(ServiceError::no_such_challenge)?;
    if answer != "accept" {
        return act(games, caller, id, Action::Abort).await;
    }
    lobby.rematch(last, account.into(), None).await?;
    done()
}

#[post("/challenge/ai")]
pub async fn lichess_challenge_ai(
    games: Data<Games>,
    profiles: Data<Profiles>,
    caller: Caller,
    fields: Fields,
) -> Result {
    let account = caller.require_account(Right::Challenge).await?;
    fields.refuse_flag("rated", "a game against a built-in level is never rated")?;
    let level = Level::new(
        fields
            .number("level")?
            .ok_or_else(|| ApiError::invalid("The field level is missing."))?,
    )?;
    let own = fields
        .color()?
        .unwrap_or(Side::BOTH[rand::random_range(0..2)]);
    // A level never gives time, so only the other rules matter.
    fields.bars_giving_time()?;
    let terms = fields.terms()?;
    let request = GameRequest {
        start: terms.as_request(),
        seats: PerSide::from_fn(|side| {
            if side == own {
                SeatRequest::Account(account)
            } else {
                SeatRequest::Bot(level, None)
            }
        }),
        time_control: terms.time_control,
        unlisted: false,
        tags: Tags::default(),
    };
    let stored = create::create(&games, request, Some(account), None, None)
        .await?
        .stored;
    let players = players(&profiles, [&stored.game]).await?;
    let shown = lichess::own_game(
        stored.id,
        &stored.game,
        account,
        &players,
        games.clock.now(),
    );
    Ok(json(&mut HttpResponse::Created(), &shown))
}
