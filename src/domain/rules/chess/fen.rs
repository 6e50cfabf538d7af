//! FEN: X-FEN out; X-FEN, Shredder-FEN and EPD in.

use std::fmt::Write;

use cozy_chess::{
    Board, BoardBuilder, BoardBuilderError, Color, File, Piece, Rank, Square, get_king_moves,
};

use super::endings::usable_en_passant;
use super::illegal::player;
use super::{Chess, Wing, epd};
use crate::domain::excerpt;
use crate::domain::rules::PositionError;

/// Far above any game, and low enough that counting on from it cannot overflow.
const LARGEST_COUNTER: u32 = 999_999;

macro_rules! invalid {
    ($($message:tt)*) => {
        Err(PositionError(format!($($message)*)))
    };
}

impl Chess {
    /// Reads four to six fields or a line of EPD, refusing whatever the board could not hold.
    pub fn from_fen(text: &str, chess960: bool) -> Result<Chess, PositionError> {
        let fields = epd::fen_fields(text);
        let [placement, turn, castling, en_passant, counters @ ..] = &fields[..] else {
            return invalid!(
                "A FEN needs four fields or more: pieces, side to move, castling and en passant."
            );
        };
        if counters.len() > 2 {
            return invalid!("A FEN has at most six fields, not {}.", fields.len());
        }
        let mut builder = BoardBuilder::empty();
        read_placement(&mut builder, placement)?;
        builder.side_to_move = match *turn {
            "w" | "W" => Color::White,
            "b" | "B" => Color::Black,
            _ => return invalid!("The side to move is w or b, not \"{}\".", excerpt(turn)),
        };
        let kings = [
            check_army(&builder, Color::White)?,
            check_army(&builder, Color::Black)?,
        ];
        if get_king_moves(kings[0]).has(kings[1]) {
            return invalid!(
                "The kings on {} and {} stand next to each other.",
                kings[0],
                kings[1]
            );
        }
        for letter in castling.chars().filter(|_| !is_dash(castling)) {
            read_castling_right(&mut builder, letter, kings, chess960)?;
        }
        if !is_dash(en_passant) {
            let Ok(square) = en_passant.to_ascii_lowercase().parse() else {
                return invalid!(
                    "The en passant field is a square or -, not \"{}\".",
                    excerpt(en_passant)
                );
            };
            builder.en_passant = Some(square);
        }
        let mut board = build(&builder)?;
        if usable_en_passant(&board).is_none() && builder.en_passant.take().is_some() {
            board = build(&builder)?;
        }
        Ok(Chess {
            halfmove_clock: read_counter(counters.first(), "halfmove clock")?,
            fullmove_number: read_counter(counters.get(1), "move number")?.max(1),
            ..Chess::new(board, chess960)
        })
    }

    /// Refuses a position that the board can hold but that is no place to start from.
    pub(in crate::domain::rules) fn checked(self) -> Result<Chess, PositionError> {
        if self.board.checkers().len() > 2 {
            return invalid!(
                "The king is in check from more than two pieces, which no move can bring about."
            );
        }
        if self.halfmove_clock.max(self.fullmove_number) > LARGEST_COUNTER {
            return invalid!(
                "The halfmove clock and the move number can be at most {LARGEST_COUNTER}."
            );
        }
        Ok(self)
    }

    pub(super) fn fen(&self) -> String {
        let mut fen = String::with_capacity(90);
        for &rank in Rank::ALL.iter().rev() {
            let mut empty = 0;
            for file in File::ALL {
                match letter_on(&self.board, Square::new(file, rank)) {
                    Some(letter) => {
                        push_gap(&mut fen, std::mem::take(&mut empty));
                        fen.push(letter);
                    }
                    None => empty += 1,
                }
            }
            push_gap(&mut fen, empty);
            fen.push(if rank == Rank::First { ' ' } else { '/' });
        }
        fen.extend([self.board.side_to_move().into(), ' ']);
        for color in Color::ALL {
            fen.extend(
                [Wing::Kingside, Wing::Queenside]
                    .iter()
                    .filter_map(|&wing| self.castling_letter(color, wing)),
            );
        }
        if fen.ends_with(' ') {
            fen.push('-');
        }
        match usable_en_passant(&self.board) {
            Some(square) => fen.extend([' ', square.file().into(), square.rank().into()]),
            None => fen.push_str(" -"),
        }
        let _ = write!(fen, " {} {}", self.halfmove_clock, self.fullmove_number);
        fen
    }

    /// K or Q, unless another rook stands further out and the file must be named.
    fn castling_letter(&self, color: Color, wing: Wing) -> Option<char> {
        let file = wing.rook_file(&self.board, color)?;
        let rooks = self.board.colored_pieces(color, Piece::Rook)
            & Rank::First.relative_to(color).bitboard();
        let letter = match wing {
            Wing::Kingside if rooks.iter().all(|rook| rook.file() <= file) => 'k',
            Wing::Queenside if rooks.iter().all(|rook| rook.file() >= file) => 'q',
            _ => file.into(),
        };
        Some(in_case_of(color, letter))
    }
}

pub fn letter_on(board: &Board, square: Square) -> Option<char> {
    Some(in_case_of(
        board.color_on(square)?,
        board.piece_on(square)?.into(),
    ))
}

fn in_case_of(color: Color, letter: char) -> char {
    if color == Color::White {
        letter.to_ascii_uppercase()
    } else {
        letter
    }
}

fn color_of(letter: char) -> Color {
    if letter.is_ascii_uppercase() {
        Color::White
    } else {
        Color::Black
    }
}

