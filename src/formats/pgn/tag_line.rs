//! Recognises the start of a tag. That is also how the start of a new game is found.

/// The name of the tag that opens this line.
pub fn tag_opening(line: &str) -> Option<&str> {
    let line = line.trim_start_matches([' ', '\t', '\u{feff}']);
    let (name, rest) = tag_name(line.strip_prefix('[')?);
    (!name.is_empty() && rest.starts_with(QUOTES)).then_some(name)
}

/// Word processors curl the quotes of a text that passes through them.
pub const QUOTES: [char; 4] = ['"', '“', '”', '„'];

pub fn is_space(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\u{a0}')
}

pub fn tag_name(text: &str) -> (&str, &str) {
    let text = text.trim_start_matches(is_space);
    let in_name = |c: &u8| c.is_ascii_alphanumeric() || b"_+#=-:.".contains(c);
    let length = match text.as_bytes().first() {
        Some(first) if first.is_ascii_alphanumeric() => text.bytes().take_while(in_name).count(),
        _ => 0,
    };
    (&text[..length], text[length..].trim_start_matches(is_space))
}
