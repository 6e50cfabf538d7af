//! The terminal's copy of one game, and the seats that the user holds in it.

use indexmap::IndexMap;

use super::command::Intent;
use crate::client::{Action, Client, ServerUrl};
use crate::domain::game::Moment;
use crate::domain::rules::{Kind, Side};
use crate::terminal::Error;
use crate::wire::{
    Game, LastMove, MessageList, Offer, Rematch, Review, ReviewedMove, Seat, SeatedGame,
    ViewSummary,
};

pub struct Table {
    /// None is the local server.
    pub server: Option<ServerUrl>,
    pub kind: Kind,
    pub game: Game,
    /// By account.
    pub display_names: IndexMap<String, String>,
    pub history: Vec<Played>,
    /// As far as it has come, once it has been asked for.
    pub review: Option<Review>,
    /// As they were when the table was opened, if it has messages. The session takes them over.
    pub earlier_messages: Option<MessageList>,
    /// By side; none for someone who only watches.
    pub tokens: IndexMap<String, String>,
    /// For someone who watches; a player sees from their own side.
    pub viewpoint: Option<String>,
}

pub struct Played {
    pub made: LastMove,
    pub comment: Option<String>,
    /// An opening's moves do not start the clocks.
    was_timed: bool,
}

impl Table {
    /// Asks for the rematch of game `id`, for each seat that is held in it. `held` has their tokens, by their sides there.
    pub fn rematch(
        client: &Client,
        id: &str,
        held: IndexMap<String, String>,
    ) -> Result<Table, Error> {
        let asked = held.values().map(|token| client.rematch(id, token));
        let asked = asked.collect::<Result<Vec<_>, _>>()?.pop();
        let is_aborted = |next: &Rematch| {
            let outcome = next.game.summary.view.outcome.as_ref();
            outcome.is_some_and(|outcome| outcome.reason == "aborted")
        };
        let Some(Rematch { game, rematch }) = asked.filter(|next| !is_aborted(next)) else {
            return Err(Error::Other("The rematch was called off.".into()));
        };
        // After an offer that was called off, the next one has the same sides as that.
        let is_swapped = rematch.of == id;
        let mut tokens = IndexMap::new();
        for (old, token) in held {
            let mut sides = game.summary.seats.keys();
            let side = sides.find(|side| (**side != old) == is_swapped);
            tokens.extend(side.map(|side| (side.clone(), token)));
        }
        Table::open(client, SeatedGame { game, tokens })
    }

    /// The moves that the review has labelled so far.
    pub fn mistakes(&self) -> impl Iterator<Item = &ReviewedMove> {
        let moves = self.review.iter().flat_map(|review| &review.moves);
        moves.filter(|mv| mv.label.is_some())
    }

    pub fn mistake_at(&self, ply: u32) -> Option<&ReviewedMove> {
        let mv = self
            .review
            .as_ref()?
            .moves
            .get(ply.checked_sub(1)? as usize)?;
        mv.label.is_some().then_some(mv)
    }

    pub fn open(client: &Client, SeatedGame { game, tokens }: SeatedGame) -> Result<Table, Error> {
        let view = &game.summary.view;
        let kind = Kind::from_name(&view.kind).ok_or_else(|| {
            Error::Other(format!("this release cannot show a game of {}", view.kind))
        })?;
        let moves = match view.ply {
            0 => Vec::new(),
            _ => client.moves(&game.summary.id)?.moves,
        };
        // The list may be newer than the game. The events in between are still to come.
        let history = moves.into_iter().take(view.ply as usize).map(|mv| Played {
            made: mv.played,
            comment: mv.comment,
            was_timed: mv.played_at.is_some(),
        });
        let mut table = Table {
            server: client.server().cloned(),
            kind,
            display_names: client.display_names(&game.summary),
            history: history.collect(),
            review: None,
            earlier_messages: None,
            viewpoint: None,
            game,
            tokens,
        };
        table.earlier_messages = table.load_messages(client);
        Ok(table)
    }

    /// None unless one side is played from here, against someone who can read, on a server that has messages.
    fn load_messages(&self, client: &Client) -> Option<MessageList> {
        let side = self.own_side()?;
        if self.seat(self.opponent_of(side))?.bot.is_some() || !client.has_messages().ok()? {
            return None;
        }
        let id = &self.game.summary.id;
        client.messages(id, self.tokens.get(side)?, None).ok()
    }

    /// Takes the game's next version.
    pub fn advance(&mut self, game: Game) {
        let view = &game.summary.view;
        self.history.truncate(view.ply as usize);
        if self.history.len() + 1 == view.ply as usize {
            self.history
                .extend(view.last_move.clone().map(|made| Played {
                    made,
                    comment: None,
                    was_timed: true,
                }));
        }
        self.game = game;
    }