fn push_gap(fen: &mut String, empty: u8) {
    if empty > 0 {
        fen.push(char::from(b'0' + empty));
    }
}

/// Word processors turn a lone hyphen into a longer dash.
fn is_dash(field: &str) -> bool {
    matches!(field, "-" | "–" | "—")
}

fn read_placement(builder: &mut BoardBuilder, placement: &str) -> Result<(), PositionError> {
    let ranks = placement.split('/').count();
    if ranks != 8 {
        return invalid!("A FEN has 8 ranks joined by /, not {ranks}.");
    }
    for (row, &rank) in placement.split('/').zip(Rank::ALL.iter().rev()) {
        let mut width = 0;
        for letter in row.chars() {
            if let '1'..='8' = letter {
                width += letter as usize - '0' as usize;
                continue;
            }
            let Ok(piece) = Piece::try_from(letter.to_ascii_lowercase()) else {
                return invalid!(
                    "Rank {rank} has {letter:?}, which is neither a piece nor a count from 1 to 8."
                );
            };
            if let Some(file) = File::try_index(width) {
                *builder.square_mut(Square::new(file, rank)) = Some((piece, color_of(letter)));
            }
            width += 1;
        }
        if width != 8 {
            return invalid!("Rank {rank} has {width} squares, but needs 8.");
        }
    }
    Ok(())
}

/// Checks one side's pieces and gives its king's square.
fn check_army(builder: &BoardBuilder, color: Color) -> Result<Square, PositionError> {
    let who = player(color);
    let squares_of = |piece| {
        Square::ALL
            .into_iter()
            .filter(move |&at| builder.square(at) == Some((piece, color)))
    };
    let kings: Vec<Square> = squares_of(Piece::King).collect();
    let [king] = kings[..] else {
        return invalid!("{who} has {} kings, but needs exactly one.", kings.len());
    };
    if let Some(square) =
        squares_of(Piece::Pawn).find(|at| matches!(at.rank(), Rank::First | Rank::Eighth))
    {
        return invalid!(
            "There is a pawn on {square}; pawns cannot stand on the first or last rank."
        );
    }
    let pawns = squares_of(Piece::Pawn).count();
    if pawns > 8 {
        return invalid!("{who} has {pawns} pawns, but can have at most 8.");
    }
    let pieces = builder
        .board
        .iter()
        .flatten()
        .filter(|(_, owner)| *owner == color)
        .count();
    if pieces > 16 {
        return invalid!("{who} has {pieces} pieces, but can have at most 16.");
    }
    Ok(king)
}

fn read_castling_right(
    builder: &mut BoardBuilder,
    letter: char,
    kings: [Square; 2],
    chess960: bool,
) -> Result<(), PositionError> {
    let color = color_of(letter);
    let (who, king, rank) = (
        player(color),
        kings[color as usize],
        Rank::First.relative_to(color),
    );
    let has_rook =
        |file: &File| builder.square(Square::new(*file, rank)) == Some((Piece::Rook, color));
    let rook = match letter.to_ascii_lowercase() {
        'k' => File::ALL
            .into_iter()
            .rfind(has_rook)
            .filter(|&file| file > king.file()),
        'q' => File::ALL
            .into_iter()
            .find(has_rook)
            .filter(|&file| file < king.file()),
        other => match File::try_from(other) {
            Ok(file) => Some(file).filter(has_rook),
            Err(_) => {
                return invalid!(
                    "The castling field has {letter:?}; it takes K, Q, k, q, file letters or -."
                );
            }
        },
    };
    if king.rank() != rank {
        return invalid!("{who} has the castling right {letter}, but the king is on {king}.");
    }
    let Some(rook) = rook else {
        return invalid!("{who} has the castling right {letter}, but no rook to castle with.");
    };
    if !chess960 && (king.file() != File::E || !matches!(rook, File::A | File::H)) {
        return invalid!(
            "{who} has the castling right {letter} with the king on {king} and the rook on {rook}{rank}, \
             which only Chess960 allows: drop the right or set the option chess960."
        );
    }
    let wing = Wing::towards(king.file(), rook);
    let rights = builder.castle_rights_mut(color);
    let right = if wing == Wing::Kingside {
        &mut rights.short
    } else {
        &mut rights.long
    };
    match right.replace(rook) {
        Some(_) => invalid!("{who} has the {wing} castling right twice."),
        None => Ok(()),
    }
}

fn build(builder: &BoardBuilder) -> Result<Board, PositionError> {
    let (mover, waiter) = (player(builder.side_to_move), player(!builder.side_to_move));
    builder.build().or_else(|error| match (error, builder.en_passant) {
        (BoardBuilderError::InvalidEnPassant, Some(square)) => {
            invalid!("The en passant square is {square}, but no pawn of {waiter}'s can just have passed it.")
        }
        // Every other cause of this error has been ruled out by now.
        (BoardBuilderError::InvalidBoard, _) => {
            invalid!("{waiter}'s king is in check with {mover} to move, so it could be taken.")
        }
        (other, _) => invalid!("{other}"),
    })
}

fn read_counter(field: Option<&&str>, name: &str) -> Result<u32, PositionError> {
    let Some(text) = field else { return Ok(0) };
    match text.parse::<u32>() {
        Ok(count) if count <= 2 * LARGEST_COUNTER => Ok(count),
        _ => invalid!(
            "The {name} is a whole number from 0 to {LARGEST_COUNTER}, not \"{}\".",
            excerpt(text)
        ),
    }
}
