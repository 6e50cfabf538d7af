//! Shares one copy of a value between everyone who is using it at the same time.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

/// Values by key, each of which lasts only as long as somebody holds it.
pub struct InUse<Key, T>(Mutex<HashMap<Key, Weak<T>>>);

impl<Key, T> Default for InUse<Key, T> {
    fn default() -> Self {
        InUse(Mutex::default())
    }
}

impl<Key: Eq + Hash, T: Default> InUse<Key, T> {
    /// The value that others hold under this key, or else a new one.
    pub fn get(&self, key: Key) -> Arc<T> {
        let mut by_key = self.0.lock();
        if let Some(held) = by_key.get(&key).and_then(Weak::upgrade) {
            return held;
        }
        // Only when the map would grow, so that each new key pays for about one look.
        if by_key.len() == by_key.capacity() {
            by_key.retain(|_, value| value.strong_count() > 0);
            let kept = by_key.len();
            by_key.reserve(kept);
        }
        let new = Arc::default();
        by_key.insert(key, Arc::downgrade(&new));
        new
    }
}
