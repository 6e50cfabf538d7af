//! The best matching of a graph under criteria of strictly falling importance.

use integer_blossom::{Weight, max_weight_matching};

use super::wide::Wide;

/// Whether all of `0..count` can be paired off. `may_meet` is given the lower index first.
pub fn is_perfect(count: usize, may_meet: impl Fn(usize, usize) -> bool) -> bool {
    let weight = |cell: usize| {
        i32::from(cell / count < cell % count && may_meet(cell / count, cell % count))
    };
    let weights = Vec::from_iter((0..count * count).map(weight));
    max_weight_matching(&weights, count)
        .iter()
        .all(Option::is_some)
}

/// Each criterion has its own field of bits in the weights, too wide for any sum of it to spill over.
#[derive(Clone)]
pub struct Graph<const WORDS: usize> {
    /// For each vertex that is left, its edges to later ones.
    rows: Vec<Option<Vec<(usize, Wide<WORDS>)>>>,
    pub free_bits: u32,
}

impl<const WORDS: usize> Graph<WORDS> {
    pub fn new(count: usize, may_meet: impl Fn(usize, usize) -> bool) -> Self {
        let row = |upper| {
            (upper + 1..count)
                .filter(|&lower| may_meet(upper, lower))
                .map(|lower| (lower, Wide::ZERO))
                .collect()
        };
        Graph {
            rows: (0..count).map(|upper| Some(row(upper))).collect(),
            // The solver doubles weights and needs a sign.
            free_bits: WORDS as u32 * u64::BITS - 5,
        }
    }

    /// Adds a criterion, below all so far: the greatest sum of `gain` over the matched edges.
    ///
    /// Gives false, and adds nothing, if there is no room. The first criteria must make every edge worth having.
    pub fn prefer(&mut self, gain: impl Fn(usize, usize) -> i64) -> bool {
        self.prefer_in(0..self.rows.len(), gain)
    }

    /// The same for the edges from one vertex to later ones.
    pub fn prefer_for(&mut self, upper: usize, gain: impl Fn(usize) -> i64) -> bool {
        self.prefer_in(upper..upper + 1, |_, lower| gain(lower))
    }

    fn prefer_in(
        &mut self,
        uppers: std::ops::Range<usize>,
        gain: impl Fn(usize, usize) -> i64,
    ) -> bool {
        let spread = |upper: usize| {
            let gains = self.edges(upper).map(|&(lower, _)| gain(upper, lower));
            let (least, most) = gains.fold((0, 0), |(least, most), gain| {
                (gain.min(least), gain.max(most))
            });
            most - least
        };
        let width = i64::BITS - uppers.clone().map(spread).sum::<i64>().leading_zeros();
        let Some(free_bits) = self.free_bits.checked_sub(width) else {
            return false;
        };
        self.free_bits = free_bits;
        for upper in uppers.filter(|_| width > 0) {
            for (lower, weight) in self.rows[upper].iter_mut().flatten() {
                *weight += Wide::shifted(gain(upper, *lower), free_bits);
            }
        }
        true
    }

    pub fn keep_edges(&mut self, keeps: impl Fn(usize, usize) -> bool) {
        for (upper, row) in self.rows.iter_mut().enumerate() {
            if let Some(row) = row {
                row.retain(|&(lower, _)| keeps(upper, lower));
            }
        }
    }

    pub fn remove(&mut self, vertex: usize) {
        self.rows[vertex] = None;
    }

    /// Each vertex's partner in a best matching.
    pub fn solve(&self) -> Vec<Option<usize>> {
        let left =
            Vec::from_iter((0..self.rows.len()).filter(|&vertex| self.rows[vertex].is_some()));
        let mut places = vec![None; self.rows.len()];
        for (place, &vertex) in left.iter().enumerate() {
            places[vertex] = Some(place);
        }
        let mut weights = vec![Wide::ZERO; left.len() * left.len()];
        for (place, row) in self.rows.iter().flatten().enumerate() {
            for &(lower, weight) in row {
                if let Some(column) = places[lower] {
                    weights[place * left.len() + column] = weight;
                }
            }
        }
        let partners = max_weight_matching(&weights, left.len());
        places
            .into_iter()
            .map(|place| Some(left[partners[place?]?]))
            .collect()
    }

