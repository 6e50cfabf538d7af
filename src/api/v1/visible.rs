//! Narrows the games that a caller asks for to those that it may see.

use super::filter::FilterParams;
use crate::api::Result;
use crate::api::caller::Caller;
use crate::service::{Right, Services};
use crate::store::games::Filter;

#[derive(PartialEq)]
pub enum Purpose {
    List,
    Count,
}

pub async fn visible_games(
    services: &Services,
    caller: &Caller,
    params: FilterParams,
    purpose: Purpose,
) -> Result<Filter> {
    let position = params.typed_position()?;
    let (to_move, mut filter) = (params.to_move(), params.into_filter()?);
    let right = filter.import.map_or(Right::List, Right::ListImport);
    let by = caller.require(right).await?;
    let import = match filter.import {
        Some(id) => services.imports.find(id).await?,
        None => None,
    };
    filter.with_unlisted = by.has(Right::ListUnlisted(&filter, import.as_ref()));
    if let Some(typed) = position {
        let position = typed.among(&services.search, &filter).await?;
        let fair_play = caller.fair_play(&services.games).await?;
        fair_play.check_line(&position, &[]).await?;
        filter.refinement.position = Some(position);
    }
    // This sets `ids`, so it comes after the check: the caller did not know them.
    if let Some((account, is_to_move)) = to_move {
        services
            .archive
            .narrow_by_turn(account, is_to_move, &mut filter)
            .await?;
    }
    if purpose == Purpose::Count {
        filter.with_unlisted &= by.has(Right::CountUnlisted(&filter, import.as_ref()));
    }
    Ok(filter)
}
