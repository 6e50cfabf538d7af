//! One bracket: the players who floated down to a score, and its residents.
//!
//! The rules try candidates in a set order and keep the first of the best. Here a matching finds the
//! best quality, and further matchings narrow that down to the candidate which comes first.

use std::ops::Range;

use super::Field;
use super::card::{Float, PairingCard, Strength, side_of};
use super::matching::{Graph, is_perfect};

/// What the criteria must leave of a weight, for the order of candidates.
const BITS_FOR_ORDER: u32 = 80;

/// The pairs, and those who float on.
type Paired = (Vec<(usize, usize)>, Vec<usize>);

/// How far down a matching looks.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Bracket,
    NextGroup,
    Everyone,
}

/// Players are given by their index in `ranks`, which is their order in the bracket.
pub struct Bracket<'a> {
    field: &'a Field,
    /// The floaters, the residents, the next score group, and all below with the bye.
    ranks: Vec<usize>,
    /// Where each of the first three ends.
    floaters: usize,
    members: usize,
    with_next: usize,
    /// Whether just one player floats from here, and gets the bye.
    gives_bye: bool,
}

impl<'a> Bracket<'a> {
    pub fn new(field: &'a Field, floaters: &[usize], residents: Range<usize>) -> Bracket<'a> {
        let mut bracket = Bracket {
            field,
            ranks: floaters
                .iter()
                .copied()
                .chain(residents.start..field.end())
                .collect(),
            floaters: floaters.len(),
            members: floaters.len() + residents.len(),
            with_next: floaters.len() + field.end_of_group(residents.end) - residents.start,
            gives_bye: false,
        };
        bracket.gives_bye = bracket.can_give_bye();
        bracket
    }

    /// In ranks. A short reach costs far less, and its result stands if those below can do as well as it assumed.
    pub fn pair(&self) -> Paired {
        let reaches = if self.gives_bye {
            &[Reach::Everyone][..]
        } else {
            &[Reach::Bracket, Reach::NextGroup, Reach::Everyone]
        };
        let partners = reaches.iter().find_map(|&reach| {
            // The wider weights hold floaters of every score that the most rounds can give.
            let partners = self.best::<4>(reach).or_else(|| self.best::<32>(reach))?;
            self.holds(&partners, reach).then_some(partners)
        });
        let partners = partners.unwrap_or_default();
        let partner = |player: usize| {
            partners
                .get(player)
                .copied()
                .flatten()
                .filter(|&other| other < self.members)
        };
        let pairs = (0..self.members)
            .filter_map(|upper| Some((upper, partner(upper).filter(|&lower| lower > upper)?)));
        let left = (0..self.members).filter(|&player| partner(player).is_none());
        (
            pairs
                .map(|(upper, lower)| (self.ranks[upper], self.ranks[lower]))
                .collect(),
            left.map(|player| self.ranks[player]).collect(),
        )
    }

    fn card(&self, player: usize) -> &PairingCard {
        &self.field.cards[self.ranks[player]]
    }

    /// Two floaters cannot, or the bracket above would have paired them.
    fn may_meet(&self, upper: usize, lower: usize) -> bool {
        lower >= self.floaters && self.field.may_meet(self.ranks[upper], self.ranks[lower])
    }

    fn can_pair_off(&self, players: impl Iterator<Item = usize>) -> bool {
        let players = Vec::from_iter(players);
        is_perfect(players.len(), |upper, lower| {
            self.may_meet(players[upper], players[lower])
        })
    }

    fn can_give_bye(&self) -> bool {
        let bye = self.ranks.len() - 1;
        let is_low_enough = self
            .field
            .bye_score
            .is_some_and(|score| self.card(self.floaters).score <= score);
        is_low_enough
            && (self.members == bye
                || self.can_pair_off((0..self.members).chain([bye]))
                    && self.can_pair_off(self.members..bye))
    }

    fn holds(&self, partners: &[Option<usize>], reach: Reach) -> bool {
        let left = (0..partners.len()).filter(|&player| partners[player].is_none());
        let mut players = Vec::from_iter(left.chain(partners.len()..self.ranks.len()));
        if reach == Reach::Bracket && self.with_next > self.members {
            // At best, only one of the next group floats past it.
            let near = players.partition_point(|&player| player < self.with_next);
            let mut graph = Graph::<1>::new(near, |upper, lower| {
                self.may_meet(players[upper], players[lower])
            });
            graph.prefer(|_, _| 1);
            graph.prefer(|upper, _| i64::from(players[upper] < self.members));
            let mut partners = graph.solve().into_iter();
            players.retain(|_| partners.next().flatten().is_none());
            let passing = players.partition_point(|&player| player < self.with_next);
            if passing > 1 || players.first().is_some_and(|&player| player < self.members) {
                return false;
            }
        }
        self.can_pair_off(players.into_iter())
    }

    /// The partners of those within `reach`. None if weights of this width are too narrow.
    fn best<const WORDS: usize>(&self, reach: Reach) -> Option<Vec<Option<usize>>> {
        let mut graph = self.by_quality::<WORDS>(reach)?;
        let mut fixed = Vec::new();
        // Article 4.4: the highest floaters that can be paired are, each with the highest resident left.
        let wishes = (0..self.floaters).map(|player| (player, true));
        let mut partners = self.grant(&mut graph, wishes.collect());
        partners = self.transpose(&mut graph, 0..self.floaters, partners, &mut fixed);

        // Article 4.3: the rest are split in halves, and as few players as may be are exchanged between them.
        let is_fixed = |player: &usize| fixed.iter().any(|(_, lower)| lower == player);
        let remainder =
            Vec::from_iter((self.floaters..self.members).filter(|player| !is_fixed(player)));
        let pairs = remainder
            .iter()
            .filter(|&&player| self.leads(&partners, player))
            .count();
        if pairs > 0 {
            let (first_half, second_half) = remainder.split_at(pairs);
            let mut plain = graph.clone();
            plain.keep_edges(|upper, lower| {
                lower >= self.members || upper < second_half[0] && lower >= second_half[0]
            });
            let (best, unexchanged) = (graph.total(&partners), plain.solve());
            if graph.total(&unexchanged) == best {
                partners = unexchanged;
            } else {
                let number = |upper| remainder.partition_point(|&player| player < upper) as i64;
                graph.prefer(|upper, lower| {
                    -i64::from(lower < self.members && upper >= second_half[0])
                });
                graph.prefer(|upper, lower| {
                    if lower < self.members {
                        -number(upper)
                    } else {
                        0
                    }
                });
                let leaving = first_half.iter().rev().map(|&player| (player, false));
                partners = self.grant(
                    &mut graph,
                    leaving
                        .chain(second_half.iter().map(|&player| (player, true)))
                        .collect(),
                );
            }
            let leads =
                Vec::from_iter((0..self.members).map(|player| self.leads(&partners, player)));
            graph.keep_edges(|upper, lower| lower >= self.members || leads[upper] && !leads[lower]);
            if reach == Reach::Bracket {
                let leaders = Vec::from_iter((0..self.members).filter(|&player| leads[player]));
                graph.give_earliest(&leaders, &mut partners);
            } else {
                partners = self.transpose(
                    &mut graph,
                    self.floaters..self.members,
                    partners,
                    &mut fixed,
                );
            }
        }
        for (upper, lower) in fixed {
            (partners[upper], partners[lower]) = (Some(lower), Some(upper));
        }
        Some(partners)
    }

    /// Whether a player is the higher of a pair in this bracket.
    fn leads(&self, partners: &[Option<usize>], player: usize) -> bool {
        partners[player].is_some_and(|other| (player..self.members).contains(&other))
    }

    /// Settles for each player in turn whether they lead a pair, as wished if that costs no quality.
    fn grant<const WORDS: usize>(
        &self,
        graph: &mut Graph<WORDS>,
        wishes: Vec<(usize, bool)>,
    ) -> Vec<Option<usize>> {
        let mut settled = vec![0; self.ranks.len()];
        let keep = |graph: &mut Graph<WORDS>, settled: &[i64]| {
            graph.prefer(|upper, lower| settled[upper] * i64::from(lower < self.members))
        };
        let mut rest = &wishes[..];
        loop {
            let mut trial = graph.clone();
            keep(&mut trial, &settled);
            let fits = |&&(player, leads): &&(usize, bool)| {
                trial.prefer_for(player, |lower| {
                    i64::from(lower < self.members) * if leads { 1 } else { -1 }
                })
            };
            let tried;
            (tried, rest) = rest.split_at(rest.iter().take_while(fits).count());
            let partners = trial.solve();
            for &(player, _) in tried {
                settled[player] = if self.leads(&partners, player) { 1 } else { -1 };
            }
            if rest.is_empty() {
                keep(graph, &settled);
                return partners;
            }
        }
    }

    /// Article 4.2: gives each of `players` who leads a pair in turn the highest partner that costs no quality.
    fn transpose<const WORDS: usize>(
        &self,
        graph: &mut Graph<WORDS>,
        players: Range<usize>,
        mut partners: Vec<Option<usize>>,
        fixed: &mut Vec<(usize, usize)>,
    ) -> Vec<Option<usize>> {
        let leaders = Vec::from_iter(players.filter(|&player| self.leads(&partners, player)));
        let mut rest = &leaders[..];
        while !rest.is_empty() {
            let mut trial = graph.clone();
            let fits = |&&leader: &&usize| {
                trial.prefer_for(leader, |lower| self.members.saturating_sub(lower) as i64)
            };
            let tried;
            (tried, rest) = rest.split_at(rest.iter().take_while(fits).count());
            partners = trial.solve();
            for (upper, lower) in tried
                .iter()
                .filter_map(|&upper| Some((upper, partners[upper]?)))
            {
                graph.remove(upper);
                graph.remove(lower);
                fixed.push((upper, lower));
            }
        }
        partners
    }

    fn by_quality<const WORDS: usize>(&self, reach: Reach) -> Option<Graph<WORDS>> {
        let count = match reach {
            Reach::Bracket => self.members,
            Reach::NextGroup => self.with_next,
            Reach::Everyone => self.ranks.len(),
        };
        let mut graph = Graph::new(count, |upper, lower| self.may_meet(upper, lower));
        let mut fits = true;
        // Each criterion counts what the pairs above `end` gain.
        let mut prefer = |end: usize, gain: &dyn Fn(usize, usize) -> i64| {
            fits &= graph.prefer(|upper, lower| if lower < end { gain(upper, lower) } else { 0 });
        };
        let mut scores = Vec::from_iter((0..self.floaters).map(|player| self.card(player).score));
        scores.dedup();
        let has = |player: usize, score: u32| i64::from(self.card(player).score == score);

        // C4, then C6 to C8: as few players float as may be, and the lowest, from here and from the next bracket.
        if reach == Reach::Everyone {
            prefer(count, &|_, _| 1);
        }
        prefer(self.members, &|_, _| 1);
        for &score in &scores {
            prefer(self.members, &|upper, _| has(upper, score));
        }
        if reach != Reach::Bracket {
            prefer(self.with_next, &|_, _| 1);
            for &score in scores.iter().chain([&self.card(self.floaters).score]) {
                prefer(self.with_next, &|upper, lower| {
                    has(upper, score) + has(lower, score)
                });
            }
        }
        // C9
        if reach == Reach::Everyone && self.gives_bye {
            prefer(count, &|upper, lower| {
                -i64::from(lower == count - 1) * self.card(upper).unplayed as i64
            });
        }
        for fault in SIDE_FAULTS {
            prefer(self.members, &|upper, lower| {
                -i64::from(fault(self.card(upper), self.card(lower)))
            });
        }
        // C14 to C17: nobody floats the way they did in the last round, or else in the one before.
        let floated =
            |player: usize, ago: usize, way| i64::from(self.card(player).floats[ago] == Some(way));
        for ago in [0, 1] {
            let stays =
                |player| i64::from(player >= self.floaters) * floated(player, ago, Float::Down);
            prefer(self.members, &|upper, lower| stays(upper) + stays(lower));
            prefer(self.members, &|upper, lower| {
                -i64::from(upper < self.floaters) * floated(lower, ago, Float::Up)
            });
        }
        // C18 to C21: and if some must, the differences in score are the smallest.
        for ago in [0, 1] {
            for &score in &scores {
                prefer(self.members, &|upper, _| {
                    has(upper, score) * floated(upper, ago, Float::Down)
                });
            }
            for &score in &scores {
                prefer(self.members, &|upper, lower| {
                    -has(upper, score) * floated(lower, ago, Float::Up)
                });
            }
        }
        (fits && graph.free_bits >= BITS_FOR_ORDER).then_some(graph)
    }
}

/// C10 to C13, for the higher and the lower player of a pair.
const SIDE_FAULTS: [fn(&PairingCard, &PairingCard) -> bool; 4] = [
    |upper, lower| {
        upper.clash(lower) == Some(Strength::Absolute)
            && upper.balance.abs().min(lower.balance.abs()) >= 2
    },
    |upper, lower| {
        upper.clash(lower) == Some(Strength::Absolute) && {
            let side = side_of(upper, lower);
            upper.had_twice_running(side) || lower.had_twice_running(side.opponent())
        }
    },
    |upper, lower| upper.clash(lower).is_some(),
    |upper, lower| upper.clash(lower) >= Some(Strength::Strong),
];
