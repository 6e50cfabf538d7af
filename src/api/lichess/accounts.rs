use actix_web::web::{Data, Path};
use actix_web::{HttpResponse, get, post};
use serde_json::{Map, Value};

use super::done;
use super::fields::{Fields, items};
use crate::api::Result;
use crate::api::body::Text;
use crate::api::caller::Caller;
use crate::api::download::NDJSON;
use crate::api::format::{json_line, ok};
use crate::domain::account::AccountName;
use crate::domain::game::TokenHash;
use crate::service::{Accounts, Profiles, Sessions};
use crate::wire::lichess;

const MOST_ASKED_FOR: usize = 100;
const MOST_BOTS: i64 = 512;

#[post("/token/test")]
pub async fn lichess_token_test(sessions: Data<Sessions>, Text(tokens): Text) -> Result {
    let mut answer = Map::new();
    for token in items(&tokens, MOST_ASKED_FOR)? {
        let session = sessions.of(TokenHash::of(token)).await?;
        answer.insert(
            token.into(),
            session
                .map(|session| lichess::token(session.account))
                .into(),
        );
    }
    Ok(ok(&answer))
}

#[get("/account")]
pub async fn lichess_account(profiles: Data<Profiles>, caller: Caller) -> Result {
    let account = caller.signed_in().await?.account;
    Ok(ok(&lichess::user(&profiles.get(account.as_str()).await?)))
}

#[post("/bot/account/upgrade")]
pub async fn lichess_upgrade(accounts: Data<Accounts>, caller: Caller) -> Result {
    accounts.make_bot(caller.admit_account().await?).await?;
    done()
}

#[get("/user/{name}")]
pub async fn lichess_user(profiles: Data<Profiles>, name: Path<String>) -> Result {
    Ok(ok(&lichess::user(&profiles.get(&name).await?)))
}

#[get("/users/status")]
pub async fn lichess_status(profiles: Data<Profiles>, fields: Fields) -> Result {
    let names = items(fields.text("ids").unwrap_or_default(), MOST_ASKED_FOR)?;
    let found = profiles
        .all(&Vec::from_iter(
            names.into_iter().filter_map(AccountName::parse),
        ))
        .await?;
    Ok(ok(&Value::from_iter(found.iter().map(lichess::player))))
}

#[get("/bot/online")]
pub async fn lichess_online_bots(
    profiles: Data<Profiles>,
    caller: Caller,
    fields: Fields,
) -> Result {
    caller.admit().await?;
    let most = fields.number("nb")?.unwrap_or(MOST_BOTS).min(MOST_BOTS);
    let bots = profiles.online_bots(most as u32).await?;
    Ok(HttpResponse::Ok()
        .content_type(NDJSON)
        .body(String::from_iter(
            bots.iter().map(|bot| json_line(&lichess::user(bot))),
        )))
}
