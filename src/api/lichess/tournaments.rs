use actix_web::get;
use actix_web::web::{Data, Path};

use super::fields::Fields;
use crate::api::Result;
use crate::api::json::ok;
use crate::domain::game::TournamentId;
use crate::domain::rules::Kind;
use crate::runtime::Clock;
use crate::service::{ServiceError, Tournaments};
use crate::wire::lichess;

/// BotLi reads this before it plays a game that has a `tournamentId`, and stops if there is none.
#[get("/tournament/{id}")]
pub async fn lichess_tournament(
    (tournaments, clock): (Data<Tournaments>, Data<Clock>),
    id: Path<String>,
    fields: Fields,
) -> Result {
    fields.refuse("page", "the standings are at /v1/tournaments/{id}")?;
    let id = TournamentId::parse(&id).ok_or_else(ServiceError::no_such_tournament)?;
    let report = tournaments.get(id).await?;
    if report.tournament.plan.terms.kind != Kind::Chess {
        return Err(ServiceError::no_such_tournament().into());
    }
    Ok(ok(&lichess::tournament(&report.tournament, clock.now())))
}
