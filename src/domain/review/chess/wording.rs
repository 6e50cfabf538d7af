//! Sentences for a line that takes material: which piece, on which square, is lost to what.

use cozy_chess::Piece;

use super::checks::threatened_mate;
use super::material::Trade;
use super::plies::{Ply, capture_of};
use super::tactics::{Lineup, Pattern, Tactic};
use crate::domain::listed;
use crate::domain::review::line::{Line, Role};
use crate::domain::rules::chess::attacks::placed;
use crate::domain::rules::chess::{Chess, Placed, name, player};

/// A line up to where its gain is safe, and what was found in it.
pub struct Gain<'a> {
    pub line: &'a Line<Chess>,
    pub plies: &'a [Ply<'a>],
    pub trade: Trade,
    pub tactics: &'a [Tactic],
}

impl Gain<'_> {
    /// The rest of a sentence that begins with the move played.
    pub fn predicate(&self) -> String {
        if let Some(&promotion) = self.trade.promotions.first() {
            return self.promotion(promotion);
        }
        let Some(tactic) = self.chief_tactic() else {
            return self.without_tactic();
        };
        let described = describe(self.line, self.plies, tactic);
        let winner = self.winner();
        match tactic.pattern {
            Pattern::Hanging(_) => format!("{} wins it{}", described, self.price()),
            _ => format!(
                "{}, and {winner} wins {}",
                described,
                self.prize(Some(tactic))
            ),
        }
    }

    /// The end of "Nb6+ was better: it wins a rook".
    pub fn summary(&self) -> String {
        match self.trade.promotions[..] {
            [] if self.plies[0].taken.is_some() => format!("wins {}", self.prize(None)),
            [] => format!("goes on to win {}", self.prize(None)),
            [0] => "promotes a pawn".into(),
            _ => "goes on to promote a pawn".into(),
        }
    }

    /// The first tactic that is aimed at a piece which is won, or else the first that clears the
    /// way. A hanging piece explains the line only if nothing else is won.
    fn chief_tactic(&self) -> Option<&Tactic> {
        let won = &self.trade.won;
        let is_won = |tactic: &&Tactic| won.iter().any(|&(ply, _)| tactic.capture == Some(ply));
        let fitting = self.tactics.iter().filter(|tactic| match tactic.pattern {
            Pattern::Hanging(taken) => won[..] == [(0, taken)] && !self.trade.opponent_promotes,
            _ => true,
        });
        fitting.clone().find(is_won).or(fitting.clone().next())
    }

    fn without_tactic(&self) -> String {
        let captures = self.plies.iter().rposition(|ply| ply.gain() > 0);
        let (length, prize) = (captures.map_or(1, |last| last + 1), self.prize(None));
        let cited = |word| self.line.cited(word, length);
        if self.plies[0].taken.is_none()
            && let Some(mate) = threatened_mate(&self.line.steps[0])
        {
            let (verb, first) = (self.line.role.verb(), self.line.first_move());
            let winner = self.winner();
            return format!("{verb} {first}, which threatens {mate}, and {winner} wins {prize}");
        }
        match self.line.role {
            Role::Refutation if self.trade.lost.is_empty() => {
                format!("loses {prize} {}", cited("to"))
            }
            Role::Refutation => format!("loses {prize} {}", cited("after")),
            Role::Best => format!("misses a chance to win {prize} {}", cited("with")),
        }
    }

    fn promotion(&self, index: usize) -> String {
        let moves = self.line.cited("with", index + 1);
        let square = self.plies[index].landed.square;
        match self.line.role {
            Role::Refutation => format!("lets a pawn promote on {square} {moves}"),
            Role::Best => format!("misses a chance to promote a pawn on {square} {moves}"),
        }
    }

    fn winner(&self) -> &'static str {
        player(self.line.start.board().side_to_move())
    }

    /// "the rook on a8 for a bishop", or "two pawns". `tactic` has been described already.
    fn prize(&self, tactic: Option<&Tactic>) -> String {
        let won = match self.trade.won[..] {
            _ if self.trade.opponent_promotes => return "material".into(),
            [(ply, piece)] if tactic.is_some_and(|tactic| self.names(tactic, ply, piece)) => {
                format!("the {}", name(piece.piece))
            }
            [(ply, piece)] if self.stands_still(ply, piece) => format!("the {piece}"),
            _ => counted(self.trade.won.iter().map(|(_, piece)| piece)),
        };
        won + &self.price()
    }

    fn price(&self) -> String {
        match self.trade.lost[..] {
            [] => String::new(),
            _ => format!(" for {}", counted(&self.trade.lost)),
        }
    }

    /// Whether the words for `tactic` name the `piece` that ply number `ply` takes, and no other
    /// of its type.
    fn names(&self, tactic: &Tactic, ply: usize, piece: Placed) -> bool {
        let named = match &tactic.pattern {
            Pattern::Fork(targets) => targets.clone(),
            Pattern::PinnedTarget(lineup)
            | Pattern::PinnedDefender(lineup)
            | Pattern::Skewer(lineup) => {
                vec![lineup.front, lineup.back]
            }
            Pattern::Discovery { target, .. }
            | Pattern::Hanging(target)
            | Pattern::Trapped(target) => vec![*target],
        };
        let alike = Vec::from_iter(named.iter().filter(|named| named.piece == piece.piece));
        matches!(alike[..], [only] if capture_of(self.plies, tactic.ply + 1, only.square) == Some(ply))
    }

    /// Whether `piece` is on its square from the start of the line until ply number `ply` takes it.
    fn stands_still(&self, ply: usize, piece: Placed) -> bool {
        (self.plies[..=ply].iter()).all(|ply| placed(ply.before, piece.square) == Some(piece))
    }
}

