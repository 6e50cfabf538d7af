//! Seeded games to play and to import.

use std::fmt::Write;

use chrono::{Days, NaiveDate};
use plyboard::internals::domain::rules::{
    Choices, Kind, MoveText, Outcome, Position, Reason, Side,
};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::openings::Openings;

pub const PLAYERS: u32 = 10_000;
const DAYS: u64 = 3652;

pub struct Script {
    pub moves: Vec<MoveText>,
    notation: Vec<MoveText>,
    end: Position,
}

/// Random play for `plies` moves, or to the end of the game.
fn random_game(
    kind: Kind,
    plies: usize,
    rng: &mut StdRng,
    prefers: impl Fn(&Position, &str) -> bool,
) -> Script {
    let start = Choices::default()
        .start(kind, None, 0)
        .expect("the default options");
    let mut script = Script {
        moves: Vec::new(),
        notation: Vec::new(),
        end: start,
    };
    while script.moves.len() < plies && script.end.status().outcome().is_none() {
        let legal = script.end.legal_moves();
        let tries = std::iter::repeat_with(|| *legal.choose(rng).expect("a legal move")).take(20);
        let (mv, notation, after) = tries
            .map(|mv| {
                script
                    .end
                    .replay(&mv)
                    .map(|(notation, after)| (mv, notation, after))
                    .expect("a legal move")
            })
            .enumerate()
            .find_map(|(tried, step)| {
                (tried == 19 || prefers(&script.end, &step.1)).then_some(step)
            })
            .expect("the last try is taken");
        script.moves.push(mv);
        script.notation.push(notation);
        script.end = after;
    }
    script
}

/// A game that is still going after `plies` moves.
pub fn unfinished(kind: Kind, plies: usize, seed: u64) -> Script {
    // Pawn moves and captures are saved for when the seventy-five-move rule draws near.
    let lasts = |position: &Position, notation: &str| {
        let quiet_plies = || {
            position
                .text()
                .split(' ')
                .nth(4)
                .and_then(|count| count.parse::<u32>().ok())
        };
        plies < 500
            || (notation.contains('x') || notation.starts_with(char::is_lowercase))
                == (quiet_plies() > Some(60))
    };
    let mut rng = StdRng::seed_from_u64(seed);
    let mut scripts = std::iter::repeat_with(|| random_game(kind, plies, &mut rng, lasts));
    scripts
        .find(|script| script.end.status().outcome().is_none())
        .expect("an endless supply")
}

pub fn player(number: u32) -> String {
    format!("Player{number}")
}

/// An archive of `size` finished games over ten years, stored roughly in the order they were played.
pub struct Archive {
    rng: StdRng,
    scripts: Vec<Script>,
    /// With these, each game of chess is a new one, kept in `latest` and without its notation.
    openings: Option<Openings>,
    latest: Option<Script>,
    made: u64,
    size: u64,
}