    /// Turns a best matching into the best one in which each leader in turn has the earliest partner.
    ///
    /// Every edge must go from one of `leaders`, who are all matched, to someone who is not one. That
    /// makes it an assignment, which is far quicker than solving again for a few leaders at a time.
    pub fn give_earliest(&self, leaders: &[usize], partners: &mut [Option<usize>]) {
        for (turn, &leader) in leaders.iter().enumerate() {
            let Some((own, weight)) = self.edge(leader, partners) else {
                continue;
            };
            let chains = self.chains(own, &leaders[turn + 1..], partners);
            let is_as_good = |&&(other, gain): &&(usize, _)| {
                chains[other].is_some_and(|(change, _)| gain + change == weight)
            };
            let mut place = self
                .edges(leader)
                .find(is_as_good)
                .map_or(own, |&(other, _)| other);
            let mut mover = Some(leader);
            loop {
                if let Some(mover) = mover {
                    partners[mover] = Some(place);
                }
                mover = std::mem::replace(&mut partners[place], mover);
                match chains[place] {
                    Some((_, next)) if place != own => place = next,
                    _ => break,
                }
            }
        }
    }

    /// For each partner that can be taken from its leader while `freed` is to be had: the best change in
    /// the total, and where that leader then goes. This is Bellman and Ford's method.
    fn chains(
        &self,
        freed: usize,
        leaders: &[usize],
        partners: &[Option<usize>],
    ) -> Vec<Option<(Wide<WORDS>, usize)>> {
        let mut chains = vec![None; self.rows.len()];
        chains[freed] = Some((Wide::ZERO, freed));
        let spare = Vec::from_iter(
            (0..self.rows.len())
                .filter(|&vertex| self.rows[vertex].is_some() && partners[vertex].is_none()),
        );
        let held = Vec::from_iter(
            leaders
                .iter()
                .filter_map(|&leader| Some((leader, self.edge(leader, partners)?))),
        );
        loop {
            let mut has_changed = false;
            let mut offer = |chains: &mut [Option<(Wide<WORDS>, usize)>],
                             place: usize,
                             best: Option<(Wide<WORDS>, usize)>| {
                if best.map(|(change, _)| change) > chains[place].map(|(change, _)| change) {
                    (chains[place], has_changed) = (best, true);
                }
            };
            for &(leader, (place, weight)) in &held {
                let moves = self
                    .edges(leader)
                    .filter_map(|&(other, gain)| Some((chains[other]?.0 + gain, other)));
                let best = moves.max().map(|(total, other)| (total - weight, other));
                offer(&mut chains, place, best);
            }
            // Whoever takes a spare partner leaves any other to be spare instead.
            let best = (0..chains.len())
                .filter_map(|other| Some((chains[other]?.0, other)))
                .max();
            for &place in spare.iter() {
                offer(&mut chains, place, best);
            }
            if !has_changed {
                return chains;
            }
        }
    }

    pub fn total(&self, partners: &[Option<usize>]) -> Wide<WORDS> {
        let matched = (0..self.rows.len()).filter_map(|upper| self.edge(upper, partners));
        matched.fold(Wide::ZERO, |total, (_, weight)| total + weight)
    }

    fn edges(&self, upper: usize) -> impl Iterator<Item = &(usize, Wide<WORDS>)> {
        self.rows[upper].iter().flatten()
    }

    /// The one that is matched.
    fn edge(&self, upper: usize, partners: &[Option<usize>]) -> Option<(usize, Wide<WORDS>)> {
        self.edges(upper)
            .copied()
            .find(|&(lower, _)| Some(lower) == partners[upper])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_sum_of_a_later_criterion_outweighs_an_earlier_one() {
        let mut graph = Graph::<4>::new(4, |_, _| true);
        graph.prefer(|_, _| 1);
        graph.prefer_for(0, |lower| i64::from(lower == 2));
        graph.prefer(|upper, lower| {
            if lower == upper + 1 {
                1 << 40
            } else {
                -(1 << 40)
            }
        });
        assert_eq!(graph.solve(), [2, 3, 0, 1].map(Some));
    }
}
