//! Explains a mistake that loses nothing at once, by comparing who was ahead before and after it.

use super::line::{Explained, Line, Step};
use super::{Evaluation, Proof};
use crate::domain::rules::{Outcome, Reason, Rules, Side};

/// How a game stands for one side.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Advantage {
    Lost,
    MuchWorse,
    Worse,
    Even,
    Drawn,
    Better,
    MuchBetter,
    Won,
}

impl Advantage {
    fn of(evaluation: &Evaluation, side: Side) -> Advantage {
        match evaluation.proven {
            Some(Proof::Win(winner)) if winner == side => Advantage::Won,
            Some(Proof::Win(_)) => Advantage::Lost,
            Some(Proof::Draw) => Advantage::Drawn,
            None => match evaluation.win_percent_of(side) {
                75.0.. => Advantage::MuchBetter,
                57.0.. => Advantage::Better,
                ..=25.0 => Advantage::MuchWorse,
                ..=43.0 => Advantage::Worse,
                _ => Advantage::Even,
            },
        }
    }
}

/// The rest of a sentence that begins with the move `played`.
pub fn change<R: Explained>(played: &Step<R>, best: &Line<R>, refutation: &Line<R>) -> String {
    use Advantage::*;
    let side = best.side();
    match played.outcome() {
        Some(Outcome::Draw(Reason::Stalemate)) => return "is stalemate".into(),
        Some(Outcome::Win(winner, _)) if winner == side => return "wins the game".into(),
        Some(Outcome::Win(..)) => return "loses the game".into(),
        Some(_) => return "ends the game in a draw".into(),
        None => {}
    }
    let (player, opponent) = (name::<R>(side), name::<R>(side.opponent()));
    let before = Advantage::of(&best.evaluation, side);
    let after = Advantage::of(&refutation.evaluation, side);
    let cost = match (before, after) {
        (_, Lost) => format!("lets {opponent} force a win"),
        (Won, Drawn) => "turns a forced win into a draw".into(),
        (Won, _) if after != Won => "gives up a forced win".into(),
        (Better | MuchBetter | Won, Better | MuchBetter | Won) => {
            format!("gives up part of {player}'s advantage")
        }
        (Better | MuchBetter | Won, Even | Drawn) => format!("gives up {player}'s advantage"),
        (Better | MuchBetter | Won, _) => {
            format!("passes the advantage from {player} to {opponent}")
        }
        (Even | Drawn, Worse) => format!("gives {opponent} the better game"),
        (Even | Drawn, MuchWorse) => format!("gives {opponent} a large advantage"),
        (Even | Drawn, _) => format!("makes the game easier for {opponent}"),
        (Lost | MuchWorse | Worse, _) => format!("adds to {opponent}'s advantage"),
    };
    let Some(reply) = refutation.steps.first() else {
        return cost;
    };
    let threat = R::threat(reply).map_or(String::new(), |threat| format!(", which {threat}"));
    format!("{cost}: the best reply is {}{threat}", reply.notation())
}

/// As the kind's refusals write it: "White", but "x".
fn name<R: Rules>(side: Side) -> String {
    let mut name = R::FACTS.sides[side as usize].to_owned();
    if name.len() > 1 {
        name[..1].make_ascii_uppercase();
    }
    name
}
