//! What becomes of a game when an account is renamed or erased.

use std::ops::Range;
use std::sync::Arc;

use unicode_normalization::char::is_combining_mark;

use super::{Game, Moment, Name, Occupant, Seat, Setup, Tags};
use crate::domain::account::{ANONYMOUS, AccountName};
use crate::domain::rules::Side;
use crate::domain::words::Words;

/// How the tags about each side's player begin.
const SIDE_TAGS: [&str; 2] = ["White", "Black"];
/// The endings of those that say nothing of who it was.
const IMPERSONAL_TAGS: [&str; 3] = ["", "Elo", "RatingDiff"];
/// A name with fewer, such as `e4` or `1-0`, is not looked for in free text.
const FEWEST_LETTERS: usize = 3;

#[derive(Clone, Debug)]
pub struct Renaming {
    pub old: AccountName,
    /// None for an erasure.
    pub new: Option<AccountName>,
    /// The other names that the account has had.
    pub earlier: Vec<AccountName>,
    /// Only an erasure has it.
    pub display_name: Option<String>,
    /// What was stored before the account was opened is about a namesake.
    pub opened_at: Moment,
}

impl Renaming {
    pub fn is_erasure(&self) -> bool {
        self.new.is_none()
    }

    /// What stands where the old name stood.
    pub fn replacement(&self) -> &str {
        self.new.as_ref().map_or(ANONYMOUS, AccountName::as_str)
    }

    pub fn names(&self) -> impl Iterator<Item = &AccountName> {
        self.earlier.iter().chain([&self.old])
    }

    pub fn is_importer_of(&self, game: &Game) -> bool {
        let importer = game.header().importer;
        importer.is_some_and(|importer| self.is_name(importer.as_str()))
    }

    /// The game with the new name, at the same version. None if nothing in it changes.
    /// `game` has its notes, and `is_creator` tells whether the account created it.
    pub fn apply(&self, game: &Game, is_creator: bool) -> Option<Game> {
        let is_own = is_creator || self.is_importer_of(game);
        let mut setup = Setup::clone(game.setup());
        let mut seats = (*game.state.seats).clone();
        for side in Side::BOTH {
            if self.is_player(game, side, is_own) {
                // A seat that was joined later is open in the setup.
                if !setup.seats[side].is_open() {
                    self.reseat(&mut setup.seats[side]);
                }
                self.reseat(&mut seats[side]);
                self.retag(&mut setup.header.tags, SIDE_TAGS[side as usize]);
            }
        }
        if self.is_importer_of(game) {
            setup.header.importer = self.new;
        }
        if is_own && self.is_erasure() {
            self.erase_from_text(&mut setup);
        }
        // Names are equal in any letter case, and a renaming may change only that.
        let spelling = |setup: &Setup| setup.header.importer.map(|name| name.to_string());
        if (&setup, &seats) == (game.setup(), &*game.state.seats)
            && spelling(&setup) == spelling(game.setup())
        {
            return None;
        }
        let mut game = game.clone();
        Arc::make_mut(&mut game.created).seats = Arc::new(setup.seats.clone());
        (game.setup, game.state.seats) = (Arc::new(setup), Arc::new(seats));
        Some(game)
    }

    fn is_name(&self, text: &str) -> bool {
        self.names().any(|name| name.is_spelled(text))
    }

    /// A name that someone else typed may be a namesake's, so it takes more than that. Otherwise anyone
    /// could empty an archive of a player's name, by taking that name and then erasing their account.
    fn is_player(&self, game: &Game, side: Side, is_own: bool) -> bool {
        let (header, seat) = (game.header(), &game.state.seats[side]);
        if let Some(account) = seat.account() {
            return self.is_name(account.as_str());
        }
        let name = seat.name.as_ref().map_or("", Name::as_str);
        if is_own && self.is_erasure() && name != ANONYMOUS && self.erased(name) == ANONYMOUS {
            return true;
        }
        let may_be_export = game.is_imported() && header.created_at >= self.opened_at;
        let tag = format!("{}Account", SIDE_TAGS[side as usize]);
        let is_tagged = (header.tags.get_in_any_case(&tag)).is_some_and(|name| self.is_name(name));
        // Our NDJSON has no such tag, and no other format has the times of the moves.
        let is_ndjson = (game.setup.opening.iter()).any(|mv| mv.played_at.is_some());
        (may_be_export && is_tagged)
            || (self.is_name(name) && (is_own || (may_be_export && is_ndjson)))
    }

