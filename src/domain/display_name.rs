//! The name that a person goes by, which is shown beside the name of their account.

use unicode_normalization::UnicodeNormalization;

use super::account::AccountName;
use super::invalid::Invalid;

const MAX_CHARS: usize = 100;

/// One line in any script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DisplayName(String);

/// Marks that come along with pasted text. They show nothing, or turn round the text after them.
fn is_stray_mark(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}')
}

/// Some scripts need these joiners, selectors and fillers, but they show nothing by themselves.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{200c}' | '\u{200d}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0000}'..='\u{e01ef}')
}

impl DisplayName {
    /// None if it is blank.
    pub fn new(text: &str) -> Result<Option<DisplayName>, Invalid> {
        let text: String = text.chars().filter(|&c| !is_stray_mark(c)).nfc().collect();
        let name = DisplayName(Vec::from_iter(text.split_whitespace()).join(" "));
        let (count, look) = (name.0.chars().count(), name.look());
        let fault = if text.trim().contains(char::is_control) {
            "A display name is one line, with no control characters.".into()
        } else if count > MAX_CHARS {
            format!("A display name has up to {MAX_CHARS} characters, not {count}.")
        } else if look.contains('@') {
            "A display name cannot have an @, which marks the name of an account.".into()
        } else {
            return Ok((!look.trim().is_empty()).then_some(name));
        };
        Err(Invalid::Request(fault))
    }

    /// The name of an account that a reader could take it for.
    pub fn as_account(&self) -> Option<AccountName> {
        AccountName::parse(&self.look())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// What shows of it, with wide, bold and other forms of a letter made plain.
    fn look(&self) -> String {
        self.0.nfkc().filter(|&c| !is_invisible(c)).collect()
    }
}
