use actix_web::web::{Data, Path};
use actix_web::{HttpRequest, HttpResponse, get, post};
use serde_json::Map;

use super::fields::{Fields, items};
use super::{chess_in_play, done, origin};
use crate::api::Result;
use crate::api::body::Text;
use crate::api::caller::Caller;
use crate::api::download::NDJSON;
use crate::api::error::ApiError;
use crate::api::json::{json_line, ok};
use crate::domain::account::AccountName;
use crate::domain::game::{GameId, Header, TokenHash};
use crate::domain::profile::Profile;
use crate::service::{Accounts, Games, Profiles, Right, Sessions, StoredGame};
use crate::wire::lichess;

const MOST_ASKED_FOR: usize = 100;
const USUAL_BOTS: i64 = 100;
const MOST_BOTS: i64 = 512;

#[post("/token/test")]
pub async fn lichess_token_test(sessions: Data<Sessions>, Text(tokens): Text) -> Result {
    let mut answer = Map::new();
    for token in items(&tokens, MOST_ASKED_FOR)? {
        let session = sessions.of(TokenHash::of(token)).await?;
        answer.insert(
            token.into(),
            session
                .map(|session| lichess::token(session.account, session.scopes, session.expires_at))
                .into(),
        );
    }
    Ok(ok(&answer))
}

#[get("/account")]
pub async fn lichess_account(profiles: Data<Profiles>, caller: Caller) -> Result {
    let account = caller.require_account(Right::ReadOwnAccount).await?;
    Ok(ok(&lichess::user(
        &profiles.get(account.as_str()).await?,
        None,
    )))
}

#[post("/bot/account/upgrade")]
pub async fn lichess_upgrade(
    (accounts, profiles): (Data<Accounts>, Data<Profiles>),
    caller: Caller,
) -> Result {
    let account = caller.require_account(Right::BecomeBot).await?;
    let profile = profiles.get(account.as_str()).await?;
    if !profile.account.is_bot && profiles.has_played(&profile).await? {
        return Err(ApiError::invalid(
            "This account has played games, so it cannot become a bot. Make a new account for the bot.",
        ));
    }
    accounts.make_bot(profile.account.name).await?;
    done()
}

#[get("/user/{name}")]
pub async fn lichess_user(
    (games, profiles): (Data<Games>, Data<Profiles>),
    caller: Caller,
    name: Path<String>,
    request: HttpRequest,
    fields: Fields,
) -> Result {
    fields.refuse_flag("rank", "the leaderboard is at /v1/ratings/chess")?;
    let profile = profiles.get(&name).await?;
    let url = match newest_listed(&live_games(&games, &profile).await?) {
        // Only for a caller who could list the game.
        Some((id, _)) if caller.require(Right::Browse).await.is_ok() => {
            Some(format!("{}/#/games/{id}", origin(&request)))
        }
        _ => None,
    };
    Ok(ok(&lichess::user(&profile, url)))
}

#[get("/users/status")]
pub async fn lichess_status(
    (games, profiles): (Data<Games>, Data<Profiles>),
    caller: Caller,
    fields: Fields,
) -> Result {
    let names = items(fields.text("ids").unwrap_or_default(), MOST_ASKED_FOR)?;
    let with_terms = fields.flag("withGameMetas")? == Some(true);
    let with_games = fields.flag("withGameIds")? == Some(true) || with_terms;
    if with_games {
        caller.require(Right::Browse).await?;
    } else if names.len() > 1 {
        // Bots ask for one account at a time, and do not survive a 429 here.
        caller.require(Right::AskWhoIsOnline).await?;
    }
    let names = Vec::from_iter(names.into_iter().filter_map(AccountName::parse));
    let mut statuses = Vec::new();
    let may_see = caller.identity().await?.has(Right::SeeWhoIsOnline);
    for mut profile in profiles.all(&names).await? {
        profile.is_online &= may_see;
        let live = if may_see {
            live_games(&games, &profile).await?
        } else {
            Vec::new()
        };
        let shown = newest_listed(&live).filter(|_| with_games);
        statuses.push(lichess::user_status(
            &profile,
            !live.is_empty(),
            shown,
            with_terms,
        ));
    }
    Ok(ok(&statuses))
}

/// As on Lichess, an account with only correspondence games is not playing.
async fn live_games(games: &Games, profile: &Profile) -> Result<Vec<StoredGame>> {
    let mut all = chess_in_play(games, profile.account.name).await?;
    all.retain(|stored| lichess::is_live(stored.game.header().time_control));
    Ok(all)
}

fn newest_listed(games: &[StoredGame]) -> Option<(GameId, &Header)> {
    let mut games = games.iter().map(|stored| (stored.id, stored.game.header()));
    games.rfind(|(_, header)| !header.unlisted)
}

#[get("/bot/online")]
pub async fn lichess_online_bots(
    profiles: Data<Profiles>,
    caller: Caller,
    fields: Fields,
) -> Result {
    caller.require(Right::Browse).await?;
    let most = fields.number("nb")?.unwrap_or(USUAL_BOTS).min(MOST_BOTS);
    let bots = profiles.online_bots(most as u32).await?;
    Ok(HttpResponse::Ok()
        .content_type(NDJSON)
        .body(String::from_iter(
            bots.iter().map(|bot| json_line(&lichess::user(bot, None))),
        )))
}
