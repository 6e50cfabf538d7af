//! The filter of a list or an export, and the part of it that SQL can apply to `games g`.

use std::ops::RangeInclusive;

use chrono::NaiveDate;

use crate::domain::account::AccountName;
use crate::domain::game::{GameId, GameStatus, ImportId, TournamentId};
use crate::domain::rules::{Kind, Position, Reason, Side};
use crate::domain::words::Phrase;
use crate::store::db::Statement;
use crate::store::shapes::{
    account_term, date_number, import_term, player_term, tag_term, tournament_term,
};

/// Two engines apply it: SQL, in this file, and the search index's matcher. Each takes it apart
/// without `..`, so a new field does not compile until both have dealt with it.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub kind: Option<Kind>,
    pub status: Option<GameStatus>,
    pub result: Option<&'static str>,
    /// A side's name.
    pub winner: Option<&'static str>,
    pub reason: Option<Reason>,
    /// At most [`Filter::MAX_IDS`].
    pub ids: Option<Vec<GameId>>,
    pub tags: Vec<(String, String)>,
    pub since: Option<NaiveDate>,
    pub until: Option<NaiveDate>,
    pub player: Option<Player>,
    pub import: Option<ImportId>,
    pub account: Option<AccountName>,
    pub tournament: Option<TournamentId>,
    /// Whether it has a finished review.
    pub reviewed: Option<bool>,
    pub with_unlisted: bool,
    pub refinement: Refinement,
}

/// What only the search index can answer.
#[derive(Clone, Debug, Default)]
pub struct Refinement {
    pub opponent: Option<Phrase>,
    pub event: Option<Phrase>,
    pub eco: Option<RangeInclusive<String>>,
    pub opening: Option<Phrase>,
    /// A whole family of openings, case-folded.
    pub family: Option<String>,
    pub ratings: Option<RangeInclusive<u16>>,
    pub position: Option<Position>,
    /// Leaves out games that are won differently from the position's.
    pub is_variant_exact: bool,
}

#[derive(Clone, Debug)]
pub enum NameTest {
    /// These two are case-folded.
    Whole(String),
    Part(String),
    Words(Phrase),
    Account(AccountName),
}

#[derive(Clone, Debug)]
pub struct Player {
    pub name: NameTest,
    /// A side's name.
    pub side: Option<&'static str>,
    pub result: Option<PlayerResult>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum PlayerResult {
    Win,
    Loss,
    Draw,
}

/// The index through which one block's candidates are found.
pub(super) enum AccessPath {
    /// A condition on `terms t`.
    Term(Statement),
    /// A condition on a column of `games` that is indexed by block.
    Column(Statement),
    /// The games that have a finished review.
    Reviewed,
}

impl Filter {
    pub const MAX_IDS: usize = Statement::MAX_ROWS;

    /// Whether it takes every listed game of its kind.
    pub fn is_just_a_kind(&self) -> bool {
        let Filter {
            kind: _,
            status,
            result,
            winner,
            reason,
            ids,
            tags,
            since,
            until,
            player,
            import,
            account,
            tournament,
            reviewed,
            with_unlisted,
            refinement: _,
        } = self;
        let narrows = [
            status.is_some(),
            result.or(*winner).is_some(),
            reason.is_some(),
            ids.is_some(),
            since.or(*until).is_some(),
            player.is_some(),
            reviewed.is_some(),
            import.is_some() || tournament.is_some() || account.is_some() || !tags.is_empty(),
        ];
        !narrows.contains(&true) && !with_unlisted && !self.needs_index()
    }

    /// Whether SQL alone cannot apply it.
    pub fn needs_index(&self) -> bool {
        let Refinement {
            opponent,
            event,
            eco,
            opening,
            family,
            ratings,
            position,
            is_variant_exact: _, // It only qualifies `position`.
        } = &self.refinement;
        let by_words = matches!(
            self.player,
            Some(Player {
                name: NameTest::Words(_),
                ..
            })
        );
        by_words
            || opponent.is_some()
            || event.is_some()
            || eco.is_some()
            || opening.is_some()
            || family.is_some()
            || ratings.is_some()
            || position.is_some()
    }

    /// The import, the tournament, the account and the tags, as their hashes.
    pub fn terms(&self) -> impl Iterator<Item = i64> {
        let tags = self.tags.iter().map(|(name, value)| tag_term(name, value));
        let account = self.account.map(|account| account_term(account, None));
        self.import
            .map(import_term)
            .into_iter()
            .chain(self.tournament.map(tournament_term))
            .chain(account)
            .chain(tags)
    }

    /// The condition that is likely to be the rarest, among those with an index.
    pub(super) fn access_path(&self) -> Option<AccessPath> {
        let equal = |sql, value: &str| AccessPath::Column(Statement::new(sql).bind(value));
        let status = |status: GameStatus| equal("g.status = ?", status.name());
        let player = match self.player.as_ref().map(|player| &player.name) {
            Some(NameTest::Whole(name)) => Some(self.term(player_term(name))),
            _ => None,
        };
        player
            .or_else(|| {
                self.status
                    .filter(|&status| status != GameStatus::Finished)
                    .map(status)
            })
            .or_else(|| self.terms().next().map(|term| self.term(term)))
            .or_else(|| (self.reviewed == Some(true)).then_some(AccessPath::Reviewed))
            .or_else(|| self.dates("g.played_on").map(AccessPath::Column))
            .or_else(|| {
                self.reason
                    .map(|reason| equal("g.reason = ?", reason.name()))
            })
            .or_else(|| self.winner.map(|winner| equal("g.winner = ?", winner)))
            .or_else(|| self.result.map(|result| equal("g.result = ?", result)))
            .or_else(|| self.kind.map(|kind| equal("g.kind = ?", kind.name())))
            .or_else(|| self.status.map(status))
    }

