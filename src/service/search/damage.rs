//! The stored blocks that a search found damaged, until the indexer has built them again.

use parking_lot::Mutex;

use crate::store::index::{Edition, Standing};

/// It also gets an edition that was only replaced while a search read it. That does no harm,
/// because the block then has a newer one.
#[derive(Default)]
pub struct DamagedBlocks(Mutex<Vec<Edition>>);

impl DamagedBlocks {
    pub fn report(&self, edition: Edition) {
        let mut editions = self.0.lock();
        if !editions.contains(&edition) {
            editions.push(edition);
        }
    }

    pub fn reported(&self) -> Vec<Edition> {
        self.0.lock().clone()
    }

    pub fn forget(&self, replaced: &[Edition]) {
        self.0.lock().retain(|edition| !replaced.contains(edition));
    }

    /// Makes each damaged block stand as if it had never been built.
    pub fn mark(&self, standings: &mut [Standing]) {
        let editions = self.0.lock();
        for standing in standings {
            standing.damaged = standing
                .edition
                .take_if(|edition| editions.contains(edition));
        }
    }
}
