//! Chess by the FIDE Laws, and Chess960.
//!
//! A move is [`written`] down, [`resolve`]d to one piece, and passes the [`checks`] or the rules of
//! [`castling`]; then come the [`endings`]. `cozy_chess` supplies the board and the move generator,
//! and never sees unchecked input.

pub mod attacks;
mod castling;
mod checks;
mod endings;
pub mod epd;
mod fen;
mod illegal;
pub mod letters;
mod resolve;
mod unwinnable;
mod written;

#[cfg(test)]
mod tests;

use cozy_chess::{Board, Color, File, Move, Piece, Square};

pub use castling::Wing;
pub use endings::{can_mate, repetition_key};
use illegal::IllegalMove;
pub use illegal::{Placed, name, player};

use super::{
    Choices, Detail, DetailValue, Facts, MoveError, MoveText, OptionSpec, Prospect, Reason, Rules,
    Side, StartError, Status, Values, key_of, short_text,
};
use checks::LegalMove;
use written::WrittenMove;

pub const CHESS960: OptionSpec = OptionSpec {
    name: "chess960",
    values: Values::Switch { is_random: true },
    description: "Plays Chess960. Unless you give a position, the start is a random one of the 960.",
    help: "play Chess960, from a random one of its starting positions",
};
const AUTO_CLAIM: OptionSpec = OptionSpec {
    name: "auto_claim",
    values: Values::Switch { is_random: false },
    description: "Ends the game in a draw at threefold repetition or fifty moves, without waiting for a claim.",
    help: "end in a draw at threefold repetition or fifty moves, without waiting for a claim",
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chess {
    board: Board,
    /// Kept here because the board's own counters stop at 100 and 65,535.
    halfmove_clock: u32,
    fullmove_number: u32,
    /// Repetition keys of earlier positions, back to the last capture or pawn move.
    earlier: Vec<u64>,
    chess960: bool,
    auto_claim: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChessMove {
    /// Any move but castling.
    Step(Move),
    Castle(Wing),
}

impl ChessMove {
    /// Converts a move from the generator, which writes castling as the king taking its rook.
    pub fn generated(board: &Board, mv: Move) -> ChessMove {
        if board.colors(board.side_to_move()).has(mv.to) {
            ChessMove::Castle(Wing::towards(mv.from.file(), mv.to.file()))
        } else {
            ChessMove::Step(mv)
        }
    }
}

impl Chess {
    pub fn standard() -> Chess {
        Chess::new(Board::startpos(), false)
    }

    /// One of the 960 starts, by its number modulo 960.
    pub fn chess960(number: u32) -> Chess {
        Chess::new(Board::chess960_startpos(number % 960), true)
    }

    fn new(board: Board, chess960: bool) -> Chess {
        Chess {
            board,
            halfmove_clock: 0,
            fullmove_number: 1,
            earlier: Vec::new(),
            chess960,
            auto_claim: false,
        }
    }

    fn with_auto_claim(self, auto_claim: bool) -> Chess {
        Chess { auto_claim, ..self }
    }

    pub fn board(&self) -> &Board {
        &self.board
    }

    /// The position after a null move, which a variation may show. None in check.
    pub fn passed(&self) -> Option<Chess> {
        Some(Chess {
            board: self.board.null_move()?,
            halfmove_clock: self.halfmove_clock + 1,
            fullmove_number: self.fullmove_number + self.side_to_move() as u32,
            earlier: Vec::new(),
            ..*self
        })
    }

    pub fn is_check(&self) -> bool {
        !self.board.checkers().is_empty()
    }

    pub fn is_chess960(&self) -> bool {
        self.chess960
    }

    /// Plies since the last capture or pawn move.
    pub fn halfmove_clock(&self) -> u32 {
        self.halfmove_clock
    }

    /// The [`repetition_key`]s of the positions that could still recur, oldest first.
    pub fn earlier_keys(&self) -> &[u64] {
        &self.earlier
    }

    pub fn fullmove_number(&self) -> u32 {
        self.fullmove_number
    }

    /// The generator's form of `mv`; none for castling without the right.
    fn board_move(&self, mv: ChessMove) -> Option<Move> {
        match mv {
            ChessMove::Step(mv) => Some(mv),
            ChessMove::Castle(wing) => castling::king_takes_rook(&self.board, wing),
        }
    }

    fn after(&self, legal: LegalMove) -> Chess {
        let mut earlier = Vec::with_capacity(self.earlier.len() + 1);
        earlier.extend_from_slice(&self.earlier);
        let mut next = Chess {
            board: self.board.clone(),
            earlier,
            ..*self
        };
        next.make(legal);
        next
    }

    fn make(&mut self, legal: LegalMove) {
        self.remember_position();
        self.board.play_unchecked(legal.into());
        self.halfmove_clock += 1;
        self.fullmove_number += u32::from(self.board.side_to_move() == Color::White);
        if self.board.halfmove_clock() == 0 {
            self.halfmove_clock = 0;
            self.earlier.clear();
        }
    }
}

impl Rules for Chess {
    type Move = ChessMove;

    const FACTS: Facts = Facts {
        name: "chess",
        title: "Chess",
        sides: ["white", "black"],
        options: &[CHESS960, AUTO_CLAIM],
        refusals: &[illegal::REFUSALS],
        longest_move: "Qa1xb2#".len(),
        move_format: "An answer has UCI, such as `g1f3`. A request may also use SAN (`Nf3`) or long algebraic (`Ng1-f3`).",
        position_format: "FEN.",
        board_turns: true,
        block_size: None,
        has_centipawns: true,
    };

    fn start(options: &Choices, text: Option<&str>, seed: u32) -> Result<Self, StartError> {
        let start = match (text, options.is_on(&CHESS960)) {
            (Some(text), chess960) => Chess::from_fen(text, chess960)?.checked()?,
            (None, true) => Chess::chess960(seed),
            (None, false) => Chess::standard(),
        };
        Ok(start.with_auto_claim(options.is_on(&AUTO_CLAIM)))
    }

    fn restore(options: &Choices, text: &str) -> Option<Self> {
        let position = Chess::from_fen(text, options.is_on(&CHESS960)).ok()?;
        Some(position.with_auto_claim(options.is_on(&AUTO_CLAIM)))
    }

    fn options(&self) -> Choices {
        Choices::default()
            .with(CHESS960.name, self.chess960)
            .with(AUTO_CLAIM.name, self.auto_claim)
    }

    fn side_to_move(&self) -> Side {
        Side::BOTH[self.board.side_to_move() as usize]
    }

    fn status(&self) -> Status {
        self.automatic_ending()
            .map_or(Status::ToMove(self.side_to_move()), Status::Over)
    }

    fn legal_moves(&self) -> Vec<ChessMove> {
        let mut moves = Vec::with_capacity(48);
        self.board.generate_moves(|found| {
            moves.extend(
                found
                    .into_iter()
                    .map(|mv| ChessMove::generated(&self.board, mv)),
            );
            false
        });
        moves
    }

    fn read_move(&self, text: &str) -> Result<ChessMove, MoveError> {
        let written = written::read(text)?;
        let resolved = resolve::resolve(&self.board, self.chess960, written);
        if let WrittenMove::Step(step) = written
            && letters::may_name_a_piece(&self.board, step, resolved.as_ref().ok().copied())
        {
            return Err(written::foreign_letter(text));
        }
        Ok(resolved?)
    }

    fn play(&self, mv: ChessMove) -> Result<Chess, MoveError> {
        Ok(self.after(checks::judge(&self.board, mv)?))
    }

    fn advance(&mut self, mv: ChessMove) -> Result<(), MoveError> {
        self.make(checks::judge(&self.board, mv)?);
        Ok(())
    }

    fn replay(&self, mv: ChessMove) -> Option<Chess> {
        Some(self.after(LegalMove::generated(&self.board, self.board_move(mv)?)?))
    }

    fn move_text(&self, mv: ChessMove) -> MoveText {
        let Some(mut step) = self.board_move(mv) else {
            return MoveText::new();
        };
        if let (ChessMove::Castle(wing), false) = (mv, self.chess960) {
            step.to = Square::new(wing.king_file(), step.to.rank());
        }
        let mut text = MoveText::new();
        for square in [step.from, step.to] {
            text.push(square.file().into());
            text.push(square.rank().into());
        }
        if let Some(piece) = step.promotion {
            text.push(piece.into());
        }
        text
    }

    fn notation(&self, mv: ChessMove) -> MoveText {
        match self.board_move(mv).filter(|&mv| self.board.is_legal(mv)) {
            Some(legal) => short_text(cozy_chess::util::display_san_move(&self.board, legal)),
            None => self.move_text(mv),
        }
    }

    fn position_text(&self) -> String {
        self.fen()
    }

    fn board_rows(&self) -> Vec<String> {
        let letter =
            |file, rank| fen::letter_on(&self.board, Square::new(file, rank)).unwrap_or('.');
        let row = |&rank| File::ALL.iter().map(|&file| letter(file, rank)).collect();
        cozy_chess::Rank::ALL.iter().rev().map(row).collect()
    }

    fn details(&self, claimable_draw: Option<Reason>) -> Vec<Detail> {
        vec![
            Detail(
                "check",
                "Whether the side to move is in check.",
                DetailValue::Flag(self.is_check()),
            ),
            Detail(
                "claimable_draw",
                "The draw that the side to move can claim now: `threefold_repetition`, `fifty_moves` or null.",
                DetailValue::Text(claimable_draw.map(Reason::name)),
            ),
        ]
    }

    fn key(&self) -> u64 {
        let board = &self.board;
        let [white, black] = Color::ALL.map(|color| board.castle_rights(color));
        let en_passant = endings::usable_en_passant(board).map(Square::file);
        let files = [white.short, white.long, black.short, black.long, en_passant];
        let rights = (files.into_iter()).fold(board.side_to_move() as u64, |all, file| {
            all << 4 | file.map_or(8, |file| file as u64)
        });
        let pieces = Piece::ALL.map(|piece| board.pieces(piece).0);
        key_of(
            pieces
                .into_iter()
                .chain([board.colors(Color::White).0, rights]),
        )
    }

    fn move_number(&self, mv: ChessMove) -> u16 {
        self.board_move(mv).map_or(
            0,
            |Move {
                 from,
                 to,
                 promotion,
             }| {
                promotion.map_or(0, |piece| piece as u16) << 12 | (from as u16) << 6 | to as u16
            },
        )
    }

    fn claimable_draw(&self) -> Option<Reason> {
        self.grounds_for_claim()
    }

    fn prospect(&self, side: Side, nodes: u32) -> Prospect {
        unwinnable::prospect(&self.board, Color::ALL[side as usize], nodes)
    }
}