    /// Every condition but `ids`, each after an AND. `|| ''` and `+ 0` keep the planner to the lead's index.
    pub(super) fn conditions(&self) -> Statement {
        let Filter {
            kind,
            status,
            result,
            winner,
            reason,
            player,
            reviewed,
            with_unlisted,
            // In `dates`.
            since: _,
            until: _,
            // In `terms`.
            tags: _,
            import: _,
            account: _,
            tournament: _,
            // The select begins with these.
            ids: _,
            // See `needs_index`.
            refinement: _,
        } = self;
        let mut sql = Statement::new(if *with_unlisted {
            ""
        } else {
            " AND g.unlisted = 0"
        });
        let equalities = [
            ("g.kind", kind.map(Kind::name)),
            ("g.status", status.map(GameStatus::name)),
            ("g.result", *result),
            ("g.winner", *winner),
            ("g.reason", reason.map(Reason::name)),
        ];
        for (column, value) in equalities {
            if let Some(value) = value {
                sql = sql.sql(" AND ").sql(column).sql(" || '' = ?").bind(value);
            }
        }
        if let Some(dates) = self.dates("g.played_on + 0") {
            sql = sql.sql(" AND ").append(&dates);
        }
        for term in self.terms() {
            sql = sql.sql(" AND ").append(&has_term(term));
        }
        if let Some(is_reviewed) = *reviewed {
            let count = " AND (SELECT count(*) FROM performances WHERE game_key = g.game_key) = ?";
            sql = sql.sql(count).bind(is_reviewed);
        }
        if let Some(player) = player {
            sql = sql
                .sql(" AND (")
                .append(&player.sits(Side::One))
                .sql(" OR ")
                .append(&player.sits(Side::Two))
                .sql(")");
        }
        sql
    }

    fn term(&self, hash: i64) -> AccessPath {
        let sql = Statement::new("t.term = ?").bind(hash);
        AccessPath::Term(match self.dates("t.played_on") {
            Some(dates) => sql.sql(" AND ").append(&dates),
            None => sql,
        })
    }

    fn dates(&self, column: &'static str) -> Option<Statement> {
        let (first, last) = (
            self.since.map_or(0, date_number),
            self.until.map_or(i64::MAX, date_number),
        );
        self.since.or(self.until).map(|_| {
            Statement::new(column)
                .sql(" BETWEEN ? AND ?")
                .bind(first)
                .bind(last)
        })
    }
}

impl Player {
    /// Whether this player has the seat of `side`, with the result that is asked for.
    fn sits(&self, side: Side) -> Statement {
        let Player {
            name,
            side: side_name,
            result,
        } = self;
        let column = if side == Side::One {
            "g.first_player"
        } else {
            "g.second_player"
        };
        // Unlike LIKE, replace has no wildcards and is the same in both databases.
        let mut sql = match name {
            NameTest::Whole(name) => Statement::new(column).sql(" = ?").bind(name.as_str()),
            NameTest::Words(_) => Statement::new("false"),
            NameTest::Account(account) => has_term(account_term(*account, Some(side))),
            NameTest::Part(part) => Statement::new("replace(")
                .sql(column)
                .sql(", ?, '') <> ")
                .sql(column)
                .bind(part.as_str()),
        };
        if let Some(side_name) = *side_name {
            let kinds = Kind::ALL
                .into_iter()
                .filter(|kind| kind.side_name(side) == side_name);
            sql = sql.append(&one_of(
                "g.kind || ''",
                kinds.map(|kind| kind.name().into()),
            ));
        }
        // With the kind, because one kind's first side may have the name of another's second.
        let won_by = |winner| {
            let win = |kind: Kind| format!("{} {}", kind.name(), kind.side_name(winner));
            one_of("g.kind || ' ' || g.winner", Kind::ALL.into_iter().map(win))
        };
        match result {
            Some(PlayerResult::Win) => sql.append(&won_by(side)),
            Some(PlayerResult::Loss) => sql.append(&won_by(side.opponent())),
            Some(PlayerResult::Draw) => sql.sql(" AND g.result || '' = 'draw'"),
            None => sql,
        }
    }
}

/// As a plain EXISTS, Postgres would be free to start from this side.
fn has_term(term: i64) -> Statement {
    let found = "(SELECT 1 FROM terms WHERE block = g.block AND term = ? \
        AND played_on = coalesce(g.played_on, -1) AND game_key = g.game_key) = 1";
    Statement::new(found).bind(term)
}

fn one_of(column: &'static str, values: impl Iterator<Item = String>) -> Statement {
    let start = Statement::new(" AND ").sql(column).sql(" IN (''");
    values
        .fold(start, |sql, value| sql.sql(", ?").bind(value))
        .sql(")")
}
