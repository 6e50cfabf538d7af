//! Annotation symbols, and the numeric glyphs (NAGs) that stand for them.

use arrayvec::ArrayVec;

pub type Nags = ArrayVec<u8, 6>;

/// Splits a word such as `Nf3!?` or `±` into its move, which may be empty, and its glyphs.
/// A word with an unknown ending stays whole, for the rules to read or refuse.
#[inline]
pub fn split(word: &str) -> (&str, Nags) {
    if word.as_bytes().last().is_some_and(u8::is_ascii_digit) {
        return (word, Nags::new());
    }
    if let Some(judged) = word
        .strip_suffix('N')
        .filter(|rest| rest.ends_with(['!', '?']))
    {
        let (mv, mut nags) = split_signs(judged);
        if nags.try_push(NOVELTY).is_ok() {
            return (mv, nags);
        }
    }
    split_signs(word)
}

fn split_signs(word: &str) -> (&str, Nags) {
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
const LONGEST_SYMBOL_BYTES: usize = "=/∞".len();

/// Reads a check sign, if there is one, and any symbols after it.
fn nags(signs: &str) -> Option<Nags> {
    if signs.chars().all(is_check) {
        return Some(Nags::new());
    }
    // A first + is a check or the start of a symbol such as +=. The reading with fewer symbols counts.
    let readings = [Some(signs), signs.strip_prefix(is_check)];
    (readings.into_iter().flatten().filter_map(stacked)).min_by_key(Nags::len)
}

fn is_check(sign: char) -> bool {
    matches!(sign, '+' | '#')
}

/// Symbols with no space between them, each as long as it can be.
fn stacked(mut signs: &str) -> Option<Nags> {
    let mut nags = Nags::new();
    while !signs.is_empty() {
        let opening = |length| Some((symbol(signs.get(..length)?)?, length));
        match (1..=LONGEST_SYMBOL_BYTES).rev().find_map(opening) {
            Some((nag, length)) => {
                nags.try_push(nag).ok()?;
                signs = &signs[length..];
            }
            // A check may be written after the verdict on the move, which is $1 to $6.
            None if nags.iter().all(|&nag| nag <= 6) => signs = signs.strip_prefix(is_check)?,
            None => return None,
        }
    }
    Some(nags)
}

/// How a score sheet shows a glyph, if it has a common symbol.
pub fn symbol_of(nag: u8) -> Option<&'static str> {
    let common = "! ? !! ?? !? ?! □ = ∞ += =+ +/- -/+ +- -+";
    common.split(' ').find(|text| symbol(text) == Some(nag))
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
        "○" => 26,
        "⟳" => 32,
        "↑" => 36,
        "→" => 40,
        "=/∞" | "∞=" | "=∞" | "~=" | "©" => 44,
        "⇆" | "⇄" => 132,
        "⊕" | "⨁" => 138,
        "∆" => 140,
        "∇" => 141,
        "⌓" => 142,
        "≤" => 143,
        "+=" | "+/=" | "⩲" => 14,
        "=+" | "=/+" | "⩱" => 15,
        "+/-" | "±" => 16,
        "-/+" | "∓" => 17,
        "+-" | "+−" | "+–" | "+--" => 18,
        "-+" | "−+" | "–+" | "--+" => 19,
        _ => return None,
    })
}
