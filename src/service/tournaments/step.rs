//! The changes that a request can make to a tournament.

use super::Tournaments;
use super::results::Consequences;
use crate::domain::game::Moment;
use crate::domain::tournament::{
    GuestEdit, PlanEdit, Player, ResultEntry, Tournament, Who, Withdrawal,
};
use crate::service::{Identity, Result, Right};
use crate::store::{accounts, ratings};

#[derive(Clone)]
pub enum Step {
    Join(Player),
    /// An entry by the organiser, who may also let back one who was removed.
    Admit(Player, Identity),
    AdmitGuest(String, Option<f64>),
    Readmit(Who, Identity),
    EditGuest(Who, GuestEdit),
    Leave(Who, Withdrawal),
    /// With no score, the request for that round is taken back.
    Bye {
        who: Who,
        round: u32,
        score: Option<u32>,
    },
    Edit(PlanEdit),
    EnterResult(ResultEntry, Identity),
    Start,
    NextRound,
    Finish,
    Cancel,
    /// Nothing but what is due.
    Advance,
}

impl Tournaments {
    /// None if it has to be tried again.
    pub(super) async fn take(
        &self,
        step: &Step,
        tournament: &mut Tournament,
        now: Moment,
    ) -> Result<Option<Consequences>> {
        match *step {
            Step::Join(player) => {
                let rating = self.rating_of(tournament, player).await?;
                tournament.join(player, rating)
            }
            Step::Admit(player, by) => {
                if only_lifts_bar(tournament, player, by)? {
                    return Ok(Some(Consequences::default()));
                }
                let rating = self.rating_of(tournament, player).await?;
                tournament.admit(player, rating)
            }
            Step::AdmitGuest(ref name, rating) => tournament.admit_guest(name, rating),
            Step::Readmit(ref who, by) => {
                let entrant = &tournament.entrants[tournament.find(who)?];
                let (player, is_out) = (entrant.player, entrant.has_withdrawn());
                if is_out && only_lifts_bar(tournament, player, by)? {
                    return Ok(Some(Consequences::default()));
                }
                tournament.readmit(who)
            }
            Step::EditGuest(ref who, ref edit) => tournament.edit_guest(who, edit),
            Step::Leave(ref who, why) => tournament.leave(who, why),
            Step::Bye {
                ref who,
                round,
                score,
            } => match score {
                Some(score) => tournament.request_bye(who, round, score),
                None => tournament.cancel_bye(who, round),
            },
            Step::Edit(ref edit) => tournament.edit(edit, now),
            Step::EnterResult(entry, by) => return self.enter_result(tournament, entry, by).await,
            Step::Start => {
                self.look_up_entrants(tournament).await?;
                tournament.start(now)
            }
            Step::NextRound => tournament.call_next_round(now),
            Step::Finish => tournament.finish(now),
            Step::Cancel => tournament.cancel(now),
            Step::Advance => Ok(()),
        }?;
        Ok(Some(Consequences::default()))
    }

    /// Withdraws closed and suspended accounts, and brings the ratings up to date until the numbers are given.
    pub(super) async fn look_up_entrants(&self, tournament: &mut Tournament) -> Result<()> {
        let names = Vec::from_iter(tournament.accounts());
        for account in accounts::named(&*self.db, &names).await? {
            if account.is_closed || account.is_suspended {
                tournament.withdraw(Player::Account(account.name))?;
            }
        }
        if tournament.started_at.is_none() {
            self.log.caught_up().await;
            let known = ratings::of(&*self.db, &names).await?;
            for entrant in &mut tournament.entrants {
                if let Some(account) = entrant.player.account() {
                    entrant.rating = Some(known.value(account, tournament.plan.terms.kind));
                }
            }
        }
        Ok(())
    }

    async fn rating_of(&self, tournament: &Tournament, player: Player) -> Result<Option<f64>> {
        let account = player.account();
        let known = ratings::of(&*self.db, account.as_slice()).await?;
        Ok(account.map(|account| known.value(account, tournament.plan.terms.kind)))
    }
}

/// Letting in a barred account only lifts the bar, since the account must join by itself.
///
/// The right is checked here, on the version that is changed. Otherwise one of two requests that
/// arrive together could lift the bar, and the other enter the account.
fn only_lifts_bar(tournament: &mut Tournament, player: Player, by: Identity) -> Result<bool> {
    by.check(Right::Enter(tournament, player))?;
    let Some(account) = player.account() else {
        return Ok(false);
    };
    Ok(tournament.unbar(account)? && by.account() != Some(account))
}
