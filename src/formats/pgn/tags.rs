//! The tag pairs at the head of a game.

use std::collections::HashMap;

use super::errors::{check_comment, misplaced};
use super::lexer::{Lexer, Token};
use super::movetext::Movetext;
use super::{invalid, too_large};
use crate::domain::excerpt;
use crate::domain::game::{GameId, ID_TAG, Invalid, Name, Tags};
use crate::formats::Cause;

/// Tags that say which game this is. Two values for one of them cannot both be kept.
const DECISIVE: [&str; 7] = ["White", "Black", "Result", "Date", "FEN", "Variant", ID_TAG];

/// The most that an export adds to a game's own tags.
const ADDED_BYTES: usize = 2 * 1024;

/// Reads up to the movetext. Comments among the tags go to `movetext`.
pub fn read(lexer: &mut Lexer, movetext: &mut Movetext) -> Result<(Option<GameId>, Tags), Cause> {
    let mut pairs: Vec<(String, String)> = Vec::with_capacity(24);
    let mut places = HashMap::with_capacity(pairs.capacity());
    let mut bytes = 0;
    loop {
        let before = lexer.clone();
        match lexer.next().map(|next| next.token) {
            Some(Token::Tag { name, value }) => {
                let value = unescape(value);
                bytes += name.len() + value.len();
                if bytes > Tags::MAX_BYTES + ADDED_BYTES {
                    return Err(too_large(format!(
                        "A game's tags may take {} bytes, and no more.",
                        Tags::MAX_BYTES
                    )));
                }
                let place = *places.entry(name).or_insert(pairs.len());
                match pairs.get_mut(place) {
                    Some((_, first)) => merge(name, first, &value)?,
                    None => pairs.push((name.into(), value)),
                }
            }
            Some(Token::Comment(text)) => movetext.remark(check_comment(text)?),
            Some(Token::LineComment(text)) => movetext.remark(text),
            Some(broken @ Token::BrokenTag(_)) => return Err(misplaced(broken)),
            _ => {
                *lexer = before;
                break;
            }
        }
    }
    let id = pairs.iter().position(|(name, _)| name == ID_TAG);
    let id = id.and_then(|at| GameId::parse(pairs.remove(at).1.trim()));
    let tags = match id {
        Some(_) if bytes > Tags::MAX_BYTES => exported_at_the_limit(pairs)?,
        _ => Tags::recorded(pairs)?,
    };
    Ok((id, tags))
}

fn merge(name: &str, first: &mut String, second: &str) -> Result<(), Cause> {
    if first == second {
        return Ok(());
    }
    if DECISIVE.contains(&name) {
        return Err(invalid(format!(
            "The tag {name} comes twice, as \"{}\" and as \"{}\".",
            excerpt(first),
            excerpt(second)
        )));
    }
    first.extend(["; ", second]);
    Ok(())
}

/// A game whose own tags just fit must still come back with those that its export added.
fn exported_at_the_limit(pairs: Vec<(String, String)>) -> Result<Tags, Invalid> {
    let is_added = |(name, value): &(String, String)| {
        let derived = ["SetUp", "Termination", "TimeControl"];
        value == "?" || DECISIVE.iter().chain(&derived).any(|added| added == name)
    };
    let (added, own) = pairs.iter().cloned().partition(is_added);
    Tags::recorded(added)?;
    Tags::recorded(own)?;
    Ok(Tags::restore(pairs))
}

/// A backslash that escapes nothing, as in a Windows path, is itself.
fn unescape(written: &str) -> String {
    if !written.bytes().any(|c| matches!(c, b'\\' | b'\t')) {
        return written.into();
    }
    let mut value = String::with_capacity(written.len());
    let mut chars = written.chars().peekable();
    while let Some(c) = chars.next() {
        value.push(match c {
            '\\' => chars
                .next_if(|next| matches!(next, '\\' | '"'))
                .unwrap_or(c),
            '\t' => ' ',
            _ => c,
        });
    }
    value
}

pub fn push_pair(out: &mut String, name: &str, value: &str) {
    out.extend(["[", name, " \""]);
    for c in value.chars() {
        if matches!(c, '\\' | '"') {
            out.push('\\');
        }
        out.push(c);
    }
    out.push_str("\"]\n");
}

/// The value of the tag with this name, in whatever letter case, unless it says "unknown".
pub fn known<'a>(tags: &'a Tags, name: &str) -> Option<&'a str> {
    let in_any_case = || {
        tags.iter()
            .find(|(found, _)| found.eq_ignore_ascii_case(name))
    };
    meant(tags.get(name).or_else(|| Some(in_any_case()?.1))?)
}

pub fn meant(value: &str) -> Option<&str> {
    Some(value.trim()).filter(|value| !matches!(*value, "" | "?"))
}

pub fn player(tags: &Tags, name: &str) -> Result<Option<Name>, Invalid> {
    known(tags, name).map(Name::new).transpose()
}
