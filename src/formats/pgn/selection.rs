//! Writes only the chosen parts of a game.

use super::score::Score;
use super::tags::push_pair;
use super::write::{Commands, Remark, write_head, write_moves};
use crate::domain::game::{Game, GameId};
use crate::domain::rules::Position;

#[derive(Clone, Copy)]
pub struct Selection {
    pub tags: bool,
    /// The `Opening` tag, and with it `ECO`.
    pub opening: bool,
    /// Without them, the movetext is just the result.
    pub moves: bool,
    pub clocks: bool,
    pub evals: bool,
}

impl Selection {
    /// As [`write`](super::write), less what is not selected.
    pub fn write(self, out: &mut String, id: GameId, game: &Game, review: &[Remark]) {
        let Position::Chess(start) = &game.header().start else {
            return;
        };
        if self.tags {
            let mut head = String::new();
            write_head(&mut head, id, game, start);
            let is_wanted = |line: &&str| self.opening || !line.starts_with("[Opening ");
            out.extend(head.split_inclusive('\n').filter(is_wanted));
            if self.opening
                && let Some(opening) = game.opening()
            {
                for (name, value) in [("ECO", opening.eco), ("Opening", opening.name)] {
                    if game.header().tags.get(name).is_none() {
                        push_pair(out, name, value);
                    }
                }
            }
            out.push('\n');
        }
        if self.moves {
            let Selection { clocks, evals, .. } = self;
            write_moves(out, game, start, review, Commands { clocks, evals });
        } else {
            out.push_str(Score::of(game.state().outcome).marker());
            out.push('\n');
        }
        out.push('\n');
    }
}
