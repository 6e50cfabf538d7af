//! Lets simultaneous requests share one database read. Nobody gets the result of a read that began before they
//! asked.

use std::hash::Hash;
use std::time::Instant;

use tokio::sync::Mutex;

use super::Result;
use crate::runtime::InUse;

/// The last read, with the time that it began.
type LastRead<T> = Mutex<Option<(Instant, Result<T>)>>;

pub struct FreshReads<Key, T>(InUse<Key, LastRead<T>>);

impl<Key: Eq + Hash, T: Clone> FreshReads<Key, T> {
    pub fn new() -> Self {
        FreshReads(InUse::default())
    }

    /// Those who ask while a read of `key` is under way all share the next one, also if it fails.
    pub async fn get(&self, key: Key, read: impl Future<Output = Result<T>>) -> Result<T> {
        let (asked_at, last) = (Instant::now(), self.0.get(key));
        let mut last = last.lock().await;
        if let Some((began_at, found)) = &*last
            && *began_at > asked_at
        {
            return found.clone();
        }
        let began_at = Instant::now();
        let found = read.await;
        *last = Some((began_at, found.clone()));
        found
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::time::Duration;

    use futures_util::future::join_all;

    use super::*;

    #[tokio::test]
    async fn a_crowd_shares_a_read_but_none_that_began_before_it_asked() {
        let (reads, count) = (FreshReads::new(), Cell::new(0));
        let read = async || {
            count.set(count.get() + 1);
            tokio::time::sleep(Duration::from_millis(1)).await;
            Ok(count.get())
        };
        let crowd = join_all((0..4).map(|_| reads.get("key", read()))).await;
        assert_eq!(Vec::from_iter(crowd.into_iter().flatten()), [1, 2, 2, 2]);
        assert_eq!(reads.get("key", read()).await.unwrap(), 3);
    }
}
