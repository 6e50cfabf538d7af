//! Tells whoever watches a topic about its latest version.
//!
//! Each topic has one slot, not a queue for each watcher, so a slow watcher holds up nobody and
//! costs nothing more. It reads what it missed from the store.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::watch;

use super::{Result, RuntimeError};

/// A topic's first few watchers are likely to be its players, who need not say who they are.
const FIRST_FEW: usize = 4;

pub trait Versioned: Clone {
    type Topic: Copy + Eq + Hash;

    fn topic(&self) -> Self::Topic;

    fn version(&self) -> i64;
}

struct Slot<T> {
    latest: Option<T>,
    /// The topic was deleted, or the server is stopping.
    over: bool,
}

struct State<T: Versioned> {
    by_topic: HashMap<T::Topic, watch::Sender<Slot<T>>>,
    watchers: usize,
    /// Those of the watchers who may be refused.
    spectators: usize,
    connections: usize,
    closed: bool,
}

pub struct Hub<T: Versioned>(Arc<Mutex<State<T>>>);

impl<T: Versioned> Hub<T> {
    /// For a server that can hold so many `connections`.
    pub fn new(connections: usize) -> Hub<T> {
        Hub(Arc::new(Mutex::new(State {
            by_topic: HashMap::new(),
            watchers: 0,
            spectators: 0,
            connections,
            closed: false,
        })))
    }

    /// As [`Hub::watch`], unless spectators hold half of the connections. A topic's first few watchers
    /// may take a quarter more. The rest is for players.
    pub fn spectate(&self, topic: T::Topic) -> Result<Watch<T>> {
        let is_among_first = self
            .slot(topic)
            .is_none_or(|slot| slot.receiver_count() < FIRST_FEW);
        let mut state = self.0.lock();
        let quarters = if is_among_first { 3 } else { 2 };
        if state.spectators >= state.connections / 4 * quarters {
            return Err(RuntimeError::Busy("other streams and waits"));
        }
        state.spectators += 1;
        drop(state);
        let mut watch = self.watch(topic);
        watch.is_spectator = true;
        Ok(watch)
    }

    /// Watch first and load afterwards, so that nothing can fall between the two.
    pub fn watch(&self, topic: T::Topic) -> Watch<T> {
        let mut state = self.0.lock();
        state.watchers += 1;
        let over = state.closed;
        let slot = state.by_topic.entry(topic);
        let slot = slot.or_insert_with(|| watch::Sender::new(Slot { latest: None, over }));
        Watch {
            slot: slot.subscribe(),
            state: self.0.clone(),
            topic,
            is_spectator: false,
        }
    }

    /// A version that is not newer than the last is ignored.
    pub fn publish(&self, value: T) {
        if let Some(slot) = self.slot(value.topic()) {
            slot.send_if_modified(|slot| {
                let is_newer = slot.latest.as_ref().map(T::version) < Some(value.version());
                if is_newer {
                    slot.latest = Some(value);
                }
                is_newer
            });
        }
    }

    /// Whoever watches the topic from now on starts afresh.
    pub fn publish_deletion(&self, topic: T::Topic) {
        if let Some(slot) = self.0.lock().by_topic.remove(&topic) {
            slot.send_modify(|slot| slot.over = true);
        }
    }

    /// Ends every watch there is.
    pub fn reset(&self) {
        for (_, slot) in self.0.lock().by_topic.drain() {
            slot.send_modify(|slot| slot.over = true);
        }
    }

    /// Ends every watch, now and to come.
    pub fn close(&self) {
        self.0.lock().closed = true;
        self.reset();
    }

    pub fn is_closed(&self) -> bool {
        self.0.lock().closed
    }

    pub fn is_watched(&self, topic: T::Topic) -> bool {
        self.slot(topic).is_some()
    }

    pub fn watches_any(&self, test: impl Fn(&T::Topic) -> bool) -> bool {
        self.0.lock().by_topic.keys().any(test)
    }

