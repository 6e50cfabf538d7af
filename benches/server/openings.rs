//! Games of chess that share their openings as real ones do, and then each go their own way.

use plyboard::internals::domain::opening::Namer;
use plyboard::internals::domain::rules::chess::Chess;
use plyboard::internals::domain::rules::{MoveText, Position, Rules};
use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;

const LINES: usize = 3000;
/// With about their shares among masters.
const FIRST_MOVES: [(&str, u32); 4] = [("e2e4", 45), ("d2d4", 35), ("g1f3", 11), ("c2c4", 9)];

pub struct Openings(Vec<Vec<MoveText>>);

impl Openings {
    /// Each line goes from one named position to another for as long as it can, and on to ply 20.
    pub fn new(rng: &mut StdRng) -> Openings {
        let start = Position::Chess(Chess::standard());
        let line = || {
            let (first, _) = FIRST_MOVES
                .choose_weighted(rng, |mv| mv.1)
                .expect("a first move");
            let (mut position, mut namer) =
                (start.clone(), Namer::after(&start, std::iter::empty()));
            let (mut line, mut next) = (Vec::new(), first.parse::<MoveText>().ok());
            while let Some(mv) = next.filter(|_| line.len() < 20) {
                position.advance(&mv).expect("a legal move");
                namer.play(&mv);
                line.push(mv);
                let is_named = |mv: &&MoveText| {
                    let mut after = namer.clone();
                    after.play(mv);
                    after.opening != namer.opening
                };
                let legal = position.legal_moves();
                let named = Vec::from_iter(legal.iter().filter(is_named));
                next = named.choose(rng).copied().or(legal.choose(rng)).copied();
            }
            line
        };
        Openings(std::iter::repeat_with(line).take(LINES).collect())
    }

    /// Some of a line, the first lines most often, and then random play.
    pub fn game(&self, plies: usize, rng: &mut StdRng) -> (Vec<MoveText>, Position) {
        let line = &self.0[(rng.random::<f64>().powi(3) * LINES as f64) as usize];
        let mut moves = line[..rng.random_range(8..=20).min(line.len())].to_vec();
        let mut position = Chess::standard();
        for mv in &moves {
            position
                .advance(position.read_move(mv).expect("a move"))
                .expect("a legal move");
        }
        while let Some(&mv) = position
            .legal_moves()
            .choose(rng)
            .filter(|_| moves.len() < plies)
        {
            moves.push(position.move_text(mv));
            position.advance(mv).expect("a legal move");
        }
        (moves, Position::Chess(position))
    }
}
