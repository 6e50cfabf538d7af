//! [`Rules`] for a kind chosen at run time.

use super::{
    Choices, Detail, MoveError, MoveText, Position, Prospect, Reason, Rules, Side, Status,
};

/// A game at one of its positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Visit {
    pub key: u64,
    /// The number of the move that was played there, unless the game ended.
    pub next: Option<u16>,
}

impl Position {
    /// The options of a game that starts here.
    pub fn options(&self) -> Choices {
        each_kind!(self, rules => rules.options())
    }

    /// Reads another position of the same game, without judging it again.
    pub fn restore(&self, text: &str) -> Option<Position> {
        self.kind().restore(&self.options(), text)
    }

    pub fn side_to_move(&self) -> Side {
        each_kind!(self, rules => rules.side_to_move())
    }

    pub fn status(&self) -> Status {
        each_kind!(self, rules => rules.status())
    }

    /// The moves that [`Position::play`] accepts, in their stored spelling.
    pub fn legal_moves(&self) -> Vec<MoveText> {
        each_kind!(self, rules => rules.legal_moves().into_iter().map(|mv| rules.move_text(mv)).collect())
    }

    /// The same moves as a score sheet writes them, in the order that a reader looks for them.
    pub fn legal_notations(&self) -> Vec<MoveText> {
        let mut moves: Vec<_> = each_kind!(self, rules => rules.legal_moves().into_iter().map(|mv| rules.notation(mv)).collect());
        moves.sort_by_key(|text| (text.chars().next(), text.len(), *text));
        moves
    }

    /// Reads and judges a move as typed. Gives its stored spelling and the position after it.
    pub fn play(&self, typed: &str) -> Result<(MoveText, Position), MoveError> {
        each_kind!(self, rules, wrap => {
            let mv = rules.read_move(typed)?;
            let after = rules.play(mv)?;
            Ok((rules.move_text(mv), wrap(after)))
        })
    }

    /// [`Position::play`] in place. A refused move changes nothing.
    pub fn advance(&mut self, typed: &str) -> Result<MoveText, MoveError> {
        each_kind!(self, rules => {
            let mv = rules.read_move(typed)?;
            let text = rules.move_text(mv);
            rules.advance(mv)?;
            Ok(text)
        })
    }

    /// Repeats a stored move. Gives its notation and the position after it.
    pub fn replay(&self, stored: &str) -> Option<(MoveText, Position)> {
        each_kind!(self, rules, wrap => {
            let mv = rules.read_move(stored).ok()?;
            let after = rules.replay(mv)?;
            Some((rules.notation(mv), wrap(after)))
        })
    }

    /// Like [`Position::replay`], for when the notation, which is the dearer half, is not needed.
    pub fn after(&self, stored: &str) -> Option<Position> {
        each_kind!(self, rules, wrap => rules.replay(rules.read_move(stored).ok()?).map(wrap))
    }

    pub fn key(&self) -> u64 {
        each_kind!(self, rules => rules.key())
    }

    pub fn variant(&self) -> u8 {
        each_kind!(self, rules => rules.variant())
    }

    /// This position and the one after each stored move. None if a move does not fit.
    pub fn visits<'a>(&self, moves: impl Iterator<Item = &'a str>) -> Option<Vec<Visit>> {
        each_kind!(self, start => {
            let (mut at, mut visits) = (start.clone(), Vec::new());
            for stored in moves {
                let mv = at.read_move(stored).ok()?;
                visits.push(Visit { key: at.key(), next: Some(at.move_number(mv)) });
                at = at.replay(mv)?;
            }
            visits.push(Visit { key: at.key(), next: None });
            Some(visits)
        })
    }

    /// The legal moves by their numbers, each in its stored spelling and in notation.
    pub fn numbered_moves(&self) -> Vec<(u16, MoveText, MoveText)> {
        each_kind!(self, rules => {
            let numbered = |mv| (rules.move_number(mv), rules.move_text(mv), rules.notation(mv));
            rules.legal_moves().into_iter().map(numbered).collect()
        })
    }

    pub fn text(&self) -> String {
        each_kind!(self, rules => rules.position_text())
    }

    pub fn board_rows(&self) -> Vec<String> {
        each_kind!(self, rules => rules.board_rows())
    }

    pub fn details(&self, claimable_draw: Option<Reason>) -> Vec<Detail> {
        each_kind!(self, rules => rules.details(claimable_draw))
    }

    /// Grounds for a draw claim, even where an automatic ending has got there first.
    pub fn grounds_for_draw(&self) -> Option<Reason> {
        each_kind!(self, rules => rules.claimable_draw())
    }

    /// The draw that can be claimed here: none once the position itself ends the game.
    pub fn claimable_draw(&self) -> Option<Reason> {
        self.grounds_for_draw()
            .filter(|_| self.status().outcome().is_none())
    }

    /// Hopeless only if it is so for all of `sides`. A search for each may visit `nodes` positions.
    pub fn prospect(&self, sides: &[Side], nodes: u32) -> Prospect {
        let of = |&side| each_kind!(self, rules => rules.prospect(side, nodes));
        let hope = sides
            .iter()
            .map(of)
            .find(|&found| found != Prospect::Hopeless);
        hope.unwrap_or(Prospect::Hopeless)
    }
}
