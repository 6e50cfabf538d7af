use super::Invalid;
use crate::domain::excerpt;

/// The PGN tag in which an export carries a game's id.
pub const ID_TAG: &str = "PlyboardId";
/// The PGN tag that keeps an unlisted game unlisted wherever it is imported.
pub const UNLISTED_TAG: &str = "PlyboardUnlisted";

/// Tags that the PGN export works out from the game itself.
const DERIVED: [&str; 11] = [
    "White",
    "Black",
    "Result",
    "Date",
    "FEN",
    "SetUp",
    "Variant",
    "TimeControl",
    "Termination",
    ID_TAG,
    UNLISTED_TAG,
];

/// Named strings in their given order, each of which can be written as a PGN tag.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tags(Vec<(String, String)>);

impl Tags {
    /// Of all names and values together.
    pub const MAX_BYTES: usize = 8 * 1024;

    /// The tags of a new game, which may not say what the game itself will.
    pub fn chosen(pairs: Vec<(String, String)>) -> Result<Tags, Invalid> {
        let is_derived = |name: &str| {
            DERIVED
                .iter()
                .any(|derived| derived.eq_ignore_ascii_case(name))
        };
        match pairs.iter().find(|(name, _)| is_derived(name)) {
            Some((name, _)) => Err(Invalid::Request(format!(
                "The tag {name} is derived from the game and cannot be set."
            ))),
            None => Tags::recorded(pairs),
        }
    }

    /// The tags of an imported game, as they came. No name may come twice.
    pub fn recorded(pairs: Vec<(String, String)>) -> Result<Tags, Invalid> {
        let tags = Tags(pairs);
        if tags.bytes() > Tags::MAX_BYTES {
            let (bytes, most) = (tags.bytes(), Tags::MAX_BYTES);
            return Err(Invalid::TooLarge(format!(
                "The tags take {bytes} bytes; a game's tags may take {most}."
            )));
        }
        for (name, value) in tags.iter() {
            if !Tags::is_name(name) {
                return Err(Invalid::Request(format!(
                    "The tag name \"{}\" must start with a letter or digit and go on with those, _ or -.",
                    excerpt(name)
                )));
            }
            if value.chars().any(char::is_control) {
                return Err(Invalid::Request(format!(
                    "The tag {} cannot hold control characters.",
                    excerpt(name)
                )));
            }
        }
        Ok(tags)
    }

    /// Sets or removes tags, but none that says what another field of the game does.
    pub(super) fn changed(&self, changes: &[(String, Option<String>)]) -> Result<Tags, Invalid> {
        let mut tags = self.clone();
        for (name, value) in changes {
            let is = |known: &str| known.eq_ignore_ascii_case(name);
            let advice = match () {
                _ if is("White") || is("Black") => "Change names instead.",
                _ if is("Result") => "Change outcome instead.",
                _ if is("Date") => "Change played_on instead.",
                _ if is(UNLISTED_TAG) => "Change unlisted instead.",
                _ if ["FEN", "SetUp", "Variant", ID_TAG].into_iter().any(is) => {
                    "It cannot be changed."
                }
                _ => {
                    tags.set(name, value.as_deref());
                    continue;
                }
            };
            return Err(Invalid::Request(format!(
                "The tag {name} follows from the game. {advice}"
            )));
        }
        Tags::recorded(tags.0)
    }

    pub(super) fn set(&mut self, name: &str, value: Option<&str>) {
        match (self.0.iter().position(|(found, _)| found == name), value) {
            (Some(place), Some(value)) => self.0[place].1 = value.into(),
            (Some(place), None) => drop(self.0.remove(place)),
            (None, Some(value)) => self.0.push((name.into(), value.into())),
            (None, None) => {}
        }
    }

    /// Takes back tags that were accepted earlier, without judging them again.
    pub fn restore(pairs: Vec<(String, String)>) -> Tags {
        Tags(pairs)
    }

    /// Whether `name` is a PGN symbol. A colon is left out because it ends the name in a filter.
    pub fn is_name(name: &str) -> bool {
        name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name
                .bytes()
                .all(|c| c.is_ascii_alphanumeric() || b"_+#=-".contains(&c))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.iter()
            .find(|(found, _)| *found == name)
            .map(|(_, value)| value)
    }

    /// Some programs write `WhiteELO` or `event`. The exact name comes first.
    pub fn get_in_any_case(&self, name: &str) -> Option<&str> {
        let is_it = |(found, _): &(&str, &str)| found.eq_ignore_ascii_case(name);
        self.get(name).or_else(|| Some(self.iter().find(is_it)?.1))
    }

    /// The players' ratings when they played.
    pub fn ratings(&self) -> [Option<u16>; 2] {
        ["WhiteElo", "BlackElo"].map(|name| read_rating(self.get_in_any_case(name)?))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn bytes(&self) -> usize {
        self.iter()
            .map(|(name, value)| name.len() + value.len())
            .sum()
    }
}

/// The number that a value opens with, as in `1875?`, `~1900`, `1930 (club)` or `2,110`.
fn read_rating(value: &str) -> Option<u16> {
    let value = value.trim().trim_start_matches(['~', '≈', '(', '+', ' ']);
    let value = match value.as_bytes() {
        [b'1'..=b'3', b',' | b'.' | b' ' | b'\'', ..] => [&value[..1], &value[2..]].concat(),
        _ => value.to_owned(),
    };
    let rest = value.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = &value[..value.len() - rest.len()];
    // "1st class" and "3 dan" are no ratings.
    let is_rating = rest.is_empty() || matches!(digits.len(), 3 | 4);
    digits
        .parse()
        .ok()
        .filter(|&rating| is_rating && rating > 0)
}
