//! A block's cards, each as an array.

use super::{OutcomeShape, bad, from_json, side_number, to_json};
use crate::domain::card::Card;
use crate::domain::game::{Damaged, GameStatus};
use crate::domain::rules::Kind;

type Text = Option<String>;
/// The game's offset in its block; kind, variant, whether unlisted and status; result, winner and
/// reason; the day since the year 1; ratings; names, which are accounts', event and opening.
type Shape = (
    usize,
    (String, u8, bool, String),
    Option<(String, Option<i64>, String)>,
    Option<i32>,
    Option<(u16, u16)>,
    ([Text; 2], [bool; 2], Text, Text),
);

pub fn write_cards(cards: Vec<(usize, Card)>) -> String {
    let shape = |(offset, card): (usize, Card)| -> Shape {
        (
            offset,
            (
                card.kind.name().into(),
                card.variant,
                card.unlisted,
                card.status.name().into(),
            ),
            card.outcome.map(|end| {
                (
                    end.result().into(),
                    end.winner().map(side_number),
                    end.reason().name().into(),
                )
            }),
            card.played_on
                .map(|day| chrono::Datelike::num_days_from_ce(&day)),
            card.ratings,
            (card.names, card.are_accounts, card.event, card.opening),
        )
    };
    to_json(&Vec::from_iter(cards.into_iter().map(shape)))
}

pub fn read_cards(json: &str) -> Result<Vec<(usize, Card)>, Damaged> {
    let card =
        |(offset, (kind, variant, unlisted, status), outcome, day, ratings, texts): Shape| {
            let (names, are_accounts, event, opening) = texts;
            let outcome = outcome.map(|(result, winner, reason)| {
                OutcomeShape {
                    result,
                    winner,
                    reason,
                }
                .read()
            });
            let status = GameStatus::ALL.iter().find(|known| known.name() == status);
            let card = Card {
                kind: Kind::from_name(&kind).ok_or_else(|| bad("kind"))?,
                variant,
                unlisted,
                status: *status.ok_or_else(|| bad("status"))?,
                outcome: outcome.transpose()?,
                played_on: day.and_then(chrono::NaiveDate::from_num_days_from_ce_opt),
                ratings,
                names,
                are_accounts,
                event,
                opening,
            };
            Ok((offset, card))
        };
    from_json::<Vec<Shape>>("index", json)?
        .into_iter()
        .map(card)
        .collect()
}
