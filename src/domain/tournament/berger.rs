//! The Berger tables of a round robin.

use super::Pairing;
use super::plan::rounds_to_meet_all;

/// Every second cycle repeats the one before with the sides swapped. A bye comes last.
///
/// `swaps` says of a cycle, from 0, whether its last two rounds change places.
pub fn pair(entrants: usize, round: u32, swaps: impl Fn(u32) -> bool) -> Vec<Pairing> {
    // All but one stand in a circle. The one outside it is nobody if their number is odd.
    let circle = rounds_to_meet_all(entrants);
    let (cycle, step) = ((round as usize - 1) / circle, (round as usize - 1) % circle);
    let is_swapped = swaps(cycle as u32) && circle > 1 && step + 2 >= circle;
    let step = if is_swapped {
        2 * circle - 3 - step
    } else {
        step
    };
    let boards = circle.div_ceil(2);
    let pivot = step * boards % circle;
    let mut pairs = vec![if step % 2 == 0 {
        (pivot, circle)
    } else {
        (circle, pivot)
    }];
    pairs.extend(
        (1..boards).map(|board| ((pivot + board) % circle, (pivot + circle - board) % circle)),
    );
    let bye = (circle == entrants).then_some((pivot, None));
    let games = pairs
        .into_iter()
        .skip(usize::from(bye.is_some()))
        .map(|(one, other)| match cycle % 2 {
            0 => (one, Some(other)),
            _ => (other, Some(one)),
        });
    let games_before = (cycle / 2 * circle + step) * (entrants / 2);
    Pairing::of_round(round, games.chain(bye), games_before)
}

/// Without a swap, some entrants would have one side three times running where two cycles meet.
pub fn needs_swap(entrants: usize, cycles: u32, cycle: u32) -> bool {
    match entrants {
        // In so short a cycle a swap reaches back to the cycle before, so two in a row would make such a run.
        4 => cycles > 1 && cycle.is_multiple_of(2),
        _ => cycle + 1 < cycles,
    }
}
