//! The tag pairs at the head of a game.

use std::collections::HashMap;

use super::errors::{check_comment, misplaced};
use super::lexer::{Lexer, Token};
use super::movetext::Movetext;
use super::repairs::Repairs;
use super::tag_line::{QUOTES, tag_name};
use super::{invalid, too_large};
use crate::domain::excerpt;
use crate::domain::game::{GameId, ID_TAG, Invalid, Name, Tags, UNLISTED_TAG};
use crate::formats::{Cause, WarningCode};

/// Tags that say which game this is. Two values for one of them cannot both be kept.
const DECISIVE: [&str; 7] = ["White", "Black", "Result", "Date", "FEN", "Variant", ID_TAG];

/// The most that an export adds to a game's own tags.
const ADDED_BYTES: usize = 2 * 1024;

/// A game's own tags, and what those that an export added say.
pub struct TagSection {
    pub tags: Tags,
    pub id: Option<GameId>,
    pub is_unlisted: bool,
}

/// Reads up to the movetext. Comments among the tags go to `movetext`.
pub fn read<'a>(lexer: &mut Lexer<'a>, movetext: &mut Movetext<'a>) -> Result<TagSection, Cause> {
    let mut pairs: Vec<(String, String)> = Vec::with_capacity(24);
    let mut places = HashMap::with_capacity(pairs.capacity());
    let mut bytes = 0;
    while let Some((name, value)) = next_pair(lexer, movetext)? {
        let mut value = unescape(value);
        if value.contains(char::is_control) {
            value.retain(|c| !c.is_control());
            let detail = format!(
                "Control characters were dropped from the tag {}.",
                excerpt(name)
            );
            movetext.repairs.warn(WarningCode::CharactersLost, detail);
        }
        bytes += name.len() + value.len();
        if bytes > Tags::MAX_BYTES + ADDED_BYTES {
            return Err(too_large(format!(
                "A game's tags may take {} bytes, and no more.",
                Tags::MAX_BYTES
            )));
        }
        let place = *places.entry(name).or_insert(pairs.len());
        match pairs.get_mut(place) {
            Some((_, first)) => merge(name, first, &value, &mut movetext.repairs)?,
            None => pairs.push((name.into(), value)),
        }
    }
    let mut take = |wanted| {
        let place = pairs.iter().position(|(name, _)| name == wanted)?;
        Some(pairs.remove(place).1)
    };
    let id = take(ID_TAG).and_then(|id| GameId::parse(id.trim()));
    // A value that is mistyped must not publish the game.
    let is_unlisted =
        take(UNLISTED_TAG).is_some_and(|value| !value.trim().eq_ignore_ascii_case("false"));
    let tags = match id {
        Some(_) if bytes > Tags::MAX_BYTES => exported_at_the_limit(pairs)?,
        _ => Tags::recorded(pairs)?,
    };
    Ok(TagSection {
        tags,
        id,
        is_unlisted,
    })
}

fn next_pair<'a>(
    lexer: &mut Lexer<'a>,
    movetext: &mut Movetext<'a>,
) -> Result<Option<(&'a str, &'a str)>, Cause> {
    while let Some(next) = lexer.peek() {
        movetext.offset = next.start;
        let pair = match next.token {
            Token::Tag { name, value } => Some((name, value)),
            Token::BrokenTag(line) => {
                let (name, value) = mend(line).ok_or_else(|| misplaced(next.token))?;
                let line = excerpt(line.trim());
                let (code, fate) = match value {
                    "" => (WarningCode::TagIgnored, "left out".into()),
                    _ => (
                        WarningCode::TagRepaired,
                        format!("read as \"{}\"", excerpt(value)),
                    ),
                };
                movetext.repairs.warn(
                    code,
                    format_args!("The tag {line} is malformed, and is {fate}."),
                );
                (!value.is_empty()).then_some((name, value))
            }
            Token::Comment(text) => {
                movetext.remark(check_comment(text)?);
                None
            }
            Token::LineComment(text) => {
                movetext.remark(text);
                None
            }
            Token::Word("]") => None,
            Token::StrayBrace => {
                movetext.repairs.drop_stray_brace();
                None
            }
            _ => break,
        };
        lexer.go_to(next.end);
        if pair.is_some() {
            return Ok(pair);
        }
    }
    Ok(None)
}

/// The name and value in a line that has a quote or a bracket too many or too few. A line with
/// nothing to close it may have been cut short, and one with more of them may hold more than a tag.
fn mend(line: &str) -> Option<(&str, &str)> {
    let is_mark = |c| QUOTES.contains(&c) || matches!(c, '[' | ']');
    let (name, rest) = tag_name(line.trim_start_matches('['));
    let rest = rest.trim_end();
    let value = rest.trim_matches(|c| is_mark(c) || c == ' ');
    let value = value
        .strip_prefix('\'')
        .and_then(|value| value.strip_suffix('\''))
        .unwrap_or(value);
    let is_plain = !value.contains(is_mark) && !value.contains("&quot;");
    (Tags::is_name(name) && rest.ends_with(is_mark) && is_plain).then_some((name, value))
}

fn merge(name: &str, first: &mut String, second: &str, repairs: &mut Repairs) -> Result<(), Cause> {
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
    let detail = format!(
        "The tag {} comes twice, so its values are joined.",
        excerpt(name)
    );
    repairs.warn(WarningCode::TagRepeated, detail);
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
    meant(tags.get_in_any_case(name)?)
}

pub fn meant(value: &str) -> Option<&str> {
    Some(value.trim()).filter(|value| !matches!(*value, "" | "?"))
}

pub fn player(tags: &Tags, name: &str) -> Result<Option<Name>, Invalid> {
    known(tags, name).map(Name::new).transpose()
}

/// The value of the first tag of this name in a game's text, and where it stands.
pub fn find<'a>(game: &'a str, wanted: &str) -> Option<(&'a str, usize)> {
    Lexer::new(game).find_map(|next| match next.token {
        Token::Tag { name, value } if name.eq_ignore_ascii_case(wanted) => {
            Some((value, next.start))
        }
        _ => None,
    })
}
