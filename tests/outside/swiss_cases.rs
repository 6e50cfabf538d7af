//! Plays seeded Swiss tournaments with made-up results, for swiss.py to check: swiss_cases COUNT.
//!
//! Prints a line of JSON for each, with its report file and its standings.

use plyboard::internals::domain::account::AccountName;
use plyboard::internals::domain::game::{GameId, Moment, TournamentId};
use plyboard::internals::domain::rules::{Outcome, Reason, Side};
use plyboard::internals::domain::tournament::{Player, Tournament};
use plyboard::internals::{formats, wire};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::json;

/// In 2027, since the checker chooses its rules by the date.
const NOW: Moment = Moment(1_800_000_000_000);

fn main() {
    let count = std::env::args().nth(1).and_then(|count| count.parse().ok());
    for seed in 0..count.expect("the number of tournaments") {
        let tournament = play(&mut StdRng::seed_from_u64(seed));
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

fn play(rng: &mut StdRng) -> Tournament {
    let mut entrants = rng.random_range(5..=60);
    let rounds = rng.random_range(3..=11.min(entrants - 1));
    let request = json!({"name": "Check", "format": "swiss", "rounds": rounds, "kind": "chess", "clock": {"per_move_ms": 1000}, "manual_rounds": true});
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
        tournament.advance(NOW, |_| Some(id));
        for pairing in tournament
            .pairings
            .iter_mut()
            .filter(|pairing| !pairing.is_settled())
        {
            let higher = if Some(pairing.first) < pairing.second {
                Side::One
            } else {
                Side::Two
            };
            let winner = if rng.random_bool(0.65) {
                higher
            } else {
                higher.opponent()
            };
            pairing.outcome = Some(match rng.random::<f64>() {
                roll if roll < forfeits / 5.0 => Outcome::NoResult(Reason::Adjudication),
                roll if roll < forfeits => Outcome::Win(winner, Reason::Forfeit),
                roll if roll < forfeits + draws => Outcome::Draw(Reason::Agreement),
                _ => Outcome::Win(winner, Reason::Checkmate),
            });
        }
        tournament.advance(NOW, |_| Some(id));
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
