//! Which games a list or an export takes, as SQL over `games g`.

use chrono::NaiveDate;

use crate::domain::game::{GameId, GameStatus};
use crate::domain::rules::{Kind, Reason, Side};
use crate::store::db::Statement;
use crate::store::shapes::{date_number, folded, player_term, tag_term};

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
    pub with_unlisted: bool,
}

#[derive(Clone, Debug)]
pub struct Player {
    pub name: String,
    /// Otherwise the name may be any part of the player's.
    pub whole_name: bool,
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
pub(super) enum Lead {
    /// A condition on `terms t`.
    Term(Statement),
    /// A condition on a column of `games` that is indexed by block.
    Column(Statement),
}

impl Filter {
    pub const MAX_IDS: usize = Statement::MAX_ROWS;

    /// The condition that is likely to be the rarest, among those with an index.
    pub(super) fn lead(&self) -> Option<Lead> {
        let equal = |sql, value: &str| Lead::Column(Statement::new(sql).bind(value));
        let status = |status: GameStatus| equal("g.status = ?", status.name());
        let player = self.player.as_ref().filter(|player| player.whole_name);
        (player.map(|player| self.term(player_term(&folded(&player.name)))))
            .or_else(|| {
                self.status
                    .filter(|&status| status != GameStatus::Finished)
                    .map(status)
            })
            .or_else(|| {
                self.tags
                    .first()
                    .map(|(name, value)| self.term(tag_term(name, value)))
            })
            .or_else(|| self.dates("g.played_on").map(Lead::Column))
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
        let mut sql = Statement::new(if self.with_unlisted || self.ids.is_some() {
            ""
        } else {
            " AND g.unlisted = 0"
        });
        let equalities = [
            ("g.kind", self.kind.map(Kind::name)),
            ("g.status", self.status.map(GameStatus::name)),
            ("g.result", self.result),
            ("g.winner", self.winner),
            ("g.reason", self.reason.map(Reason::name)),
        ];
        for (column, value) in equalities {
            if let Some(value) = value {
                sql = sql.sql(" AND ").sql(column).sql(" || '' = ?").bind(value);
            }
        }
        if let Some(dates) = self.dates("g.played_on + 0") {
            sql = sql.sql(" AND ").append(&dates);
        }
        for (name, value) in &self.tags {
            // As a plain EXISTS, Postgres would be free to start from this side.
            let tagged = " AND (SELECT 1 FROM terms WHERE block = g.block AND term = ? \
                AND played_on = coalesce(g.played_on, -1) AND game_key = g.game_key) = 1";
            sql = sql.sql(tagged).bind(tag_term(name, value));
        }
        if let Some(player) = &self.player {
            sql = sql
                .sql(" AND (")
                .append(&player.sits(Side::One))
                .sql(" OR ")
                .append(&player.sits(Side::Two))
                .sql(")");
        }
        sql
    }

    fn term(&self, hash: i64) -> Lead {
        let sql = Statement::new("t.term = ?").bind(hash);
        Lead::Term(match self.dates("t.played_on") {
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
        let column = if side == Side::One {
            "g.first_player"
        } else {
            "g.second_player"
        };
        let name = folded(&self.name);
        // Unlike LIKE, replace has no wildcards and is the same in both databases.
        let mut sql = match self.whole_name {
            true => Statement::new(column).sql(" = ?").bind(name),
            false => Statement::new("replace(")
                .sql(column)
                .sql(", ?, '') <> ")
                .sql(column)
                .bind(name),
        };
        if let Some(side_name) = self.side {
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
        match self.result {
            Some(PlayerResult::Win) => sql.append(&won_by(side)),
            Some(PlayerResult::Loss) => sql.append(&won_by(side.opponent())),
            Some(PlayerResult::Draw) => sql.sql(" AND g.result || '' = 'draw'"),
            None => sql,
        }
    }
}

fn one_of(column: &'static str, values: impl Iterator<Item = String>) -> Statement {
    let start = Statement::new(" AND ").sql(column).sql(" IN (''");
    values
        .fold(start, |sql, value| sql.sql(", ?").bind(value))
        .sql(")")
}
