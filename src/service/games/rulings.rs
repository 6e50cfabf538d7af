//! Runs the search for a ruling where it holds nobody up.

use tokio::sync::Semaphore;

use crate::domain::game::Ruling;
use crate::domain::rules::Outcome;
use crate::service::Result;

/// Not the threads for long games, since a flag must not wait behind one of those.
static SEARCHES: Semaphore = Semaphore::const_new(2);

/// The ruling's draw, if it is proved.
pub async fn proved(ruling: Ruling) -> Result<Option<Outcome>> {
    match ruling.at_a_glance() {
        Ok(plain) => Ok(plain),
        Err(doubtful) => {
            let _turn = SEARCHES.acquire().await;
            Ok(tokio::task::spawn_blocking(move || doubtful.by_search()).await?)
        }
    }
}
