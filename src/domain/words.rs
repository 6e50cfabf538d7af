//! Matching by words, whatever their case, accents, punctuation and order.

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The words of a name, each with a space before and after it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Words(String);

impl Words {
    /// "O'Kelly" has the words "o", "kelly" and "okelly", and "Müller" has "muller" and "mueller",
    /// since people type them in all those ways.
    pub fn of(text: &str) -> Words {
        let mut all = String::from(" ");
        for parts in spellings(text).concat() {
            all += &(parts.join(" ") + " ");
            if parts.len() > 1 {
                all += &(parts.concat() + " ");
            }
        }
        Words(all)
    }

    /// The same for two spellings of one name. It goes into a stored hash.
    pub fn sorted(text: &str) -> String {
        let mut words = compounds(&in_plain_letters(text, Accents::Dropped)).concat();
        words.sort_unstable();
        words.join(" ")
    }
}

/// What someone is looking for: each of these compounds, in any of its spellings.
#[derive(Clone, Debug)]
pub struct Phrase(Vec<Vec<Wanted>>);

/// A compound, as one word and as several.
#[derive(Clone, Debug)]
struct Wanted {
    joined: String,
    parts: Vec<String>,
}

/// What people type, and how the list of openings spells it.
const OPENING_SPELLINGS: [(&str, &str); 6] = [
    ("defence", "defense"),
    ("centre", "center"),
    ("manoeuvre", "maneuver"),
    ("petroff", "petrov"),
    ("counter gambit", "counter-gambit"),
    ("counter attack", "counter-attack"),
];

impl Phrase {
    /// None if `text` has no word.
    pub fn of_words(text: &str) -> Option<Phrase> {
        Phrase::new(text, " ")
    }

    /// As [`Phrase::of_words`], for the name of an opening.
    pub fn of_opening(text: &str) -> Option<Phrase> {
        let mut text = text.to_lowercase();
        for (typed, listed) in OPENING_SPELLINGS {
            text = text.replace(typed, listed);
        }
        Phrase::of_words(&text)
    }

    /// Each word may be just the beginning of one.
    pub fn of_beginnings(text: &str) -> Option<Phrase> {
        Phrase::new(text, "")
    }

    fn new(text: &str, ending: &str) -> Option<Phrase> {
        let framed = |word: &String| format!(" {word}{ending}");
        let wanted = |parts: &Compound| Wanted {
            joined: framed(&parts.concat()),
            parts: parts.iter().map(framed).collect(),
        };
        let all = Vec::from_iter(
            spellings(text)
                .iter()
                .map(|spellings| spellings.iter().map(wanted).collect()),
        );
        (!all.is_empty()).then_some(Phrase(all))
    }

    pub fn is_in(&self, Words(words): &Words) -> bool {
        let is_there = |Wanted { joined, parts }: &Wanted| {
            words.contains(joined)
                || (parts.len() > 1 && parts.iter().all(|part| words.contains(part)))
        };
        (self.0.iter()).all(|spellings| spellings.iter().any(is_there))
    }
}

/// Words that an apostrophe or a hyphen joins, or one alone.
type Compound = Vec<String>;

#[derive(Clone, Copy, PartialEq)]
enum Accents {
    Dropped,
    /// As in passports and FIDE's lists: ü is ue, å is aa and đ is dj.
    SpelledOut,
}

/// Each compound without its accents and, where that differs, with them spelled out.
fn spellings(text: &str) -> Vec<Vec<Compound>> {
    let with = |accents| compounds(&in_plain_letters(text, accents));
    let mut all = Vec::from_iter(with(Accents::Dropped).into_iter().map(|plain| vec![plain]));
    if !text.is_ascii() {
        for (spellings, other) in all.iter_mut().zip(with(Accents::SpelledOut)) {
            if spellings[0] != other {
                spellings.push(other);
            }
        }
    }
    all
}

fn compounds(plain: &str) -> Vec<Compound> {
    let joins = |letter| "'’‘`ʼ-‐".contains(letter);
    let compounds = plain.split(|letter: char| !letter.is_alphanumeric() && !joins(letter));
    let parts = |compound: &str| {
        Vec::from_iter(
            compound
                .split(joins)
                .filter(|part| !part.is_empty())
                .map(String::from),
        )
    };
    compounds
        .map(parts)
        .filter(|parts| !parts.is_empty())
        .collect()
}

fn in_plain_letters(text: &str, accents: Accents) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let (mut plain, spells_out) = (String::new(), accents == Accents::SpelledOut);
    // The acute accent is typed for an apostrophe, and would come apart into a space.
    for letter in text.replace('´', "'").nfkd().default_case_fold() {
        match letter {
            '\u{308}' if spells_out && plain.ends_with(['a', 'o', 'u']) => plain.push('e'),
            '\u{30a}' if spells_out && plain.ends_with('a') => plain.push('a'),
            mark if is_combining_mark(mark) => {}
            // Unicode does not take these apart.
            'ø' if spells_out => plain.push_str("oe"),
            'đ' if spells_out => plain.push_str("dj"),
            'ø' => plain.push('o'),
            'ł' => plain.push('l'),
            'đ' | 'ð' => plain.push('d'),
            'ħ' => plain.push('h'),
            'ı' => plain.push('i'),
            'æ' => plain.push_str("ae"),
            'œ' => plain.push_str("oe"),
            'þ' => plain.push_str("th"),
            _ => plain.push(letter),
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_word_given_must_be_a_word_of_the_name() {
        for (typed, name, expected) in [
            ("reti", "Réti, Richard", true),
            ("Magnus Carlsen", "Carlsen,Magnus", true),
            ("so", "Sokolov, Ivan", false),
            ("so wesley", "So, W.", false),
            ("BJORN", "Bjørn", true),
            ("wojtaszek radoslaw", "Wojtaszek, Radosław", true),
            ("yilmaz", "YILMAZ, İpek", true),
            ("kings indian", "King's Indian Defense", true),
            ("King’s", "King's Gambit", true),
            ("lagrave", "Vachier-Lagrave", true),
            ("vachier-lagrave", "Vachier Lagrave", true),
            ("таль", "Таль, Михаил", true),
            ("mueller", "Weiß-Müller, A.", true),
            ("weiss-mueller", "Weiß-Müller, A.", true),
            ("Mu\u{308}ller", "Mueller", true),
            ("Müller", "Muller", true),
            ("jürgen müller", "Muller, Juergen", true),
            ("hoei aagaard djukic", "Høi, Ågaard, Đukić", true),
            ("samuel", "Samul", false),
            ("zoee", "Zoë", false),
        ] {
            let phrase = Phrase::of_words(typed).unwrap();
            assert_eq!(phrase.is_in(&Words::of(name)), expected, "{typed}");
        }
        assert!(Phrase::of_words(" ,-. ").is_none());
    }

    #[test]
    fn the_stored_form_of_a_name_spells_out_no_accent() {
        assert_eq!(Words::sorted("Müller-Høi, Đ. Å."), "a d hoi muller");
    }

    #[test]
    fn a_beginning_is_that_of_a_word() {
        let begins = |typed| {
            Phrase::of_beginnings(typed)
                .unwrap()
                .is_in(&Words::of("Carlsen, Magnus"))
        };
        assert_eq!(["mag", "magnus c", "arl"].map(begins), [true, true, false]);
    }
}
