//! Corrections to a finished game's record, and notes on its moves.

use std::sync::Arc;

use chrono::NaiveDate;

use super::{Game, ImportId, Invalid, Name, Note, RecordedMove, Setup};
use crate::domain::account::AccountName;
use crate::domain::rules::{Outcome, PerSide, Reason, Side};

#[derive(Clone, Debug)]
pub enum Edit {
    /// For an imported game.
    Correct(Correction),
    /// The ply is one of the game's, from 1.
    Annotate(u32, Note),
    /// Takes what another record of the same moves says. A game that was played here takes just the notes.
    Replace(Box<Setup>),
    /// Gives an imported game to another import, and to the account that made it.
    HandOver(ImportId, Option<AccountName>),
}

/// The outer `None` leaves a field as it is, and the inner one clears it.
#[derive(Clone, Debug, Default)]
pub struct Correction {
    pub names: PerSide<Option<Option<Name>>>,
    pub tags: Vec<(String, Option<String>)>,
    pub played_on: Option<Option<NaiveDate>>,
    pub outcome: Option<Outcome>,
    pub comment: Option<Option<String>>,
    pub unlisted: Option<bool>,
    /// All of them, with their notes.
    pub moves: Option<Vec<RecordedMove>>,
}

impl Game {
    pub fn is_imported(&self) -> bool {
        self.setup.ending.is_some()
    }

    /// This game, which has its notes, with `edit` made in its setup. The event is still to be applied.
    pub fn edited(&self, edit: &Edit) -> Result<Game, Invalid> {
        let mut game = match edit {
            Edit::Correct(Correction {
                moves: Some(moves), ..
            }) => self.with_moves(moves)?,
            _ => self.clone(),
        };
        let mut setup = Setup::clone(&game.setup);
        match edit {
            Edit::Correct(correction) => game.correct(&mut setup, correction)?,
            Edit::Annotate(ply, note) => setup.set_note(*ply, note.clone().checked()?),
            Edit::Replace(record) => replace(&mut setup, record),
            &Edit::HandOver(import, account) => {
                (setup.header.import, setup.header.importer) = (Some(import), account);
            }
        }
        setup.check_notes()?;
        if let Some(ending) = setup.ending {
            game.state.outcome = Some(ending.outcome);
            game.state.seats = Arc::new(setup.seats.clone());
        }
        game.setup = Arc::new(setup);
        Ok(game)
    }

    /// This imported game with `moves` in place of its own. If they are other moves, its state has no
    /// outcome until the recorded one has been checked against the new board.
    fn with_moves(&self, moves: &[RecordedMove]) -> Result<Game, Invalid> {
        let mut setup = Setup::clone(&self.setup);
        setup.opening = moves.to_vec();
        let mut game = Game::new(setup).map_err(|why| Invalid::Options(why.to_string()))?;
        (game.state.version, game.state.updated_at) = (self.version(), self.state.updated_at);
        game.state.outcome = self.state.outcome.filter(|_| self.moves().eq(game.moves()));
        Ok(game)
    }

    fn correct(&self, setup: &mut Setup, correction: &Correction) -> Result<(), Invalid> {
        let header = &mut setup.header;
        header.tags = header.tags.changed(&correction.tags)?;
        // A tag that came with the record must not go on saying the old thing.
        let mut retag = |name, value: &str| {
            if header.tags.get(name).is_some() {
                header.tags.set(name, Some(value));
            }
        };
        for (side, tag) in Side::BOTH.into_iter().zip(["White", "Black"]) {
            if let Some(name) = &correction.names[side] {
                retag(tag, name.as_ref().map_or("?", Name::as_str));
                setup.seats[side].name = name.clone();
            }
        }
        if let Some(day) = correction.played_on {
            retag(
                "Date",
                &day.map_or("????.??.??".into(), |day| day.to_string().replace('-', ".")),
            );
            header.played_on = day;
        }
        let has_new_moves = self.state.outcome.is_none();
        if has_new_moves {
            retag("PlyCount", &self.state.line.ply().to_string());
        }
        if let Some(ending) = &mut setup.ending {
            let outcome = match correction.outcome {
                Some(outcome) => self.allowed(outcome)?,
                None if has_new_moves => self.carried_over(ending.outcome),
                None => ending.outcome,
            };
            if outcome != ending.outcome {
                retag("Result", outcome.score());
                if correction
                    .tags
                    .iter()
                    .all(|(name, _)| name != "Termination")
                {
                    header.tags.set("Termination", None);
                }
                ending.outcome = outcome;
            }
        }
        if let Some(comment) = correction.comment.clone() {
            header.comment = Note {
                comment,
                ..Note::default()
            }
            .checked()?
            .and_then(|note| note.comment);
        }
        header.unlisted = correction.unlisted.unwrap_or(header.unlisted);
        Ok(())
    }

    /// The ending that the last position makes. A record may go on past an automatic draw, so one does not decide it.
    fn decided(&self) -> Option<Outcome> {
        let position = &self.state.line.position;
        let outcome = position.status().outcome();
        outcome.filter(|_| position.legal_moves().is_empty())
    }

    /// What becomes of the `old` outcome when the moves have changed.
    fn carried_over(&self, old: Outcome) -> Outcome {
        let without_reason = match old {
            Outcome::Win(side, _) => Outcome::Win(side, Reason::Recorded),
            Outcome::Draw(_) => Outcome::Draw(Reason::Recorded),
            Outcome::NoResult(_) => Outcome::NoResult(Reason::Recorded),
        };
        let kept = self.decided().or(self.allowed(old).ok());
        kept.unwrap_or(without_reason)
    }

    /// The board has the last word, and only the board can give its own reasons.
    fn allowed(&self, outcome: Outcome) -> Result<Outcome, Invalid> {
        let position = &self.state.line.position;
        let in_words = |reason: Reason| reason.name().replace('_', " ");
        let is_same = |other: Outcome| {
            (other.result(), other.winner()) == (outcome.result(), outcome.winner())
        };
        let shown = position
            .status()
            .outcome()
            .or(position.grounds_for_draw().map(Outcome::Draw));
        let fits = matches!(
            outcome,
            Outcome::Win(_, Reason::Recorded | Reason::Resignation | Reason::Timeout)
                | Outcome::Draw(
                    Reason::Recorded | Reason::Agreement | Reason::TimeoutVsInsufficientMaterial
                )
                | Outcome::NoResult(Reason::Recorded | Reason::Aborted)
        );
        match self.decided() {
            Some(decided) if is_same(decided) => Ok(decided),
            Some(decided) => Err(Invalid::Options(format!(
                "The board decides this game ({}), so its outcome cannot be changed.",
                in_words(decided.reason())
            ))),
            None if fits || [shown, self.state.outcome].contains(&Some(outcome)) => Ok(outcome),
            None => Err(Invalid::Options(format!(
                "The reason {} does not fit this result and position.",
                in_words(outcome.reason())
            ))),
        }
    }
}

fn replace(setup: &mut Setup, record: &Setup) {
    for (ply, mv) in (1..).zip(&record.opening) {
        setup.set_note(ply, mv.note.as_deref().cloned());
    }
    if let (Some(ending), Some(new)) = (&mut setup.ending, record.ending) {
        // PGN cannot tell why a game was won, so a reason that is known stays.
        if ending.outcome.score() != new.outcome.score() || new.outcome.reason() != Reason::Recorded
        {
            ending.outcome = new.outcome;
        }
        setup.seats = record.seats.clone();
        setup.header.tags = record.header.tags.clone();
        setup.header.comment = record.header.comment.clone();
        setup.header.played_on = record.header.played_on;
    }
}
