use super::Invalid;
use crate::domain::excerpt;

/// The PGN tag in which an export carries a game's id.
pub const ID_TAG: &str = "PlyboardId";

/// Tags that the PGN export works out from the game itself.
const DERIVED: [&str; 10] = [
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
