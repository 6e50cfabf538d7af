//! The names of chess openings, from Lichess's public-domain list as the `esca` crate carries it.

use esca::{CLASSIC, Variant};

use super::rules::{Position, Rules};

/// No later position is named, so that naming a game costs the same however long it is.
pub const LAST_NAMED_PLY: u32 = 200;
/// Of any position in the list.
const FEWEST_PIECES: u32 = 22;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Opening {
    pub eco: &'static str,
    pub name: &'static str,
    pub ply: u32,
}

/// "Sicilian Defense" for "Sicilian Defense: Najdorf Variation".
pub fn family(name: &str) -> &str {
    name.split_once(':').map_or(name, |(family, _)| family)
}

/// Follows a game for as long as it may still reach a named position.
#[derive(Clone, Debug, Default)]
pub struct Namer {
    position: Option<esca::Position>,
    ply: u32,
    /// The last named position so far.
    pub opening: Option<Opening>,
}

impl Namer {
    /// `moves` are in their stored spelling.
    pub fn after<'a>(start: &Position, moves: impl Iterator<Item = &'a str>) -> Namer {
        let mut namer = Namer::default();
        if let Position::Chess(chess) = start
            && !chess.is_chess960()
        {
            let position = esca::Position::from_fen(&chess.position_text()).ok();
            namer.reach(position.filter(|position| CLASSIC.validate(position).is_ok()));
        }
        for mv in moves.take(LAST_NAMED_PLY as usize) {
            namer.play(mv);
        }
        namer
    }

    pub fn play(&mut self, stored: &str) {
        let Some(before) = self.position.take() else {
            return;
        };
        // Only castling needs the position to be read, which costs five times as much.
        let plain = stored
            .parse()
            .ok()
            .filter(|&mv| before.is_legal(&CLASSIC, mv));
        let mv = plain.or_else(|| before.parse_uci(&CLASSIC, stored).ok());
        self.ply += 1;
        self.reach(mv.map(|mv| before.play(&CLASSIC, mv)));
    }

    fn reach(&mut self, position: Option<esca::Position>) {
        self.position = position
            .filter(|at| at.occupied().len() >= FEWEST_PIECES && self.ply <= LAST_NAMED_PLY);
        if let Some(esca::openings::Opening { eco, name }) =
            self.position.as_ref().and_then(esca::openings::lookup)
        {
            self.opening = Some(Opening {
                eco,
                name,
                ply: self.ply,
            });
        }
    }
}

/// Reads the list, which the first game of chess would otherwise wait for.
pub fn prepare() {
    esca::openings::count();
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::game::Line;
    use crate::domain::rules::{Choices, Kind};

    fn named(options: Choices, moves: &str) -> Option<(&'static str, u32)> {
        let fen = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
        let start = options.start(Kind::Chess, Some(fen), 0).unwrap();
        let (_, moves) = Line::recorded(start.clone(), moves.split_whitespace()).unwrap();
        let opening = Namer::after(&start, moves.iter().map(|mv| mv.as_str())).opening;
        opening.map(|opening| (opening.eco, opening.ply))
    }

    #[test]
    fn a_game_has_the_name_of_the_last_named_position_that_it_reached() {
        let najdorf = "e4 c5 Nf3 d6 d4 cxd4 Nxd4 Nf6 Nc3 a6";
        for (moves, expected) in [
            ("", None),
            (&format!("{najdorf} Rb1 Ra7"), Some(("B90", 10))),
            (
                "Nf3 Nf6 Ng1 Ng8 Nf3 c5 e4 d6 d4 cxd4 Nxd4 Nf6 Nc3 a6",
                Some(("B90", 14)),
            ),
            ("e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 O-O Be7", Some(("C84", 10))),
        ] {
            assert_eq!(named(Choices::default(), moves), expected, "{moves}");
        }
        assert_eq!(
            named(Choices::default().with("chess960", true), najdorf),
            None
        );
    }
}
