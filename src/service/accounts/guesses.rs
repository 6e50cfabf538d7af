//! Limits wrong passwords, for each address and for each account name. Wrong set-up codes are counted too, under no
//! account's name.
//!
//! The limit on a name blocks only the addresses that have already sent a wrong password for it. So strangers
//! cannot lock the owner out, and each further address gets one guess.
//!
//! Only wrong tries are counted, so many right passwords can arrive together. Sending many guesses at once does not
//! help: a guess that is judged after the limit was reached is refused, even if it is right.

use std::net::IpAddr;

use parking_lot::Mutex;
use quick_cache::unsync::Cache;

use crate::domain::account::AccountName;
use crate::domain::game::Moment;
use crate::service::{Result, ServiceError};

const WINDOW_MS: i64 = 5 * 60 * 1000;
const MOST_OF_PAIR: u32 = 10;
const MOST_OF_NAME: u32 = 30;
/// A classroom may share one address.
const MOST_OF_ADDRESS: u32 = 100;
const REMEMBERED: usize = 100_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Pair(Option<AccountName>, Option<IpAddr>),
    Name(Option<AccountName>),
    Address(Option<IpAddr>),
}

#[derive(Clone, Copy)]
struct Window {
    ends_at: Moment,
    failures: u32,
}

pub struct Guesses(Mutex<Cache<Source, Window>>);

fn sources(name: Option<AccountName>, address: Option<IpAddr>) -> [Source; 3] {
    [
        Source::Pair(name, address),
        Source::Name(name),
        Source::Address(address),
    ]
}

impl Guesses {
    pub fn new() -> Guesses {
        Guesses(Mutex::new(Cache::new(REMEMBERED)))
    }

    /// Fails if this address has to wait before it tries this name.
    pub fn check(
        &self,
        name: Option<AccountName>,
        address: Option<IpAddr>,
        now: Moment,
    ) -> Result<()> {
        self.admit(name, address, now, false)
    }

    /// The same for a try that has been judged. If it is admitted and `is_wrong`, it is counted.
    pub fn admit(
        &self,
        name: Option<AccountName>,
        address: Option<IpAddr>,
        now: Moment,
        is_wrong: bool,
    ) -> Result<()> {
        let (mut windows, sources) = (self.0.lock(), sources(name, address));
        let fresh = Window {
            ends_at: now.plus_ms(WINDOW_MS),
            failures: 0,
        };
        let current = sources.map(|source| {
            windows
                .get(&source)
                .copied()
                .filter(|window| window.ends_at > now)
                .unwrap_or(fresh)
        });
        let [pair, of_name, of_address] = current;
        let is_pair_held = pair.failures >= MOST_OF_PAIR
            || (pair.failures > 0 && of_name.failures >= MOST_OF_NAME);
        let held = [
            (is_pair_held, pair),
            (of_address.failures >= MOST_OF_ADDRESS, of_address),
        ];
        if let Some(until) = held
            .iter()
            .filter(|(is, _)| *is)
            .map(|(_, window)| window.ends_at)
            .max()
        {
            let what = name.map_or("set-up codes", |_| "passwords");
            return Err(ServiceError::RateLimited {
                why: format!("There have been too many wrong {what} from this address."),
                wait_s: (until.ms_since(now) / 1000 + 1) as u32,
            });
        }
        if !is_wrong {
            return Ok(());
        }
        for (source, window) in sources.into_iter().zip(current) {
            windows.insert(
                source,
                Window {
                    failures: window.failures + 1,
                    ..window
                },
            );
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tries(guesses: &Guesses, name: &str, host: u8, now: i64) -> usize {
        let (name, address) = (
            AccountName::parse(name).unwrap(),
            IpAddr::from([10, 0, 0, host]),
        );
        (0..)
            .take_while(|_| {
                guesses
                    .admit(Some(name), Some(address), Moment(now), true)
                    .is_ok()
            })
            .count()
    }

    #[test]
    fn a_crowd_gets_one_guess_each_and_the_owner_still_has_one() {
        let guesses = Guesses::new();
        assert_eq!(
            [1, 2, 3, 4, 5].map(|host| tries(&guesses, "ada", host, 0)),
            [10, 10, 10, 1, 1]
        );
        assert_eq!(tries(&guesses, "ADA", 1, WINDOW_MS - 1), 0);
        assert_eq!(tries(&guesses, "ada", 1, WINDOW_MS), 10);
    }

    #[test]
    fn one_address_cannot_try_every_name() {
        let guesses = Guesses::new();
        let all: usize = (10..40)
            .map(|name| tries(&guesses, &name.to_string(), 1, 0))
            .sum();
        assert_eq!(all, MOST_OF_ADDRESS as usize);
    }
}
