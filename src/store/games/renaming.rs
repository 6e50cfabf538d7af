//! Stores games in which an account was renamed or erased. Their events must have been appended in the same
//! transaction.

use std::collections::{BTreeSet, HashMap};

use super::{EventRow, GameKey, Likeness, in_play, remember, terms};
use crate::domain::game::{Change, Game};
use crate::store::Result;
use crate::store::db::{FromRow, Statement, Transaction};
use crate::store::shapes::{EventColumns, SetupColumns, date_number, likeness, stored_likeness};

records! {
    struct SetupRow {
        game_key: GameKey,
        header: String,
        /// None where they are unchanged.
        annotations: Option<String>,
    }

    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    struct TermRow {
        block: i64,
        term: i64,
        played_on: i64,
        game_key: GameKey,
    }

    struct JoinRow {
        game_key: GameKey,
        version: u32,
        details: Option<String>,
    }
}

/// Each game comes as it was and as it is to be, with its notes.
pub async fn rename_in(tx: &mut Transaction<'_>, games: &[(GameKey, [&Game; 2])]) -> Result<()> {
    let (mut setups, mut likenesses) = (Vec::new(), Vec::new());
    let (mut old_terms, mut new_terms) = (Vec::new(), Vec::new());
    let (mut old_seats, mut new_seats) = (Vec::new(), Vec::new());
    for &(game_key, [before, after]) in games {
        let (header, state) = (after.header(), after.state());
        let columns = SetupColumns::new(after.setup());
        let has_new_notes = !before.setup().notes().eq(after.setup().notes());
        setups.push(SetupRow {
            game_key,
            header: columns.header,
            annotations: columns.annotations.filter(|_| has_new_notes),
        });
        let [old, new] = [before, after].map(|game| term_rows(game_key, game));
        old_terms.extend(old.difference(&new).cloned());
        new_terms.extend(new.difference(&old).cloned());
        if state.outcome.is_none() {
            old_seats.extend(in_play::seats(
                game_key,
                &in_play::accounts_in(before.state()),
            ));
            new_seats.extend(in_play::seats(game_key, &in_play::accounts_in(state)));
        } else {
            let moves = Vec::from_iter(after.moves().map(|mv| mv.as_str())).join(" ");
            likenesses.push(Likeness {
                likeness: stored_likeness(likeness(header, state, &moves), header),
                game_key,
                version: after.version(),
            });
        }
    }
    let update = Statement::new(
        "UPDATE setups SET header = new.header, annotations = coalesce(new.annotations, setups.annotations) \
         FROM ? AS new WHERE setups.game_key = new.game_key",
    );
    tx.run_on(update.by_index(), &setups).await?;
    let delete = Statement::new(
        "DELETE FROM terms WHERE (block, term, played_on, game_key) IN (SELECT block, term, played_on, game_key FROM ? AS old)",
    );
    tx.run_on(delete, &old_terms).await?;
    // Without a WHERE, SQLite would read ON as the start of a join.
    let insert = Statement::new(
        "INSERT INTO terms (block, term, played_on, game_key) SELECT * FROM ? AS new WHERE true ON CONFLICT DO NOTHING",
    );
    tx.run_on(insert, &new_terms).await?;
    in_play::remove(tx, &old_seats).await?;
    in_play::add(tx, &new_seats).await?;
    remember(tx, likenesses).await?;
    rewrite_joins(tx, games).await
}

fn term_rows(game_key: GameKey, game: &Game) -> BTreeSet<TermRow> {
    let row = |term| TermRow {
        block: game_key.block(),
        term,
        played_on: game.header().played_on.map_or(-1, date_number),
        game_key,
    };
    terms(game.header(), game.state())
        .into_iter()
        .map(row)
        .collect()
}

/// The event by which a player joined has their name.
async fn rewrite_joins(tx: &mut Transaction<'_>, games: &[(GameKey, [&Game; 2])]) -> Result<()> {
    let games: HashMap<_, _> = games.iter().copied().collect();
    if games.is_empty() {
        return Ok(());
    }
    let select = Statement::new("SELECT ").columns::<EventRow>();
    let select = select.sql(" FROM events WHERE type = 'joined' AND game_key IN ?");
    let mut joins = Vec::new();
    for row in tx.run(select.list(games.keys().copied())).await? {
        let row = EventRow::read(&row)?;
        let columns = EventColumns {
            at: row.at,
            kind: &row.r#type,
            side: row.side,
            mv: None,
            details: row.details,
        };
        let (mut event, [_, after]) = (columns.read()?, games[&row.game_key]);
        if let Change::Joined {
            side,
            name,
            occupant,
        } = &mut event.change
        {
            let seat = &after.state().seats[*side];
            (*name, *occupant) = (seat.name.clone(), seat.occupant);
        }
        joins.push(JoinRow {
            game_key: row.game_key,
            version: row.version,
            details: EventColumns::new(&event).details,
        });
    }
    let update = Statement::new(
        "UPDATE events SET details = new.details FROM ? AS new \
         WHERE events.game_key = new.game_key AND events.version = new.version",
    );
    tx.run_on(update, &joins).await.map(drop)
}
