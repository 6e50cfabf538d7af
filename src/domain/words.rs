//! Matching by words, whatever their case, accents, punctuation and order.

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The words of a name, each with a space before and after it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Words(String);

impl Words {
    /// "O'Kelly" has the words "o", "kelly" and "okelly", since people type it in all those ways.
    pub fn of(text: &str) -> Words {
        let mut all = String::from(" ");
        for parts in compounds(text) {
            all += &(parts.join(" ") + " ");
            if parts.len() > 1 {
                all += &(parts.concat() + " ");
            }
        }
        Words(all)
    }

    /// The same for two spellings of one name. It goes into a stored hash.
    pub fn sorted(text: &str) -> String {
        let mut words = compounds(text).concat();
        words.sort_unstable();
        words.join(" ")
    }
}

/// What someone is looking for.
#[derive(Clone, Debug)]
pub struct Phrase(Vec<Wanted>);

/// A compound, as one word and as several.
#[derive(Clone, Debug)]
struct Wanted {
    joined: String,
    parts: Vec<String>,
}

impl Phrase {
    /// None if `text` has no word.
    pub fn of_words(text: &str) -> Option<Phrase> {
        Phrase::new(text, " ")
    }

    /// Each word may be just the beginning of one.
    pub fn of_beginnings(text: &str) -> Option<Phrase> {
        Phrase::new(text, "")
    }

    fn new(text: &str, ending: &str) -> Option<Phrase> {
        let framed = |word: &String| format!(" {word}{ending}");
        let wanted = |parts: Vec<String>| Wanted {
            joined: framed(&parts.concat()),
            parts: parts.iter().map(framed).collect(),
        };
        let all = Vec::from_iter(compounds(text).into_iter().map(wanted));
        (!all.is_empty()).then_some(Phrase(all))
    }

    pub fn is_in(&self, Words(words): &Words) -> bool {
        self.0.iter().all(|Wanted { joined, parts }| {
            words.contains(joined)
                || (parts.len() > 1 && parts.iter().all(|part| words.contains(part)))
        })
    }
}

/// The words, grouped where an apostrophe or a hyphen joins them.
fn compounds(text: &str) -> Vec<Vec<String>> {
    let joins = |letter| "'’‘`ʼ-‐".contains(letter);
    let plain = without_accents(text);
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

fn without_accents(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut plain = String::new();
    // The acute accent is typed for an apostrophe, and would come apart into a space.
    for letter in text
        .replace('´', "'")
        .nfkd()
        .default_case_fold()
        .filter(|&mark| !is_combining_mark(mark))
    {
        // Unicode does not take these apart.
        match letter {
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
        ] {
            let phrase = Phrase::of_words(typed).unwrap();
            assert_eq!(phrase.is_in(&Words::of(name)), expected, "{typed}");
        }
        assert!(Phrase::of_words(" ,-. ").is_none());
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
