//! Checks a new tournament's starting positions.

use crate::domain::game::{Invalid, Start};
use crate::domain::rules::{PositionError, StartError};
use crate::domain::tournament::Plan;
use crate::formats::book;
use crate::service::games::create::PlayedStart;
use crate::service::{Result, ServiceError, spawn_blocking};

const MOST_POSITIONS: usize = 10_000;

/// The `plan` has its positions as the lines that were sent. This gives it with only the positions, each of them playable.
pub(super) async fn checked(plan: Plan) -> Result<Plan> {
    let (kind, lines) = (plan.terms.kind, plan.positions.clone());
    if lines.is_empty() {
        PlayedStart::playable(plan.terms.as_request()).await?;
        plan.terms.check_start_if_rated()?;
        return Ok(plan);
    }
    let read = move || Vec::from_iter(book::positions(kind, &lines).take(MOST_POSITIONS + 1));
    let found = spawn_blocking(read).await?;
    if found.is_empty() {
        let why = "The list of positions has only blank lines and comments.";
        return Err(StartError::from(PositionError(why.into())).into());
    }
    if let Some((line, _)) = found.get(MOST_POSITIONS) {
        return Err(Invalid::TooLarge(format!(
            "A tournament may have {MOST_POSITIONS} positions, and line {line} of the list has one more."
        ))
        .into());
    }
    for (number, (line, position)) in (1..).zip(&found) {
        let start = Start {
            position: Some(position.clone()),
            ..plan.terms.as_request()
        };
        match PlayedStart::playable(start).await {
            Err(ServiceError::Start(StartError::Position(PositionError(why)))) => {
                let why = format!("Position {number}, on line {line} of the list: {why}");
                return Err(StartError::from(PositionError(why)).into());
            }
            checked => checked?,
        };
        tokio::task::coop::consume_budget().await;
    }
    Ok(Plan {
        positions: found.into_iter().map(|(_, position)| position).collect(),
        ..plan
    })
}
