use serde::{Deserialize, Serialize};

use super::{bad, read_token_hash};
use crate::domain::account::AccountName;
use crate::domain::game::{Damaged, Level, Name, Occupant, Seat};
use crate::domain::rules::PerSide;

#[derive(Serialize, Deserialize)]
pub(super) struct SeatShape {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    token_hash: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bot: Option<i64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    open: bool,
    /// Whether the name is an account's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    account: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    reserved: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    rating: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rating_change: Option<f64>,
}

impl SeatShape {
    /// The seat as anyone may see it, without its token's hash.
    pub fn public(seat: &Seat) -> SeatShape {
        SeatShape {
            name: seat.name.as_ref().map(|name| name.as_str().into()),
            token_hash: None,
            bot: seat.bot().map(|level| level.get().into()),
            open: seat.is_open(),
            account: seat.account().is_some(),
            reserved: seat.is_reserved,
            rating: seat.rating,
            rating_change: seat.rating_change,
        }
    }

    pub fn whole(seat: &Seat) -> SeatShape {
        let token_hash = match seat.occupant {
            Occupant::Person(hash) => Some(hex::encode(hash.0)),
            _ => None,
        };
        SeatShape {
            token_hash,
            ..SeatShape::public(seat)
        }
    }

    fn read(self) -> Result<Seat, Damaged> {
        let occupant = match (self.token_hash, self.bot) {
            (Some(hash), _) => Occupant::Person(read_token_hash(&hash)?),
            (None, Some(level)) => Occupant::Bot(Level::new(level).map_err(|_| bad("bot level"))?),
            (None, None) if self.open => Occupant::Open,
            (None, None) if self.account => Occupant::Account(
                self.name
                    .as_deref()
                    .and_then(AccountName::parse)
                    .ok_or_else(|| bad("account"))?,
            ),
            (None, None) => Occupant::Recorded,
        };
        Ok(Seat {
            name: self.name.map(Name::restore),
            occupant,
            is_reserved: self.reserved,
            rating: self.rating,
            rating_change: self.rating_change,
        })
    }

    pub fn read_both([first, second]: [SeatShape; 2]) -> Result<PerSide<Seat>, Damaged> {
        Ok(PerSide([first.read()?, second.read()?]))
    }
}
