//! Scopes: the parts of an account's rights that one of its tokens can have.

use std::fmt;

use strum::{IntoStaticStr, VariantArray};

use super::invalid::Invalid;
use super::{excerpt, listed};

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Scope {
    Read,
    Play,
    Archive,
    Organise,
    Webhooks,
    Account,
    Admin,
}

/// What a client that was written for Lichess gets for each of that site's scopes.
const LICHESS: [(&str, Scope); 9] = [
    ("bot:play", Scope::Play),
    ("board:play", Scope::Play),
    ("challenge:read", Scope::Read),
    ("challenge:write", Scope::Play),
    ("challenge:bulk", Scope::Play),
    ("preference:read", Scope::Read),
    ("study:write", Scope::Archive),
    ("tournament:write", Scope::Organise),
    ("web:mod", Scope::Admin),
];
/// Lichess's scopes for features that Plyboard lacks. Asking for one adds nothing.
const LICHESS_ONLY: &str = "preference:write email:read study:read tournament:read racer:write \
    puzzle:read puzzle:write team:read team:write team:lead follow:read follow:write msg:write \
    engine:read engine:write";

impl Scope {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// By our name for it or Lichess's, in any letter case.
    pub fn parse(text: &str) -> Result<Scope, Invalid> {
        let ours = Scope::VARIANTS.iter().map(|&scope| (scope.name(), scope));
        let idle = LICHESS_ONLY.split(' ').map(|name| (name, Scope::Read));
        let mut known = ours.chain(LICHESS).chain(idle);
        match known.find(|(name, _)| name.eq_ignore_ascii_case(text.trim())) {
            Some((_, scope)) => Ok(scope),
            None => Err(Invalid::Request(format!(
                "There is no scope \"{}\". The scopes are {}.",
                excerpt(text),
                listed(Scope::VARIANTS, "and")
            ))),
        }
    }

    /// It completes "This token may".
    pub fn allows(self) -> &'static str {
        match self {
            Scope::Read => "read the account's games, events and unlisted imports",
            Scope::Play => "play, challenge, join tournaments, and read and send messages",
            Scope::Archive => "import, correct, annotate and review games",
            Scope::Organise => "create and run tournaments",
            Scope::Webhooks => "have the account's events sent to addresses of its choice",
            Scope::Account => "make and revoke tokens, and change or close the account",
            Scope::Admin => "do all that an admin may do, to any account or game",
        }
    }

    const fn bit(self) -> u8 {
        1 << self as u8
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A set of scopes, which always has `read`. It displays as their names, with spaces between.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scopes(u8);

impl Scopes {
    pub const ALL: Scopes = Scopes((1 << Scope::VARIANTS.len()) - 1);

    pub fn named<'a>(names: impl IntoIterator<Item = &'a str>) -> Result<Scopes, Invalid> {
        names.into_iter().map(Scope::parse).collect()
    }

    pub fn has(self, scope: Scope) -> bool {
        self.0 & scope.bit() != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Scope> {
        let all = Scope::VARIANTS.iter().copied();
        all.filter(move |&scope| self.has(scope))
    }

    /// The first of these scopes that `held` lacks.
    pub fn first_missing_from(self, held: Scopes) -> Option<Scope> {
        self.iter().find(|&scope| !held.has(scope))
    }

    /// The scopes of Lichess's that these amount to.
    pub fn lichess_names(self) -> impl Iterator<Item = &'static str> {
        let all = LICHESS.into_iter();
        all.filter_map(move |(name, scope)| self.has(scope).then_some(name))
    }
}

impl FromIterator<Scope> for Scopes {
    fn from_iter<T: IntoIterator<Item = Scope>>(scopes: T) -> Scopes {
        let bits = scopes.into_iter().map(Scope::bit);
        Scopes(bits.fold(Scope::Read.bit(), |all, bit| all | bit))
    }
}

impl fmt::Display for Scopes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.iter().map(Scope::name)).join(" "))
    }
}