    pub fn view(&self) -> &ViewSummary {
        &self.game.summary.view
    }

    pub fn sides(&self) -> [&'static str; 2] {
        Side::BOTH.map(|side| self.kind.side_name(side))
    }

    pub fn seat(&self, side: &str) -> Option<&Seat> {
        self.game.summary.seats.get(side)
    }

    pub fn holds(&self, side: &str) -> bool {
        self.tokens.contains_key(side)
    }

    /// The one side played from here, unless it is both or neither.
    pub fn own_side(&self) -> Option<&'static str> {
        let held = self.sides().into_iter().find(|side| self.holds(side));
        held.filter(|_| self.tokens.len() == 1)
    }

    pub fn sees_from_black(&self) -> bool {
        self.own_side().or(self.viewpoint.as_deref()) == Some("black")
    }

    pub fn is_finished(&self) -> bool {
        self.view().outcome.is_some()
    }

    pub fn is_waiting(&self) -> bool {
        self.game.summary.status == "waiting"
    }

    pub fn is_our_turn(&self) -> bool {
        (self.view().turn.as_deref()).is_some_and(|side| self.holds(side))
    }

    pub fn offer(&self) -> Option<&Offer> {
        self.game.summary.offer.as_ref()
    }

    pub fn offer_to_us(&self) -> Option<&Offer> {
        (self.offer()).filter(|offer| self.holds(self.opponent_of(&offer.by)))
    }

    pub fn claimable_draw(&self) -> Option<&str> {
        let reason = self.view().details.get("claimable_draw").as_str();
        reason.filter(|_| self.is_our_turn())
    }

    /// Whether our opponent is a bot that is about to move or to answer an offer.
    pub fn awaits_bot(&self) -> bool {
        let opponent = self.own_side().map(|side| self.opponent_of(side));
        let is_bot = (opponent.and_then(|side| self.seat(side)?.bot)).is_some();
        is_bot && !self.is_finished() && (!self.is_our_turn() || self.offer().is_some())
    }

    /// From then on the clocks run, and it is too late to abort.
    pub fn both_have_moved(&self) -> bool {
        self.history
            .iter()
            .rev()
            .nth(1)
            .is_some_and(|mv| mv.was_timed)
    }

    pub fn remaining_ms(&self, side: &str, now: Moment) -> Option<i64> {
        let is_running = self.view().turn.as_deref() == Some(side) && self.both_have_moved();
        let stored = self.game.summary.clock.as_ref()?.remaining_ms.get(side)?;
        let running = self.ms_to_deadline(now).filter(|_| is_running);
        Some(running.map_or(*stored, |ms| ms.min(*stored)))
    }

    pub fn ms_to_deadline(&self, now: Moment) -> Option<i64> {
        let deadline = self.game.summary.clock.as_ref()?.deadline.as_deref()?;
        Some(Moment::parse(deadline)?.ms_since(now).max(0))
    }

    /// The action, and the token to do it with. At one keyboard that is the side whose place it is.
    pub fn action_for(&self, intent: Intent) -> Result<(Action, String), &'static str> {
        let to_move = self.view().turn.as_deref().unwrap_or(self.sides()[0]);
        let offer = || self.offer().ok_or("There is no offer to answer.");
        let answerer = || offer().map(|offer| self.opponent_of(&offer.by));
        let is_offered = |kind| self.offer_to_us().is_some_and(|offer| offer.kind == kind);
        let (action, side) = match intent {
            _ if self.tokens.is_empty() => return Err("You are only watching this game."),
            Intent::Draw if is_offered("draw") => return self.action_for(Intent::Accept),
            Intent::Draw if self.claimable_draw().is_some() => (Action::Claim(None), to_move),
            Intent::Draw => (Action::Offer("draw"), to_move),
            Intent::Takeback => (Action::Offer("takeback"), self.opponent_of(to_move)),
            Intent::Accept => (Action::Accept(offer()?.kind.clone()), answerer()?),
            Intent::Decline => (Action::Decline(offer()?.kind.clone()), answerer()?),
            Intent::Move(text) => (Action::Move(text), to_move),
            Intent::Claim(text) => (Action::Claim(text), to_move),
            Intent::Resign => (Action::Resign, to_move),
            Intent::Abort => (Action::Abort, to_move),
        };
        let token = self.tokens.get(self.own_side().unwrap_or(side));
        Ok((action, token.cloned().unwrap_or_default()))
    }

    pub fn opponent_of(&self, side: &str) -> &'static str {
        let [one, two] = self.sides();
        if side == one { two } else { one }
    }
}
