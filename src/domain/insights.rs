//! How well one side played a reviewed game, and what many such games add up to.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use chrono::{Datelike, NaiveDate};
use strum::{IntoStaticStr, VariantArray};

use super::game::Game;
use super::review::{Judged, Label, Phase, Review, Theme, accuracy};
use super::rules::{Kind, Outcome, PerSide, Side};
use super::score::Score;

/// What was on the mover's clock after a move. A range includes its lower end.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, IntoStaticStr, VariantArray,
)]
pub enum TimeLeft {
    #[strum(serialize = "under_10s")]
    UnderTenSeconds,
    #[strum(serialize = "10s_to_30s")]
    UnderHalfAMinute,
    #[strum(serialize = "30s_to_1m")]
    UnderAMinute,
    #[strum(serialize = "1m_to_3m")]
    UnderThreeMinutes,
    #[strum(serialize = "3m_to_10m")]
    UnderTenMinutes,
    #[strum(serialize = "over_10m")]
    Longer,
}

impl TimeLeft {
    fn of(ms: i64) -> TimeLeft {
        match ms / 1000 {
            ..10 => TimeLeft::UnderTenSeconds,
            10..30 => TimeLeft::UnderHalfAMinute,
            30..60 => TimeLeft::UnderAMinute,
            60..180 => TimeLeft::UnderThreeMinutes,
            180..600 => TimeLeft::UnderTenMinutes,
            600.. => TimeLeft::Longer,
        }
    }
}

/// One side's play in one game. It names no player, date or result, since those can be corrected.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Performance {
    pub accuracy: Option<f64>,
    pub phases: Vec<Part<Phase>>,
    /// Empty if the game has no clock times.
    pub time_left: Vec<Part<TimeLeft>>,
    pub labelled: Vec<LabelledMove>,
}

/// The moves that were made in one phase, or with so much time left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part<Name> {
    pub name: Name,
    pub moves: u32,
    pub accuracy: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LabelledMove {
    pub ply: u32,
    pub label: Label,
    pub phase: Phase,
    pub time_left: Option<TimeLeft>,
    pub allowed: Vec<Theme>,
    pub missed: Vec<Theme>,
}

impl LabelledMove {
    fn has(&self, theme: Theme) -> bool {
        self.allowed.contains(&theme) || self.missed.contains(&theme)
    }
}

impl Performance {
    /// `review` is the game's, and is done.
    pub fn of_both_sides(game: &Game, review: &Review) -> PerSide<Performance> {
        let mut sides = PerSide::from_fn(|side| Performance {
            accuracy: review.accuracy[side],
            ..Performance::default()
        });
        let mut by_phase = BTreeMap::<_, Vec<_>>::new();
        let mut by_time = BTreeMap::<_, Vec<_>>::new();
        let mut phase = Phase::of(&game.header().start);
        for (played, mv) in game.history().zip(&review.moves) {
            let time_left = played.remaining_ms.map(TimeLeft::of);
            by_phase.entry(phase).or_default().push(mv.judged);
            if let Some(time_left) = time_left {
                by_time.entry(time_left).or_default().push(mv.judged);
            }
            if let Some(label) = mv.judged.label() {
                let why = mv.explanation.clone().unwrap_or_default();
                sides[mv.ply.side].labelled.push(LabelledMove {
                    ply: mv.ply.number,
                    label,
                    phase,
                    time_left,
                    allowed: why.allowed,
                    missed: why.missed,
                });
            }
            phase = Phase::of(&played.position);
        }
        for side in Side::BOTH {
            sides[side].phases = parts(&by_phase, side);
            sides[side].time_left = parts(&by_time, side);
        }
        sides
    }

    pub fn moves(&self) -> u32 {
        self.phases.iter().map(|part| part.moves).sum()
    }
}

/// A part's accuracy is worked out as a whole game's is, so that the two compare.
fn parts<Name: Copy>(groups: &BTreeMap<Name, Vec<Judged>>, side: Side) -> Vec<Part<Name>> {
    let part = |(&name, moves): (&Name, &Vec<Judged>)| {
        Some(Part {
            name,
            moves: moves.iter().filter(|mv| mv.side == side).count() as u32,
            accuracy: accuracy(moves)[side]?,
        })
    };
    groups.iter().filter_map(part).collect()
}

/// Which labelled moves are wanted. An empty list takes any.
#[derive(Clone, Debug)]
pub struct MistakeFilter {
    pub labels: Vec<Label>,
    pub themes: Vec<Theme>,
    pub phases: Vec<Phase>,
    pub time_left: Vec<TimeLeft>,
}

impl MistakeFilter {
    pub fn takes(&self, mv: &LabelledMove) -> bool {
        fn any_of<T: Copy>(wanted: &[T], test: impl Fn(T) -> bool) -> bool {
            wanted.is_empty() || wanted.iter().copied().any(test)
        }
        any_of(&self.labels, |label| label == mv.label)
            && any_of(&self.themes, |theme| mv.has(theme))
            && any_of(&self.phases, |phase| phase == mv.phase)
            && any_of(&self.time_left, |time| Some(time) == mv.time_left)
    }
}

