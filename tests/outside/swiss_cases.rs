//! Plays seeded Swiss tournaments with made-up results, for swiss.py to check: swiss_cases COUNT.
//!
//! Prints a line of JSON for each, with its report file and its standings.

use plyboard::internals::domain::account::AccountName;
use plyboard::internals::domain::game::{GameId, Moment, TournamentId};
use plyboard::internals::domain::tournament::{BoardResult, Player, ResultEntry, Tournament, Who};
use plyboard::internals::{formats, wire};
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use serde_json::json;

/// In 2027, since the checker chooses its rules by the date.
const NOW: Moment = Moment(1_800_000_000_000);

const BYE_POINTS: [f64; 3] = [1.0, 0.5, 0.0];

fn main() {
    let count = std::env::args().nth(1).and_then(|count| count.parse().ok());
    for seed in 0..count.expect("the number of tournaments") {
        let tournament = play(
            &mut StdRng::seed_from_u64(seed),
            BYE_POINTS[seed as usize % 3],
        );
        let told = wire::Tournament::brief(&tournament, &tournament.standings());
        println!(
            "{}",
            json!({"seed": seed, "trf": formats::trf::write(&tournament).unwrap(), "tournament": told})
        );
    }
}

fn player(number: usize) -> Player {
    Player::Account(AccountName::parse(&format!("player{number}")).unwrap())
}

/// Direct encounter comes first in about half of them, where it has the most ties to break.
fn tiebreaks(rng: &mut StdRng) -> Vec<&'static str> {
    let mut names = vec!["buchholz_cut_1", "buchholz", "sonneborn_berger", "wins"];
    names.shuffle(rng);
    let place = rng.random_range(0..8_usize).saturating_sub(3);
    names.insert(place, "direct_encounter");
    names
}

fn result(rng: &mut StdRng, is_first_stronger: bool, draws: f64, forfeits: f64) -> BoardResult {
    let first_wins = rng.random_bool(0.65) == is_first_stronger;
    match rng.random::<f64>() {
        roll if roll < forfeits / 4.0 => BoardResult::BothForfeited,
        roll if roll < forfeits && first_wins => BoardResult::SecondForfeited,
        roll if roll < forfeits => BoardResult::FirstForfeited,
        roll if roll < forfeits + 0.01 => BoardResult::BothLost,
        roll if roll < forfeits + draws => BoardResult::Drawn,
        _ if first_wins => BoardResult::FirstWon,
        _ => BoardResult::SecondWon,
    }
}

/// Some entrants ask to sit out the next round. One who has withdrawn is refused, as is one of the last two.
fn request_byes(rng: &mut StdRng, tournament: &mut Tournament) {
    while rng.random_bool(0.5) {
        let who = Who::Player(player(rng.random_range(0..tournament.entrants.len())));
        let score = u32::from(rng.random_bool(0.75));
        let _ = tournament.request_bye(&who, tournament.round + 1, score);
    }
}

fn play(rng: &mut StdRng, bye_points: f64) -> Tournament {
    let mut entrants = rng.random_range(5..=60);
    let rounds = rng.random_range(3..=11.min(entrants - 1));
    let request = json!({"name": "Check", "format": "swiss", "rounds": rounds, "kind": "chess", "over_the_board": true,
        "manual_rounds": true, "bye_points": bye_points, "tiebreaks": tiebreaks(rng)});
    let plan = serde_json::from_value::<wire::TournamentRequest>(request)
        .unwrap()
        .read()
        .unwrap();
    let id = GameId::from_random_bits(0);
    let mut tournament = Tournament::new(TournamentId(id), plan, None, 0, NOW);
    for number in 0..entrants {
        tournament
            .join(player(number), Some(rng.random_range(1200.0..2400.0)))
            .unwrap();
    }
    let (draws, forfeits) = (rng.random_range(0.0..0.6), rng.random_range(0.0..0.15));
    tournament.start(NOW).unwrap();
    loop {
        request_byes(rng, &mut tournament);
        tournament.advance(NOW, |_| None);
        let (round, pairings) = (tournament.round, tournament.pairings.clone());
        let boards = pairings.iter().filter(|pairing| pairing.round == round);
        for (pairing, board) in boards.zip(1..).filter(|(one, _)| !one.is_settled()) {
            let is_first_stronger = Some(pairing.first) < pairing.second;
            let entry = ResultEntry {
                round,
                board,
                result: Some(result(rng, is_first_stronger, draws, forfeits)),
            };
            tournament.enter_result(entry, None, NOW).unwrap();
        }
        tournament.advance(NOW, |_| None);
        if tournament.is_over() {
            return tournament;
        }
        while rng.random_bool(0.4) {
            let anyone = player(rng.random_range(0..entrants));
            match rng.random_range(0..4) {
                0 if entrants < 60 => {
                    tournament.join(player(entrants), Some(1000.0)).unwrap();
                    entrants += 1;
                }
                1 => tournament.join(anyone, None).unwrap(),
                _ => tournament.withdraw(anyone).unwrap(),
            }
        }
        tournament.call_next_round(NOW).unwrap();
    }
}
