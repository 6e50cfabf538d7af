//! The rules of games, accounts and tournaments. Nothing here does I/O: the time and any randomness are passed in.

pub mod account;
pub mod admin_log;
pub mod card;
pub mod challenge;
pub mod display_name;
pub mod game;
pub mod insights;
mod invalid;
pub mod message;
mod moment;
pub mod oauth;
pub mod opening;
pub mod profile;
pub mod rating;
pub mod review;
pub mod rules;
pub mod scope;
pub mod score;
pub mod tournament;
pub mod webhook;
pub mod words;

/// A short, printable excerpt of untrusted text, for use in a message.
pub fn excerpt(text: &str) -> String {
    const SHOWN: usize = 40;
    let printable = |c: char| if c.is_control() { '\u{fffd}' } else { c };
    let mut shown: String = text.chars().take(SHOWN).map(printable).collect();
    if text.chars().nth(SHOWN).is_some() {
        shown.push('…');
    }
    shown
}

/// Words as a sentence lists them: "x, o or random", where `conjunction` is "or".
pub fn listed(words: impl IntoIterator<Item: ToString>, conjunction: &str) -> String {
    let words = Vec::from_iter(words.into_iter().map(|word| word.to_string()));
    match &words[..] {
        [rest @ .., last] if !rest.is_empty() => {
            format!("{} {conjunction} {last}", rest.join(", "))
        }
        _ => words.concat(),
    }
}
