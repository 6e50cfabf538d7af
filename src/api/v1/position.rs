//! A position to search for, which is read as an import reads a game's start.

use crate::api::Result;
use crate::domain::rules::chess::CHESS960;
use crate::domain::rules::{Choices, Kind, Position, StartError};
use crate::formats::pgn;
use crate::service::Search;
use crate::service::search::Sort;
use crate::store::games::{Filter, Order};

pub struct TypedPosition {
    /// Without the rights to castle or to take en passant that its pieces rule out.
    likeliest: Position,
    /// With castling rights that only Chess960 allows, where they may as well be a slip.
    as_chess960: Option<Position>,
}

impl TypedPosition {
    pub fn read(kind: Kind, options: &Choices, text: Option<&str>) -> Result<TypedPosition> {
        let (likeliest, as_chess960) = match (options.start(kind, text, 0), kind, text) {
            (Err(refusal @ StartError::Position(_)), Kind::Chess, Some(fen)) => {
                pgn::read_fen(fen, options.get(CHESS960.name) == true).ok_or(refusal)?
            }
            (start, ..) => (start?, None),
        };
        Ok(TypedPosition {
            likeliest,
            as_chess960,
        })
    }

    /// The rights of Chess960 are kept if one of the filter's games had them in this position.
    pub async fn among(self, search: &Search, filter: &Filter) -> Result<Position> {
        if let Some(position) = self.as_chess960 {
            let mut filter = filter.clone();
            filter.refinement.position = Some(position.clone());
            let any = search.page(&filter, Sort::Stored(Order::NewestFirst), None, 1);
            if !any.await?.found.is_empty() {
                return Ok(position);
            }
        }
        Ok(self.likeliest)
    }
}
