//! Reads a move as people type it, without looking at the board.

use arrayvec::ArrayVec;
use cozy_chess::{File, Piece, Rank, Square};

use super::Wing;
use crate::domain::excerpt;
use crate::domain::rules::MoveError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WrittenMove {
    Castle(Wing),
    Step(WrittenStep),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WrittenStep {
    pub mover: Mover,
    pub from_file: Option<File>,
    /// Whether that file is a capital among small letters, as a piece's letter would be.
    pub has_capital_file: bool,
    pub from_rank: Option<Rank>,
    pub captures: bool,
    pub to: Square,
    pub promotion: Option<Piece>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mover {
    Named(Piece),
    /// A pawn, or whatever stands on the square of origin if that is given in full.
    Unnamed,
    /// A small `b` before the target: the b-pawn or a bishop, which only the board can tell.
    SmallB,
}

const MAX_LETTERS: usize = 32;
const LETTERS: &str =
    "The piece letters are K, Q, R, B and N, and files are small letters, as in Nf3 or cxd5.";

type Letters = ArrayVec<u8, MAX_LETTERS>;

pub fn read(text: &str) -> Result<WrittenMove, MoveError> {
    let converted;
    let letters = if text.len() <= MAX_LETTERS && text.bytes().all(|c| c.is_ascii_graphic()) {
        text.as_bytes()
    } else {
        converted = plain_letters(text).unwrap_or_default();
        &converted
    };
    let core = without_suffixes(without_move_number(letters));
    castle(core)
        .or_else(|| step(core).map(WrittenMove::Step))
        .ok_or_else(|| {
            let advice = match core {
                b"0000" | b"--" | b"Z0" | b"pass" => "A player cannot pass.",
                _ if text.trim_start().starts_with(char::is_uppercase)
                    && has_foreign_letter(text)
                    && text.contains(char::is_numeric) =>
                {
                    LETTERS
                }
                _ => "Write it as in e4, Nf3, exd5, e8=Q or O-O, or by its squares, as in g1f3.",
            };
            MoveError::Unreadable {
                text: excerpt(text),
                advice,
            }
        })
}

pub fn foreign_letter(text: &str) -> MoveError {
    MoveError::Unreadable {
        text: excerpt(text),
        advice: LETTERS,
    }
}

/// The text in ASCII without spaces; none if it is too long or has a sign that no move has.
fn plain_letters(text: &str) -> Option<Letters> {
    let mut letters = Letters::new();
    for c in text.chars() {
        let letter = match c {
            '!'..='~' => c as u8,
            '♔' | '♚' => b'K',
            '♕' | '♛' => b'Q',
            '♖' | '♜' => b'R',
            '♗' | '♝' => b'B',
            '♘' | '♞' => b'N',
            '♙' | '♟' => b'P',
            '\u{2010}'..='\u{2015}' | '−' => b'-',
            '×' => b'x',
            '†' | '‡' => b'+',
            '‼' | '⁇' | '⁈' | '⁉' => b'!',
            '…' => b'.',
            // Phones add variation selectors to figurines, and pasted text brings zero-width marks.
            '\u{fe0e}' | '\u{fe0f}' | '\u{200b}' | '\u{feff}' => continue,
            _ if c.is_whitespace() => continue,
            _ => return None,
        };
        letters.try_push(letter).ok()?;
    }
    Some(letters)
}

fn without_move_number(text: &[u8]) -> &[u8] {
    let digits = text.iter().take_while(|c| c.is_ascii_digit()).count();
    let dots = text[digits..].iter().take_while(|&&c| c == b'.').count();
    if dots > 0 {
        &text[digits + dots..]
    } else {
        text
    }
}

fn without_suffixes(mut text: &[u8]) -> &[u8] {
    loop {
        text = match text {
            [rest @ .., b'+' | b'#' | b'!' | b'?']
            | [rest @ .., b'e' | b'E', b'.', b'p' | b'P', b'.']
            | [rest @ .., b'e' | b'E', b'.', b'p' | b'P']
            | [rest @ .., b'e' | b'E', b'p' | b'P'] => rest,
            _ => return text,
        };
    }
}

fn castle(text: &[u8]) -> Option<WrittenMove> {
    let ring = |c: &u8| matches!(c, b'O' | b'o' | b'0');
    match text {
        [a, b'-', b] | [a, b] if ring(a) && ring(b) => Some(WrittenMove::Castle(Wing::Kingside)),
        [a, b'-', b, b'-', c] | [a, b, c] if ring(a) && ring(b) && ring(c) => {
            Some(WrittenMove::Castle(Wing::Queenside))
        }
        _ => None,
    }
}

/// Reads from the end, because the target is the one part that every spelling has.
fn step(text: &[u8]) -> Option<WrittenStep> {
    let (text, promotion) = match text {
        [rest @ .., b'(', letter, b')'] | [rest @ .., b'=' | b'/', letter] => {
            (rest, Some(piece(*letter)?))
        }
        [rest @ .., letter] if letter.is_ascii_alphabetic() => (rest, Some(piece(*letter)?)),
        _ => (text, None),
    };
    let [origin @ .., to_file, to_rank] = text else {
        return None;
    };
    let to = Square::new(file(*to_file)?, rank(*to_rank)?);
    let (origin, captures) = match origin {
        [rest @ .., b'x' | b'X' | b':'] => (rest, true),
        [rest @ .., b'-'] if !rest.is_empty() => (rest, false),
        _ => (origin, false),
    };
    let (mover, origin) = match origin {
        [b'b'] => (Mover::SmallB, &[][..]),
        // b1c3 and B1C3 give two squares, but B1c3 is the bishop on the first rank.
        [b'b', b'1'..=b'8'] => (Mover::Unnamed, origin),
        [b'B', b'1'..=b'8'] if to_file.is_ascii_uppercase() => (Mover::Unnamed, origin),
        [first, rest @ ..] => piece(*first).map_or((Mover::Unnamed, origin), |named| {
            (Mover::Named(named), rest)
        }),
        [] => (Mover::Unnamed, origin),
    };
    let (from_file, from_rank) = match origin {
        [] => (None, None),
        [digit @ b'1'..=b'8'] if mover != Mover::Unnamed => (None, rank(*digit)),
        [letter] => (Some(file(*letter)?), None),
        [letter, digit] => (Some(file(*letter)?), Some(rank(*digit)?)),
        _ => return None,
    };
    Some(WrittenStep {
        mover,
        from_file,
        has_capital_file: mover == Mover::Unnamed
            && origin.first().is_some_and(u8::is_ascii_uppercase)
            && (to_file.is_ascii_lowercase() || origin == [*to_file]),
        from_rank,
        captures,
        to,
        promotion,
    })
}

fn piece(letter: u8) -> Option<Piece> {
    Piece::try_from(char::from(letter.to_ascii_lowercase())).ok()
}

fn file(letter: u8) -> Option<File> {
    File::try_from(char::from(letter.to_ascii_lowercase())).ok()
}

fn rank(digit: u8) -> Option<Rank> {
    Rank::try_from(char::from(digit)).ok()
}

pub const ENGLISH: &str = "KQRBN";

pub fn is_piece_letter(letter: char) -> bool {
    letter.is_uppercase() && letter != 'O'
}

pub fn has_foreign_letter(word: &str) -> bool {
    word.contains(|letter| is_piece_letter(letter) && !ENGLISH.contains(letter))
}
