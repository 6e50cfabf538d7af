//! The tie-break by direct encounter (FIDE C.07, article 6).

use std::collections::{BTreeMap, HashSet};

use super::sheet::{Sheet, WIN, points};

/// The games among a group of tied entrants.
pub struct Encounters<'a> {
    pub sheets: &'a [Sheet],
    pub is_swiss: bool,
}

/// One entrant's games against the rest of a group.
struct Record {
    entrant: usize,
    points: f64,
    /// With a win against each one that they have not met.
    at_best: f64,
}

impl Encounters<'_> {
    /// Each one's points against the rest of the group, if that sets any of them apart.
    pub fn deciding_points(&self, tied: &[usize]) -> Vec<(usize, f64)> {
        let records = self.records(tied);
        if split_once(&records).len() == 1 {
            return Vec::new();
        }
        Vec::from_iter(records.iter().map(|record| (record.entrant, record.points)))
    }

    /// The groups that are still tied, the best first. The rule is applied again within each smaller group.
    pub fn split(&self, tied: &[usize]) -> Vec<Vec<usize>> {
        let groups = split_once(&self.records(tied));
        if groups.len() == 1 {
            return groups;
        }
        groups.iter().flat_map(|group| self.split(group)).collect()
    }

    /// The most points first. Two who met more than once count their average. A forfeit counts only in a round robin.
    fn records(&self, tied: &[usize]) -> Vec<Record> {
        let group = HashSet::<usize>::from_iter(tied.iter().copied());
        let record = |&entrant: &usize| {
            let mut meetings = BTreeMap::<usize, (u32, u32)>::new();
            for entry in &self.sheets[entrant] {
                if let Some(opponent) = entry.opponent().filter(|other| group.contains(other))
                    && (entry.is_played() || !self.is_swiss)
                {
                    let (score, games) = meetings.entry(opponent).or_default();
                    (*score, *games) = (*score + entry.score(), *games + 1);
                }
            }
            let total = meetings.values().fold(0.0, |total, &(score, games)| {
                total + points(score) / f64::from(games)
            });
            // Thirds that are added in another order must still be equal.
            let total = (total * 1e6).round() / 1e6;
            let unmet = (tied.len() - 1 - meetings.len()) as u32;
            Record {
                entrant,
                points: total,
                at_best: total
                    + if self.is_swiss {
                        points(WIN * unmet)
                    } else {
                        0.0
                    },
            }
        };
        let mut records = Vec::from_iter(tied.iter().map(record));
        records.sort_by(|one, other| other.points.total_cmp(&one.points));
        records
    }
}

fn split_once(records: &[Record]) -> Vec<Vec<usize>> {
    let entrants = |records: &[Record]| Vec::from_iter(records.iter().map(|one| one.entrant));
    if records.iter().all(|record| record.points == record.at_best) {
        let equals = records.chunk_by(|one, next| one.points == next.points);
        return equals.map(entrants).collect();
    }
    // Where some have not met, one goes ahead only if no result of the missing games could catch them.
    let (mut groups, mut rest) = (Vec::new(), records);
    while let [leader, others @ ..] = rest
        && !others.is_empty()
        && others.iter().all(|other| other.at_best < leader.points)
    {
        groups.push(vec![leader.entrant]);
        rest = others;
    }
    groups.push(entrants(rest));
    groups
}
