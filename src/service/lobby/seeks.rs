//! Pairs a seek, which is a challenge to anyone.

use crate::domain::challenge::Challenge;
use crate::domain::game::Moment;
use crate::service::{Result, ServiceError, Transaction};
use crate::store;
use crate::store::challenges::{self, ChallengeFilter};

/// Of those equally near in rating, the one that has waited longest.
pub(super) async fn nearest_seek(
    tx: &mut Transaction<'_>,
    seek: &Challenge,
    now: Moment,
) -> Result<Option<Challenge>> {
    if !seek.is_seek {
        return Ok(None);
    }
    let mut waiting =
        challenges::open(&mut *tx, ChallengeFilter::SeeksOn(&seek.terms), now).await?;
    waiting.retain(|other| {
        other.from != seek.from && (other.side.is_none() || other.side != seek.side)
    });
    let accounts = Vec::from_iter(waiting.iter().chain([seek]).map(|challenge| challenge.from));
    let known = store::ratings::of(&mut *tx, &accounts).await?;
    let rating = |of: &Challenge| known.value(of.from, seek.terms.kind);
    waiting.retain(|other| other.admits(rating(seek)) && seek.admits(rating(other)));
    let gap = |other: &Challenge| (rating(other) - rating(seek)).abs();
    waiting.sort_by(|one, other| gap(one).total_cmp(&gap(other)));
    for other in waiting {
        // A game of its owner's may be starting on another server.
        if challenges::lock_if_open(tx, other.id).await? {
            return Ok(Some(other));
        }
    }
    Ok(None)
}

/// A person gets one live game from seeks at a time. A seek on that game's terms is taken for a repeat, and gives its challenge.
pub(super) async fn already_paired(
    tx: &mut Transaction<'_>,
    seek: &Challenge,
) -> Result<Option<Challenge>> {
    if !seek.is_live_seek() {
        return Ok(None);
    }
    let mut paired = challenges::seeks_played_by_person(tx, seek.from).await?;
    paired.retain(Challenge::is_live_seek);
    if let Some(same) = paired
        .iter()
        .find(|old| challenges::have_same_terms(old, seek))
    {
        return Ok(Some(same.clone()));
    }
    match paired.first() {
        Some(other) => Err(ServiceError::LimitReached(format!(
            "You have already been paired, in the game {}. Finish it before you look for another live game.",
            other.id
        ))),
        None => Ok(None),
    }
}
