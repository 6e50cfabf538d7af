use super::Side;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    TicTacToe,
    Ultimate,
    Chess,
}

impl Kind {
    pub const ALL: [Kind; 3] = [Kind::TicTacToe, Kind::Ultimate, Kind::Chess];

    pub fn name(self) -> &'static str {
        match self {
            Kind::TicTacToe => "tic_tac_toe",
            Kind::Ultimate => "ultimate",
            Kind::Chess => "chess",
        }
    }

    /// Reads a kind's name, with hyphens in place of underscores too.
    pub fn from_name(name: &str) -> Option<Kind> {
        let name = name.replace('-', "_");
        Kind::ALL.into_iter().find(|kind| kind.name() == name)
    }

    pub fn side_names(self) -> [&'static str; 2] {
        match self {
            Kind::TicTacToe | Kind::Ultimate => ["x", "o"],
            Kind::Chess => ["white", "black"],
        }
    }

    pub fn side_name(self, side: Side) -> &'static str {
        self.side_names()[side as usize]
    }

    pub fn side_named(self, name: &str) -> Option<Side> {
        Side::BOTH
            .into_iter()
            .find(|&side| self.side_name(side) == name)
    }
}