/// The rest of a sentence that begins with the move played. It says nothing of what is won.
pub fn describe(line: &Line<Chess>, plies: &[Ply], tactic: &Tactic) -> String {
    let verb = line.role.verb();
    let mv = line.steps[tactic.ply].notation();
    let (before, after) = (line.lead_in(tactic.ply), line.lead_in(tactic.ply + 1));
    let pin = match line.role {
        Role::Refutation => "runs into a pin",
        Role::Best => "misses a pin",
    };
    match &tactic.pattern {
        Pattern::Hanging(taken) => match line.role {
            Role::Refutation => format!("leaves the {taken} undefended: {mv}"),
            Role::Best => format!("misses the undefended {taken}: {mv}"),
        },
        Pattern::Fork(targets) => {
            let targets = listed(targets.iter().map(|target| format!("the {target}")), "and");
            format!("{verb} a fork: {before}{mv} attacks {targets}")
        }
        Pattern::PinnedTarget(Lineup {
            attacker,
            front,
            back,
        }) => {
            format!("{pin}: {after}the {attacker} pins the {front} to the {back}")
        }
        Pattern::PinnedDefender(Lineup { front, back, .. }) => {
            let square = plies[tactic.ply].landed.square;
            format!(
                "{pin}: {after}the {front} cannot take on {square} because it shields the {back}"
            )
        }
        Pattern::Skewer(Lineup {
            attacker,
            front,
            back,
        }) => {
            format!(
                "{verb} a skewer: {after}the {attacker} attacks the {front} with the {back} behind it"
            )
        }
        Pattern::Discovery { attacker, target } => {
            let attack = match target.piece {
                Piece::King => "check",
                _ => "attack",
            };
            format!(
                "{verb} a discovered {attack}: {before}{mv} opens the line from the {attacker} to the {target}"
            )
        }
        Pattern::Trapped(piece) => {
            let trap = match line.role {
                Role::Refutation => "gets a piece trapped",
                Role::Best => "misses a chance to trap a piece",
            };
            format!("{trap}: {after}the {piece} has no safe square")
        }
    }
}

/// "a rook and two pawns".
fn counted<'a>(pieces: impl IntoIterator<Item = &'a Placed>) -> String {
    let pieces = Vec::from_iter(pieces.into_iter().map(|placed| placed.piece));
    let phrase = |&piece: &Piece| {
        let count = pieces.iter().filter(|&&other| other == piece).count();
        let number = ["two", "three", "four", "five", "six", "seven"];
        match count {
            0 => None,
            1 => Some(format!("a {}", name(piece))),
            _ => Some(format!("{} {}s", number.get(count - 2)?, name(piece))),
        }
    };
    listed(Piece::ALL.iter().rev().filter_map(phrase), "and")
}