struct Entry<'a> {
    script: &'a Script,
    names: [String; 2],
    date: NaiveDate,
    outcome: Outcome,
    tags: [(&'static str, String); 6],
}

impl Archive {
    /// Seven games in ten are chess, of 40 to 120 plies.
    pub fn mixed(size: u64) -> Archive {
        let grids = [Kind::TicTacToe, Kind::TicTacToe, Kind::Ultimate];
        let mut archive = Archive::of(size, [&[Kind::Chess; 7][..], &grids].concat());
        archive.openings = Some(Openings::new(&mut archive.rng));
        archive
    }

    pub fn chess(size: u64) -> Archive {
        Archive::of(size, vec![Kind::Chess])
    }

    fn of(size: u64, kinds: Vec<Kind>) -> Archive {
        let mut rng = StdRng::seed_from_u64(1);
        let script = |kind| {
            random_game(
                kind,
                if kind == Kind::Chess {
                    rng.random_range(40..=120)
                } else {
                    81
                },
                &mut rng,
                |_, _| true,
            )
        };
        let scripts = kinds.into_iter().cycle().take(5000).map(script).collect();
        Archive {
            rng,
            scripts,
            openings: None,
            latest: None,
            made: 0,
            size,
        }
    }

    fn next(&mut self) -> Option<Entry<'_>> {
        self.made = Some(self.made + 1).filter(|&made| made <= self.size)?;
        let rng = &mut self.rng;
        let mut script = self.scripts.choose(rng)?;
        if let (Some(openings), Kind::Chess) = (&self.openings, script.end.kind()) {
            let (moves, end) = openings.game(rng.random_range(40..=120), rng);
            script = self.latest.insert(Script {
                moves,
                notation: Vec::new(),
                end,
            });
        }
        // Cubed, so that Player0 is in about a tenth of the games and Player9999 in under a hundred.
        let names =
            [(); 2].map(|()| player((rng.random::<f64>().powi(3) * f64::from(PLAYERS)) as u32));
        let day = if rng.random_bool(0.9) {
            self.made * DAYS / self.size
        } else {
            rng.random_range(0..=DAYS)
        };
        let winner = Side::BOTH[rng.random_range(0..2)];
        let outcome = script
            .end
            .status()
            .outcome()
            .unwrap_or(match rng.random_range(0..100_000) {
                0 => Outcome::NoResult(Reason::Aborted),
                1..30_000 => Outcome::Draw(Reason::Agreement),
                30_000..40_000 => Outcome::Win(winner, Reason::Timeout),
                _ => Outcome::Win(winner, Reason::Resignation),
            });
        let tags = [
            ("Event", format!("Event{}", self.made / 200)),
            (
                "Site",
                if rng.random_bool(0.8) {
                    "Club".into()
                } else {
                    format!("Town{}", rng.random_range(0..5000))
                },
            ),
            ("Round", rng.random_range(1..10).to_string()),
            ("Board", self.made.to_string()),
            ("WhiteElo", rng.random_range(1000..2600).to_string()),
            ("BlackElo", rng.random_range(1000..2600).to_string()),
        ];
        Some(Entry {
            script,
            names,
            date: NaiveDate::from_ymd_opt(2016, 1, 1)? + Days::new(day),
            outcome,
            tags,
        })
    }

    /// The next games as NDJSON, of about `bytes`. Empty when all are made.
    pub fn ndjson(&mut self, bytes: usize) -> String {
        let mut text = String::new();
        while let Some(Entry {
            script,
            names,
            date,
            outcome,
            tags,
        }) = (text.len() < bytes).then(|| self.next()).flatten()
        {
            let kind = script.end.kind();
            let [first, second] = Side::BOTH.map(|side| kind.side_name(side));
            let winner = outcome.winner().map(|side| kind.side_name(side));
            let head = json!({
                "kind": kind.name(),
                "seats": {first: {"name": names[0]}, second: {"name": names[1]}},
                "played_on": date.to_string(),
                "outcome": {"result": outcome.result(), "winner": winner, "reason": outcome.reason().name()},
                "tags": Value::from_iter(tags),
            });
            let moves = script
                .moves
                .iter()
                .map(MoveText::as_str)
                .collect::<Vec<_>>()
                .join("\"},{\"move\":\"");
            writeln!(
                text,
                "{{\"moves\":[{{\"move\":\"{moves}\"}}],{}",
                &head.to_string()[1..]
            )
            .expect("room in memory");
        }
        text
    }

    /// The next games as PGN, of at most `bytes`.
    pub fn pgn(&mut self, bytes: usize) -> String {
        let mut text = String::new();
        while let Some(Entry {
            script,
            names: [white, black],
            date,
            outcome,
            tags,
        }) = (text.len() + 2000 < bytes).then(|| self.next()).flatten()
        {
            let result = match outcome {
                Outcome::Win(Side::One, _) => "1-0",
                Outcome::Win(Side::Two, _) => "0-1",
                Outcome::Draw(_) => "1/2-1/2",
                Outcome::NoResult(_) => "*",
            };
            let roster = [
                ("White", white),
                ("Black", black),
                ("Date", date.to_string().replace('-', ".")),
                ("Result", result.into()),
            ];
            text.extend(
                tags.into_iter()
                    .chain(roster)
                    .map(|(name, value)| format!("[{name} \"{value}\"]\n")),
            );
            let numbered = |(pair, number): (&[MoveText], u32)| {
                format!(
                    "{number}. {} ",
                    pair.iter()
                        .map(MoveText::as_str)
                        .collect::<Vec<_>>()
                        .join(" ")
                )
            };
            text += &format!(
                "\n{}{result}\n\n",
                script
                    .notation
                    .chunks(2)
                    .zip(1..)
                    .map(numbered)
                    .collect::<String>()
            );
        }
        text
    }
}