    fn reseat(&self, seat: &mut Seat) {
        if seat.account().is_some() {
            seat.occupant = self.new.map_or(Occupant::ERASED, Occupant::Account);
        }
        // A record's own way of writing a renamed player, such as their full name, stays.
        if self.is_erasure() || (seat.name.as_ref()).is_some_and(|name| self.is_name(name.as_str()))
        {
            seat.name = Some(Name::restore(self.replacement().into()));
        }
    }

    /// An erasure also removes tags such as `WhiteFideId`.
    fn retag(&self, tags: &mut Tags, side: &str) {
        let mut kept = Vec::new();
        for (tag, value) in tags.iter() {
            let ending = tag.split_at_checked(side.len());
            let ending = ending.filter(|(start, _)| start.eq_ignore_ascii_case(side));
            let is = |known: &str, ending: &str| known.eq_ignore_ascii_case(ending);
            let value = match ending.map(|(_, ending)| ending) {
                None => value,
                Some("") if self.is_erasure() => ANONYMOUS,
                Some(ending) if self.is_erasure() => {
                    if !IMPERSONAL_TAGS.iter().any(|known| is(known, ending)) {
                        continue;
                    }
                    value
                }
                Some(ending)
                    if (ending.is_empty() || is("Account", ending)) && self.is_name(value) =>
                {
                    self.replacement()
                }
                Some(_) => value,
            };
            kept.push((tag.into(), value.into()));
        }
        *tags = Tags::restore(kept);
    }

    /// From what the person wrote themselves. The players' tags follow the seats.
    fn erase_from_text(&self, setup: &mut Setup) {
        let header = &mut setup.header;
        let tags = header.tags.iter().map(|(tag, value)| {
            let is_player = SIDE_TAGS.contains(&tag);
            let value = if is_player {
                value.into()
            } else {
                self.erased(value)
            };
            (tag.into(), value)
        });
        header.tags = Tags::restore(tags.collect());
        let early = setup
            .opening
            .iter_mut()
            .flat_map(|mv| mv.note.as_deref_mut());
        let notes = early.chain(setup.later_notes.values_mut());
        let texts = notes.flat_map(|note| note.comment.iter_mut().chain(&mut note.variations));
        for text in texts.chain(&mut header.comment) {
            *text = self.erased(text);
        }
    }

    /// `text` without any of the person's names, whatever their case, accents and order of words.
    fn erased(&self, text: &str) -> String {
        let names = self.names().map(AccountName::as_str);
        let names = self.display_name.as_deref().into_iter().chain(names);
        let is_telling = |name: &&str| {
            !name.is_ascii()
                || name.bytes().filter(u8::is_ascii_alphabetic).count() >= FEWEST_LETTERS
        };
        names
            .filter(is_telling)
            .fold(text.into(), |text: String, name| without(&text, name))
    }
}

fn without(text: &str, name: &str) -> String {
    let (wanted, words) = (words_of(name), words_of(text));
    let (mut kept, mut copied) = (String::new(), 0);
    if wanted.is_empty() {
        return text.into();
    }
    for run in words.windows(wanted.len()) {
        let (start, end) = (run[0].1.start, run[run.len() - 1].1.end);
        if start >= copied && sorted(run) == sorted(&wanted) {
            kept.extend([&text[copied..start], ANONYMOUS]);
            copied = end;
        }
    }
    kept + &text[copied..]
}

/// Each in plain letters, with its place in `text`.
fn words_of(text: &str) -> Vec<(String, Range<usize>)> {
    let (mut words, mut start) = (Vec::new(), None);
    for (at, letter) in text.char_indices().chain([(text.len(), ' ')]) {
        if letter.is_alphanumeric() || is_combining_mark(letter) {
            start.get_or_insert(at);
        } else if let Some(start) = start.take() {
            words.push((Words::sorted(&text[start..at]), start..at));
        }
    }
    words
}

fn sorted(words: &[(String, Range<usize>)]) -> Vec<&str> {
    let mut plain = Vec::from_iter(words.iter().map(|(word, _)| word.as_str()));
    plain.sort_unstable();
    plain
}
