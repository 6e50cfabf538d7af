//! The pieces' letters in other languages. Some are also files, so `Cxd5` may be a knight's move.

use cozy_chess::{Board, Piece};

use super::resolve::resolve;
pub use super::written::has_foreign_letter;
use super::written::{ENGLISH, Mover, WrittenMove, WrittenStep, is_piece_letter};
use super::{ChessMove, IllegalMove, checks};

const PIECES: [Piece; 5] = [
    Piece::King,
    Piece::Queen,
    Piece::Rook,
    Piece::Bishop,
    Piece::Knight,
];

pub struct Language {
    pub name: &'static str,
    /// For [`PIECES`].
    letters: [&'static str; 5],
}

const fn language(name: &'static str, letters: [&'static str; 5]) -> Language {
    Language { name, letters }
}

pub const LANGUAGES: &[Language] = &[
    language("German or Scandinavian", ["K", "D", "T", "L", "S"]),
    language("Spanish or Italian", ["R", "D", "T", "A", "C"]),
    language("French", ["R", "D", "T", "F", "C"]),
    language("Portuguese", ["R", "D", "T", "B", "C"]),
    language("Dutch", ["K", "D", "T", "L", "P"]),
    language("Polish", ["K", "H", "W", "G", "S"]),
    language("Czech or Slovak", ["K", "D", "V", "S", "J"]),
    language("Hungarian", ["K", "V", "B", "F", "H"]),
    language("Romanian", ["R", "D", "T", "N", "C"]),
    language("Finnish", ["K", "D", "T", "L", "R"]),
    language("Icelandic", ["K", "D", "H", "B", "R"]),
    language("Turkish", ["Ş", "V", "K", "F", "A"]),
    language("Russian", ["Кр", "Ф", "Л", "С", "К"]),
];

impl Language {
    /// A move with English letters. None if it has a capital that is no piece in this language.
    pub fn translate(&self, mut word: &str) -> Option<String> {
        let mut english = String::new();
        while let Some((before, rest)) = word.find(is_piece_letter).map(|at| word.split_at(at)) {
            let mut letters = self.letters.iter().zip(ENGLISH.chars());
            let (after, letter) =
                letters.find_map(|(own, letter)| Some((rest.strip_prefix(own)?, letter)))?;
            english.push_str(before);
            english.push(letter);
            word = after;
        }
        Some(english + word)
    }
}

/// Whether the capital that was read as a file may mean a piece: the pawn's move is then written as
/// nobody writes it, or that piece can make the move too.
pub(super) fn may_name_a_piece(
    board: &Board,
    step: WrittenStep,
    as_read: Option<ChessMove>,
) -> bool {
    let Some(file) = step.from_file.filter(|_| step.has_capital_file) else {
        return false;
    };
    let capital = [char::from(file).to_ascii_uppercase() as u8];
    let all = LANGUAGES
        .iter()
        .flat_map(|language| language.letters.iter().zip(PIECES));
    let mut pieces = all.filter(|(letter, _)| letter.as_bytes() == capital);
    pieces.any(|(_, piece)| {
        let by_piece = WrittenStep {
            mover: Mover::Named(piece),
            from_file: None,
            ..step
        };
        let can_move = match resolve(board, false, WrittenMove::Step(by_piece)) {
            Ok(mv) => Some(mv) != as_read && checks::judge(board, mv).is_ok(),
            Err(refusal) => matches!(refusal, IllegalMove::Ambiguous { .. }),
        };
        can_move || (step.from_rank.is_none() && file == step.to.file())
    })
}