/// Sums over some of a player's moves.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub games: u64,
    pub moves: u64,
    pub inaccuracies: u64,
    pub mistakes: u64,
    pub blunders: u64,
    weighted_accuracy: f64,
    weight: f64,
}

impl Totals {
    pub fn accuracy(&self) -> Option<f64> {
        (self.weight > 0.0).then(|| self.weighted_accuracy / self.weight)
    }

    /// Every game's accuracy counts the same.
    fn add_game<'a>(
        &mut self,
        moves: u32,
        accuracy: Option<f64>,
        labelled: impl IntoIterator<Item = &'a LabelledMove>,
    ) {
        self.add(moves, labelled);
        if let Some(accuracy) = accuracy {
            self.weighted_accuracy += accuracy;
            self.weight += 1.0;
        }
    }

    /// A part's accuracy counts by its moves, or an endgame of one move would weigh as much as one of forty.
    fn add_part<'a, Name>(
        &mut self,
        part: &Part<Name>,
        labelled: impl IntoIterator<Item = &'a LabelledMove>,
    ) {
        self.add(part.moves, labelled);
        self.weighted_accuracy += part.accuracy * f64::from(part.moves);
        self.weight += f64::from(part.moves);
    }

    fn add<'a>(&mut self, moves: u32, labelled: impl IntoIterator<Item = &'a LabelledMove>) {
        self.games += 1;
        self.moves += u64::from(moves);
        for mv in labelled {
            match mv.label {
                Label::Inaccuracy => self.inaccuracies += 1,
                Label::Mistake => self.mistakes += 1,
                Label::Blunder => self.blunders += 1,
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct OpeningTotals {
    pub totals: Totals,
    pub side: Side,
    pub score: Score,
}

/// Its moves are the labelled ones that have the theme.
#[derive(Clone, Copy, Debug, Default)]
pub struct ThemeTotals {
    pub totals: Totals,
    pub allowed: u64,
    pub missed: u64,
}

/// What insights group a game by.
#[derive(Clone, Debug)]
pub struct GameFacts {
    pub kind: Kind,
    pub outcome: Outcome,
    pub played_on: Option<NaiveDate>,
    /// Of its opening.
    pub family: Option<String>,
}

/// One player's reviewed games, added up.
#[derive(Debug, Default)]
pub struct Insights {
    pub total: Totals,
    pub phases: BTreeMap<Phase, Totals>,
    /// By family and the name of the player's side.
    openings: BTreeMap<(String, &'static str), OpeningTotals>,
    themes: BTreeMap<Theme, ThemeTotals>,
    /// By year and month.
    pub months: BTreeMap<(i32, u32), Totals>,
    pub time_left: BTreeMap<TimeLeft, Totals>,
}

impl Insights {
    pub fn add(&mut self, game: &GameFacts, side: Side, play: &Performance) {
        let add_whole = |to: &mut Totals| to.add_game(play.moves(), play.accuracy, &play.labelled);
        add_whole(&mut self.total);
        if let Some(day) = game.played_on {
            add_whole(self.months.entry((day.year(), day.month())).or_default());
        }
        if let Some(family) = game.family.clone() {
            let opening = self.openings.entry((family, game.kind.side_name(side)));
            let opening = opening.or_insert(OpeningTotals {
                totals: Totals::default(),
                side,
                score: Score::default(),
            });
            add_whole(&mut opening.totals);
            opening.score.add(Some(game.outcome));
        }
        for part in &play.phases {
            let labelled = play.labelled.iter().filter(|mv| mv.phase == part.name);
            let totals = self.phases.entry(part.name).or_default();
            totals.add_part(part, labelled);
        }
        for part in &play.time_left {
            let labelled = (play.labelled.iter()).filter(|mv| mv.time_left == Some(part.name));
            let totals = self.time_left.entry(part.name).or_default();
            totals.add_part(part, labelled);
        }
        for &theme in Theme::of_kind(game.kind) {
            self.add_theme(theme, play);
        }
    }

    fn add_theme(&mut self, theme: Theme, play: &Performance) {
        let moves = Vec::from_iter(play.labelled.iter().filter(|mv| mv.has(theme)));
        if moves.is_empty() {
            return;
        }
        let row = self.themes.entry(theme).or_default();
        for mv in &moves {
            row.allowed += u64::from(mv.allowed.contains(&theme));
            row.missed += u64::from(mv.missed.contains(&theme));
        }
        row.totals
            .add_game(moves.len() as u32, play.accuracy, moves);
    }

    /// Each with its family and the name of the player's side, the most played first.
    pub fn openings(&self) -> Vec<(&str, &'static str, OpeningTotals)> {
        let rows = self.openings.iter();
        let mut rows = Vec::from_iter(rows.map(|((family, side), &row)| (&**family, *side, row)));
        rows.sort_by_key(|(.., row)| Reverse(row.totals.games));
        rows
    }

    /// The commonest first.
    pub fn themes(&self) -> Vec<(Theme, ThemeTotals)> {
        let mut rows = Vec::from_iter(self.themes.clone());
        rows.sort_by_key(|(_, row)| Reverse(row.totals.moves));
        rows
    }
}
