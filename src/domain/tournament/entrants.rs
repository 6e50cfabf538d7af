//! Who takes part: joining, leaving and coming back.

use std::collections::{BTreeMap, HashSet};

use strum::{EnumString, IntoStaticStr, VariantArray};

use super::{Result, Tournament, TournamentError};
use crate::domain::account::{ANONYMOUS, AccountName};
use crate::domain::game::Level;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Player {
    Account(AccountName),
    Bot(Level),
    /// Someone who plays over the board, and has a name but no account.
    Guest,
    /// An account that has been erased.
    Anonymous,
}

impl Player {
    pub fn account(self) -> Option<AccountName> {
        match self {
            Player::Account(account) => Some(account),
            Player::Bot(_) | Player::Guest | Player::Anonymous => None,
        }
    }

    pub fn bot(self) -> Option<Level> {
        match self {
            Player::Account(_) | Player::Guest | Player::Anonymous => None,
            Player::Bot(level) => Some(level),
        }
    }
}

/// Why an entrant is no longer paired. The names are stored and sent, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Withdrawal {
    Own,
    /// Two in a row, in a Swiss.
    Forfeits,
    /// By the organiser.
    Removed,
}

impl Withdrawal {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entrant {
    pub player: Player,
    pub name: String,
    /// An account's, at the start or at a late entry. A guest's is what the organiser gave.
    pub rating: Option<f64>,
    pub withdrawal: Option<Withdrawal>,
    /// The byes requested for rounds that are not yet paired: each round, with its score.
    pub byes: BTreeMap<u32, u32>,
}

impl Entrant {
    pub fn has_withdrawn(&self) -> bool {
        self.withdrawal.is_some()
    }
}

/// The ways to point at an entrant.
#[derive(Clone, Debug, PartialEq)]
pub enum Who {
    Player(Player),
    /// From 1.
    Number(u32),
    /// In any letter case.
    Name(String),
}

/// A field that is `None` stays as it is.
#[derive(Clone, Debug, PartialEq)]
pub struct GuestEdit {
    pub name: Option<String>,
    pub rating: Option<Option<f64>>,
}

impl Tournament {
    /// Those that have not withdrawn.
    pub fn accounts(&self) -> impl Iterator<Item = AccountName> {
        let present = self
            .entrants
            .iter()
            .filter(|entrant| !entrant.has_withdrawn());
        present.filter_map(|entrant| entrant.player.account())
    }

    /// Those that have come, left or been given a bye, or whose result the organiser has entered.
    pub fn accounts_affected_since(&self, before: &Tournament) -> Vec<AccountName> {
        let differing = |one: &Tournament, other: &Tournament| {
            let changed = (one.entrants.iter()).filter(|entrant| !other.entrants.contains(entrant));
            Vec::from_iter(changed.map(|entrant| entrant.player))
        };
        let mut players = [differing(self, before), differing(before, self)].concat();
        for (new, old) in self.pairings.iter().zip(&before.pairings) {
            if self.revision != before.revision && new.result != old.result {
                let places = [Some(new.first), new.second].into_iter().flatten();
                players.extend(places.map(|place| self.entrants[place].player));
            }
        }
        let mut seen = HashSet::new();
        let accounts = players.into_iter().filter_map(Player::account);
        accounts.filter(|&account| seen.insert(account)).collect()
    }

    /// The accounts that the organiser has removed, before the start or after it.
    pub fn removed_accounts(&self) -> impl Iterator<Item = AccountName> {
        let since_start = (self.entrants.iter())
            .filter(|entrant| entrant.withdrawal == Some(Withdrawal::Removed))
            .filter_map(|entrant| entrant.player.account());
        let listed = self.removed_early.iter().chain(&self.barred);
        listed.copied().chain(since_start)
    }

    /// Whether the account was removed or forfeited out, which the organiser may undo.
    pub fn has_put_out(&self, account: AccountName) -> bool {
        let place = self.place_of(Player::Account(account));
        let withdrawal = place.and_then(|place| self.entrants[place].withdrawal);
        withdrawal == Some(Withdrawal::Forfeits) || self.has_removed(account)
    }

    /// Lets a barred account join again, without entering it. Tells whether it was barred.
    pub fn unbar(&mut self, account: AccountName) -> Result<bool> {
        self.check_not_over()?;
        Ok(take_out(&mut self.barred, account))
    }

    fn has_removed(&self, account: AccountName) -> bool {
        self.removed_accounts().any(|removed| removed == account)
    }

    /// A Swiss takes late entries, and takes back an account that withdrew. A level may be entered many times.
    pub fn join(&mut self, player: Player, rating: Option<f64>) -> Result {
        self.check_not_over()?;
        if player.account().is_some_and(|own| self.has_removed(own)) {
            return Err(TournamentError::Removed);
        }
        if player.bot().is_some() && self.plan.over_the_board {
            return TournamentError::misfit("A built-in level cannot play over the board.");
        }
        let Some(place) = self.place_of(player).filter(|_| player.bot().is_none()) else {
            return self.add(player, self.name_for(player), rating);
        };
        if self.entrants[place].has_withdrawn() {
            self.check_entries_open()?;
        }
        self.entrants[place].withdrawal = None;
        Ok(())
    }

    /// The organiser's entry, which also lets back one who was removed.
    pub fn admit(&mut self, player: Player, rating: Option<f64>) -> Result {
        if player.bot().is_none() && self.place_of(player).is_some() {
            return self.readmit(&Who::Player(player));
        }
        self.removed_early
            .retain(|&removed| Some(removed) != player.account());
        self.join(player, rating)
    }

