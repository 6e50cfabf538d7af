//! The stored blocks that a search found damaged, until the indexer has built them again.

use parking_lot::Mutex;

use crate::store::index::{BlockState, Snapshot};

/// It also gets a snapshot that was only replaced while a search read it. That does no harm,
/// because the block then has a newer one.
#[derive(Default)]
pub struct DamagedBlocks(Mutex<Vec<Snapshot>>);

impl DamagedBlocks {
    pub fn report(&self, snapshot: Snapshot) {
        let mut snapshots = self.0.lock();
        if !snapshots.contains(&snapshot) {
            snapshots.push(snapshot);
        }
    }

    pub fn reported(&self) -> Vec<Snapshot> {
        self.0.lock().clone()
    }

    pub fn forget(&self, replaced: &[Snapshot]) {
        self.0
            .lock()
            .retain(|snapshot| !replaced.contains(snapshot));
    }

    /// Makes each damaged block stand as if it had never been built.
    pub fn mark(&self, states: &mut [BlockState]) {
        let snapshots = self.0.lock();
        for state in states {
            state.damaged = state
                .snapshot
                .take_if(|snapshot| snapshots.contains(snapshot));
        }
    }
}
