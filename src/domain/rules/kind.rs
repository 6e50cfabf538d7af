//! The list of all kinds of game.

use super::{Choices, Facts, OptionSpec, Rules, Side, StartError};

/// Makes all that lists the kinds. `$d` is a dollar sign, which a macro needs to define another.
macro_rules! kinds {
    ($d:tt $($module:ident::$kind:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Kind {
            $($kind,)*
        }

        /// A position of a kind chosen at run time. Its moves are text.
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub enum Position {
            $($kind(super::$module::$kind),)*
        }

        impl Kind {
            pub const ALL: [Kind; [$(Kind::$kind),*].len()] = [$(Kind::$kind),*];

            pub const fn facts(self) -> &'static Facts {
                match self {
                    $(Kind::$kind => &super::$module::$kind::FACTS,)*
                }
            }

            pub(super) fn start(self, options: &Choices, text: Option<&str>, seed: u32) -> Result<Position, StartError> {
                match self {
                    $(Kind::$kind => Rules::start(options, text, seed).map(Position::$kind),)*
                }
            }

            /// Reads a position that was accepted earlier, without judging it again.
            pub fn restore(self, options: &Choices, text: &str) -> Option<Position> {
                match self {
                    $(Kind::$kind => Rules::restore(options, text).map(Position::$kind),)*
                }
            }
        }

        impl Position {
            pub fn kind(&self) -> Kind {
                match self {
                    $(Position::$kind(_) => Kind::$kind,)*
                }
            }
        }

        /// Expands `body` for each kind, with `wrap` as the way back into a [`Position`].
        macro_rules! each_kind {
            ($d position:expr, $d rules:ident $d(, $d wrap:ident)? => $d body:expr) => {
                match $d position {
                    $(Position::$kind($d rules) => {
                        $d(let $d wrap = Position::$kind;)?
                        $d body
                    })*
                }
            };
        }
    };
}

kinds! { $
    tic_tac_toe::TicTacToe,
    ultimate::Ultimate,
    chess::Chess,
}

/// The bytes of the longest move of any kind.
pub(super) const LONGEST_MOVE: usize = {
    let (mut longest, mut kinds) = (0, Kind::ALL.as_slice());
    while let [kind, rest @ ..] = kinds {
        if kind.facts().longest_move > longest {
            longest = kind.facts().longest_move;
        }
        kinds = rest;
    }
    longest
};

impl Kind {
    pub fn name(self) -> &'static str {
        self.facts().name
    }

    /// Reads a kind's name, in any letter case and with anything or nothing between its words.
    pub fn from_name(name: &str) -> Option<Kind> {
        fn letters(text: &str) -> impl Iterator<Item = u8> {
            let letters = text.bytes().filter(|byte| !b"-_ ".contains(byte));
            letters.map(|byte| byte.to_ascii_lowercase())
        }
        (Kind::ALL.into_iter()).find(|kind| letters(kind.name()).eq(letters(name)))
    }

    pub fn side_names(self) -> [&'static str; 2] {
        self.facts().sides
    }

    pub fn side_name(self, side: Side) -> &'static str {
        self.side_names()[side as usize]
    }

    pub fn side_named(self, name: &str) -> Option<Side> {
        Side::BOTH
            .into_iter()
            .find(|&side| self.side_name(side) == name)
    }

    pub fn option(self, name: &str) -> Option<&'static OptionSpec> {
        self.facts().options.iter().find(|spec| spec.name == name)
    }
}