    /// Also in a round robin, since the organiser may have removed the wrong entrant.
    pub fn readmit(&mut self, who: &Who) -> Result {
        self.check_not_over()?;
        let place = self.find(who)?;
        if self.entrants[place].player == Player::Anonymous {
            return TournamentError::misfit("This entrant's account has been erased.");
        }
        self.entrants[place].withdrawal = None;
        Ok(())
    }

    /// The same name again is the same person, unless it comes with another rating.
    pub fn admit_guest(&mut self, name: &str, rating: Option<f64>) -> Result {
        self.check_not_over()?;
        if !self.plan.over_the_board {
            return TournamentError::misfit(
                "Only a tournament over the board takes entrants by name. This one takes accounts and levels.",
            );
        }
        let is_same = |known: &Entrant| {
            known.player == Player::Guest && (rating.is_none() || rating == known.rating)
        };
        match self.place_named(name) {
            Some(place) if is_same(&self.entrants[place]) => self.readmit(&Who::Name(name.into())),
            _ => self.add(Player::Guest, name.into(), rating),
        }
    }

    /// The number stays, since the rounds so far were paired by it.
    pub fn edit_guest(&mut self, who: &Who, edit: &GuestEdit) -> Result {
        let place = self.find(who)?;
        if self.entrants[place].player != Player::Guest {
            return TournamentError::misfit(
                "Only someone who was entered by name can be corrected. An account has its own name and rating.",
            );
        }
        if let Some(name) = &edit.name {
            self.check_name_free(name, Some(place))?;
            self.entrants[place].name.clone_from(name);
        }
        if let Some(rating) = edit.rating {
            self.entrants[place].rating = rating;
        }
        Ok(())
    }

    /// A game in play goes on. Later ones are not paired in a Swiss, and are forfeited in a round robin.
    pub fn withdraw(&mut self, player: Player) -> Result {
        self.leave(&Who::Player(player), Withdrawal::Own)
    }

    /// Before the start, the entrant leaves the list.
    pub fn leave(&mut self, who: &Who, why: Withdrawal) -> Result {
        use Withdrawal::{Own, Removed};

        self.check_not_over()?;
        if let (&Who::Player(Player::Account(account)), Own) = (who, why)
            && take_out(&mut self.removed_early, account)
        {
            self.barred.push(account);
            return Ok(());
        }
        let place = self.find(who)?;
        let account = self.entrants[place].player.account();
        if self.started_at.is_none() {
            self.entrants.remove(place);
            self.removed_early
                .extend(account.filter(|_| why == Removed));
            return Ok(());
        }
        let withdrawal = &mut self.entrants[place].withdrawal;
        match (account, *withdrawal, why) {
            (Some(account), Some(Own), Removed) | (Some(account), Some(Removed), Own) => {
                *withdrawal = Some(Own);
                if !self.barred.contains(&account) {
                    self.barred.push(account);
                }
            }
            _ => *withdrawal = Some(why),
        }
        Ok(())
    }

    /// The entrant's index in the list.
    pub fn find(&self, who: &Who) -> Result<usize> {
        let place = match who {
            Who::Player(player) => self.place_of(*player),
            Who::Name(name) => self.place_named(name),
            Who::Number(_) if self.started_at.is_none() => {
                return Err(TournamentError::NoNumbersYet);
            }
            Who::Number(number) => (*number as usize).checked_sub(1),
        };
        let known = place.filter(|&place| place < self.entrants.len());
        known.ok_or(TournamentError::NoSuchEntrant)
    }

    fn add(&mut self, player: Player, name: String, rating: Option<f64>) -> Result {
        self.check_entries_open()?;
        self.check_name_free(&name, None)?;
        self.plan.check_room_for(self.entrants.len() + 1)?;
        self.entrants.push(Entrant {
            player,
            name,
            rating,
            withdrawal: None,
            byes: BTreeMap::new(),
        });
        Ok(())
    }

    fn check_entries_open(&self) -> Result {
        if self.started_at.is_some() && !self.plan.format.is_swiss() {
            return Err(TournamentError::Started);
        }
        Ok(())
    }

    fn check_name_free(&self, name: &str, own_place: Option<usize>) -> Result {
        match self.place_named(name) {
            Some(place) if Some(place) != own_place => Err(TournamentError::NameTaken(
                self.entrants[place].name.clone(),
            )),
            _ => Ok(()),
        }
    }

    fn name_for(&self, player: Player) -> String {
        let plain = match player {
            Player::Account(account) => return account.to_string(),
            Player::Guest | Player::Anonymous => return ANONYMOUS.into(),
            Player::Bot(level) => level.name(),
        };
        let (mut name, mut copy) = (plain.clone(), 1);
        while self.entrants.iter().any(|entrant| entrant.name == name) {
            copy += 1;
            name = format!("{plain} ({copy})");
        }
        name
    }

    /// Of several, the last that has not withdrawn.
    fn place_of(&self, player: Player) -> Option<usize> {
        let places =
            (0..self.entrants.len()).filter(|&place| self.entrants[place].player == player);
        places.max_by_key(|&place| !self.entrants[place].has_withdrawn())
    }

    /// An account may have been renamed to a guest's name. It then means the guest, who has nothing else to go by.
    fn place_named(&self, name: &str) -> Option<usize> {
        let folded = |name: &str| name.to_lowercase().replace(['‘', '’'], "'");
        let name = folded(name);
        let places =
            (0..self.entrants.len()).filter(|&place| folded(&self.entrants[place].name) == name);
        places.min_by_key(|&place| self.entrants[place].player != Player::Guest)
    }
}

/// Tells whether the account was in the list.
fn take_out(accounts: &mut Vec<AccountName>, account: AccountName) -> bool {
    let found = accounts.iter().position(|&listed| listed == account);
    found.map(|index| accounts.remove(index)).is_some()
}
