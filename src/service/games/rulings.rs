//! Runs the search for a ruling where it holds nobody up.

use crate::domain::game::Ruling;
use crate::domain::rules::Outcome;
use crate::service::Result;
use crate::service::threads::RULINGS;

/// The ruling's draw, if it is proved.
pub async fn proved(ruling: Ruling) -> Result<Option<Outcome>> {
    match ruling.at_a_glance() {
        Ok(plain) => Ok(plain),
        Err(doubtful) => RULINGS.run(move || doubtful.by_search()).await,
    }
}
