//! Annotation symbols, and the numeric glyphs (NAGs) that stand for them.

use arrayvec::ArrayVec;

pub type Nags = ArrayVec<u8, 2>;

/// Splits a word such as `Nf3!?` or `±` into its move, which may be empty, and its glyphs.
/// A word with an unknown ending stays whole, for the rules to read or refuse.
#[inline]
pub fn split(word: &str) -> (&str, Nags) {
    if word.as_bytes().last().is_some_and(u8::is_ascii_digit) {
        return (word, Nags::new());
    }
    let ends_a_move = |c: char| c.is_alphanumeric() || matches!(c, ')' | '.' | '♔'..='♟');
    let (mv, signs) = word.split_at(word.trim_end_matches(|c| !ends_a_move(c)).len());
    match (mv, nags(signs)) {
        (_, None) => (word, Nags::new()),
        ("e.p." | "e.p" | "ep", Some(nags)) => ("", nags),
        ("N" | "TN", _) if signs.is_empty() => ("", Nags::from_iter([NOVELTY])),
        ("D", _) if signs.is_empty() => ("", Nags::from_iter([DIAGRAM])),
        ("RR", _) if signs.is_empty() => ("", Nags::from_iter([EDITORS_NOTE])),
        (_, Some(nags)) => (mv, nags),
    }
}

const EDITORS_NOTE: u8 = 145;
const NOVELTY: u8 = 146;
const DIAGRAM: u8 = 220;

/// Reads a check sign, a verdict on the move and one on the position, each of which may be missing.
fn nags(signs: &str) -> Option<Nags> {
    if signs.is_empty() {
        return Some(Nags::new());
    }
    if let Some(nag) = symbol(signs) {
        return Some(Nags::from_iter([nag]));
    }
    let is_check = |c| matches!(c, '+' | '#');
    let signs = signs.strip_prefix(is_check).unwrap_or(signs);
    let position = signs.trim_start_matches(['!', '?', '‼', '⁇', '⁉', '⁈']);
    [&signs[..signs.len() - position.len()], position]
        .into_iter()
        .filter(|part| !part.chars().all(is_check))
        .map(symbol)
        .collect()
}

fn symbol(text: &str) -> Option<u8> {
    Some(match text {
        "!" => 1,
        "?" => 2,
        "!!" | "‼" | "!!!" => 3,
        "??" | "⁇" | "???" => 4,
        "!?" | "⁉" => 5,
        "?!" | "⁈" => 6,
        "□" => 7,
        "=" => 10,
        "∞" | "~" => 13,
        "⨀" | "⊙" => 22,
        "⟳" => 32,
        "↑" => 36,
        "→" => 40,
        "=/∞" | "∞=" | "=∞" | "~=" | "©" => 44,
        "⇆" | "⇄" => 132,
        "⊕" | "⨁" => 138,
        "∆" => 140,
        "⌓" => 142,
        "+=" | "+/=" | "⩲" => 14,
        "=+" | "=/+" | "⩱" => 15,
        "+/-" | "±" => 16,
        "-/+" | "∓" => 17,
        "+-" | "+−" | "+–" | "+--" => 18,
        "-+" | "−+" | "–+" | "--+" => 19,
        _ => return None,
    })
}
