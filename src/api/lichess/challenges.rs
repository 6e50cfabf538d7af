//! Challenges, seeks and games against the built-in levels.

use std::time::Duration;

use actix_web::web::{Bytes, Data, Path};
use actix_web::{HttpRequest, HttpResponse, get, post};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use super::fields::Fields;
use super::games::act;
use super::{KEEP_ALIVE, QUIET_FOR, chess_game, done, line, origin, players, profiles_of};
use crate::api::caller::Caller;
use crate::api::download::NDJSON;
use crate::api::error::ApiError;
use crate::api::format::{json, ok};
use crate::api::{Result, sse};
use crate::domain::account::AccountName;
use crate::domain::challenge::{Challenge, ChallengeRequest, ChallengeStatus};
use crate::domain::game::{Action, GameId, GameRequest, GameStatus, Level, SeatRequest, Tags};
use crate::domain::rules::{Kind, PerSide, Side};
use crate::service::games::create;
use crate::service::{Games, Lobby, Profiles, ServiceError};
use crate::wire::lichess;

fn request_in(fields: &Fields, to: Option<String>) -> Result<ChallengeRequest> {
    let terms = fields.terms()?;
    let lasts_ms = match lichess::is_live(terms.time_control) {
        true => Challenge::SEEK_LASTS_MS,
        false => Challenge::LASTS_MS,
    };
    Ok(ChallengeRequest {
        to,
        side: fields.color()?,
        terms,
        lasts_ms,
    })
}

#[get("/challenge")]
pub async fn lichess_challenges(
    lobby: Data<Lobby>,
    profiles: Data<Profiles>,
    caller: Caller,
    request: HttpRequest,
) -> Result {
    let account = caller.admit_account().await?;
    let mut open = lobby.list(Some(account), false).await?;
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
    (lobby, profiles): (Data<Lobby>, Data<Profiles>),
    caller: Caller,
    name: Path<String>,
    request: HttpRequest,
    fields: Fields,
) -> Result {
    let account = caller.admit_account().await?;
    let to = Some(name.into_inner()).filter(|name| name != "open");
    let (asked, is_held) = (
        request_in(&fields, to)?,
        fields.flag("keepAliveStream")? == Some(true),
    );
    let challenge = lobby.challenge(account, asked, None).await?;
    let players = profiles_of(&profiles, challenge.to.into_iter().chain([challenge.from])).await?;
    let shown = lichess::challenge(&challenge, account, &players, &origin(&request));
    Ok(match is_held {
        true => Held {
            lobby,
            challenge,
            renewal: None,
        }
        .respond(line(&shown)),
        false => ok(&shown),
    })
}

#[post("/board/seek")]
pub async fn lichess_seek(lobby: Data<Lobby>, caller: Caller, fields: Fields) -> Result {
    let (account, asked) = (caller.admit_account().await?, request_in(&fields, None)?);
    let challenge = lobby.challenge(account, asked.clone(), None).await?;
    Ok(match lichess::is_live(asked.terms.time_control) {
        true => Held {
            lobby,
            challenge,
            renewal: Some(asked),
        }
        .respond(KEEP_ALIVE),
        false => ok(&json!({"id": challenge.id.as_str()})),
    })
}

/// A challenge that is cancelled when its caller hangs up.
struct Held {
    lobby: Data<Lobby>,
    challenge: Challenge,
    /// A seek is made again whenever it expires, and ends without a word.
    renewal: Option<ChallengeRequest>,
}

impl Held {
    fn respond(self, first: Bytes) -> HttpResponse {
        let rest = stream::unfold(Some(self), async |held| held?.next().await);
        sse::streamed(NDJSON, stream::iter([first]).chain(rest))
    }

    async fn next(mut self) -> Option<(Bytes, Option<Held>)> {
        self.challenge = self.lobby.get(self.challenge.id, QUIET_FOR).await.ok()?;
        match (self.challenge.status, self.renewal.clone()) {
            (ChallengeStatus::Open, _) => {}
            (ChallengeStatus::Expired, Some(again)) => {
                self.challenge = self
                    .lobby
                    .challenge(self.challenge.from, again, None)
                    .await
                    .ok()?
            }
            (_, Some(_)) => return None,
            (status, None) => {
                return Some((
                    line(&json!({"done": lichess::challenge_status(status)})),
                    None,
                ));
            }
        }
        Some((KEEP_ALIVE, Some(self)))
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        let (lobby, Challenge { id, from, .. }) = (self.lobby.clone(), self.challenge.clone());
        if self.challenge.is_open() {
            // If this fails, it expires.
            tokio::spawn(async move {
                lobby
                    .call_off(id, from, ChallengeStatus::Cancelled, None)
                    .await
            });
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
    let (account, answer) = (caller.signed_in().await?.account, path.1.as_str());
    let id = GameId::parse(&path.0).ok_or_else(ServiceError::no_such_challenge)?;
    let challenge = match lobby.get(id, Duration::ZERO).await {
        Ok(challenge) if challenge.terms.kind == Kind::Chess => challenge,
        Ok(_) | Err(ServiceError::NotFound(_)) => {
            return answer_rematch(&lobby, &games, &caller, account, &path).await;
        }
        Err(error) => return Err(error.into()),
    };
    match answer {
        "accept" => drop(lobby.accept(id, account).await?),
        "decline" => drop(
            lobby
                .call_off(
                    id,
                    account,
                    ChallengeStatus::Declined,
                    Some(lichess::decline_reason(fields.text("reason")).into()),
                )
                .await?,
        ),
        _ if challenge.status == ChallengeStatus::Accepted => {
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
    lobby.rematch(last, account.into()).await?;
    done()
}

#[post("/challenge/ai")]
pub async fn lichess_challenge_ai(
    games: Data<Games>,
    profiles: Data<Profiles>,
    caller: Caller,
    fields: Fields,
) -> Result {
    let account = caller.admit_account().await?;
    let level = Level::new(
        fields
            .number("level")?
            .ok_or_else(|| ApiError::invalid("The field level is missing."))?,
    )?;
    let own = fields
        .color()?
        .unwrap_or(Side::BOTH[rand::random_range(0..2)]);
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
    let stored = create::create(&games, request, None).await?.stored;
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