    /// The watched ones that pass `test`.
    pub fn topics(&self, test: impl Fn(&T::Topic) -> bool) -> Vec<T::Topic> {
        self.0
            .lock()
            .by_topic
            .keys()
            .copied()
            .filter(test)
            .collect()
    }

    pub fn latest(&self, topic: T::Topic) -> Option<T> {
        self.slot(topic)?.borrow().latest.clone()
    }

    /// The latest known version of every watched topic.
    pub fn watched(&self) -> Vec<T> {
        let latest = |slot: &watch::Sender<Slot<T>>| slot.borrow().latest.clone();
        self.0.lock().by_topic.values().filter_map(latest).collect()
    }

    pub fn watchers(&self) -> usize {
        self.0.lock().watchers
    }

    fn slot(&self, topic: T::Topic) -> Option<watch::Sender<Slot<T>>> {
        self.0.lock().by_topic.get(&topic).cloned()
    }
}

pub struct Watch<T: Versioned> {
    state: Arc<Mutex<State<T>>>,
    topic: T::Topic,
    slot: watch::Receiver<Slot<T>>,
    is_spectator: bool,
}

impl<T: Versioned> Watch<T> {
    /// The latest version once it passes `test`; none if the topic is deleted or the server stops first.
    pub async fn until(&mut self, test: impl Fn(&T) -> bool) -> Option<T> {
        let ends_wait = |slot: &Slot<T>| slot.over || slot.latest.as_ref().is_some_and(&test);
        let slot = self.slot.wait_for(ends_wait).await.ok()?;
        slot.latest.clone().filter(|_| !slot.over)
    }

    /// The same, for any version after `seen`.
    pub async fn after(&mut self, seen: i64) -> Option<T> {
        self.until(|latest| latest.version() > seen).await
    }

    pub fn latest(&self) -> Option<T> {
        self.slot.borrow().latest.clone()
    }
}

impl<T: Versioned> Drop for Watch<T> {
    fn drop(&mut self) {
        let mut state = self.state.lock();
        state.watchers -= 1;
        state.spectators -= usize::from(self.is_spectator);
        // The receiver goes under the lock, or two watchers leaving at once could each count the other.
        self.slot = watch::channel(Slot {
            latest: None,
            over: true,
        })
        .1;
        if state
            .by_topic
            .get(&self.topic)
            .is_some_and(watch::Sender::is_closed)
        {
            state.by_topic.remove(&self.topic);
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    impl Versioned for (char, i64) {
        type Topic = char;

        fn topic(&self) -> char {
            self.0
        }

        fn version(&self) -> i64 {
            self.1
        }
    }

    #[test]
    fn a_watcher_sees_the_newest_version_of_its_own_topic_until_that_is_deleted() {
        let hub = Hub::new(100);
        let mut watch = hub.watch('a');
        for value in [('a', 2), ('a', 1), ('b', 3)] {
            hub.publish(value);
        }
        assert_eq!(watch.until(|_| true).now_or_never(), Some(Some(('a', 2))));
        assert_eq!(watch.until(|value| value.1 > 2).now_or_never(), None);
        hub.publish_deletion('a');
        assert_eq!(watch.until(|_| true).now_or_never(), Some(None));
    }

    #[test]
    fn spectators_leave_room_for_players_and_a_slot_goes_with_its_last_watcher() {
        let hub = Hub::<(char, i64)>::new(100);
        let mut watches: Vec<_> = std::iter::from_fn(|| hub.spectate('a').ok()).collect();
        assert_eq!(watches.len(), 50);
        watches.extend(std::iter::from_fn(|| hub.spectate('b').ok()));
        assert_eq!(watches.len(), 50 + FIRST_FEW);
        watches.extend(('c'..).map_while(|topic| hub.spectate(topic).ok()));
        assert_eq!(watches.len(), 75);
        watches.push(hub.watch('a'));
        watches.truncate(1);
        assert!(hub.is_watched('a') && hub.spectate('a').is_ok());
        watches.clear();
        assert!(!hub.is_watched('a') && hub.watchers() == 0);
    }
}
