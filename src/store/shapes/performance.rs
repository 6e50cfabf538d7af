use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::to_json;
use crate::domain::insights::{LabelledMove, Part, Performance};

/// Lists without field names keep it short, because insights read thousands of these.
#[derive(Serialize, Deserialize)]
struct PerformanceShape<'a> {
    accuracy: Option<f64>,
    #[serde(borrow)]
    phases: Vec<PartShape<'a>>,
    #[serde(borrow)]
    time_left: Vec<PartShape<'a>>,
    #[serde(borrow)]
    labelled: Vec<MoveShape<'a>>,
}

/// Its name, moves and accuracy.
type PartShape<'a> = (&'a str, u32, f64);

/// Its ply, label, phase and time left, and the themes that it allowed and missed.
type MoveShape<'a> = (
    u32,
    &'a str,
    &'a str,
    Option<&'a str>,
    Vec<&'a str>,
    Vec<&'a str>,
);

trait Named: VariantArray + Copy + Into<&'static str> {
    fn name<'a>(self) -> &'a str {
        let name: &'static str = self.into();
        name
    }

    fn named(name: &str) -> Option<Self> {
        Self::VARIANTS.iter().copied().find(|it| it.name() == name)
    }
}

impl<T: VariantArray + Copy + Into<&'static str>> Named for T {}

fn write_parts<'a>(parts: &[Part<impl Named>]) -> Vec<PartShape<'a>> {
    let parts = parts.iter();
    Vec::from_iter(parts.map(|part| (part.name.name(), part.moves, rounded(part.accuracy))))
}

fn read_parts<Name: Named>(parts: Vec<PartShape>) -> Option<Vec<Part<Name>>> {
    let read = |(name, moves, accuracy)| {
        Some(Part {
            name: Name::named(name)?,
            moves,
            accuracy,
        })
    };
    parts.into_iter().map(read).collect()
}

fn rounded(accuracy: f64) -> f64 {
    (accuracy * 100.0).round() / 100.0
}

pub fn write_performance(performance: &Performance) -> String {
    let write = |mv: &LabelledMove| {
        (
            mv.ply,
            mv.label.name(),
            mv.phase.name(),
            mv.time_left.map(Named::name),
            mv.allowed.iter().copied().map(Named::name).collect(),
            mv.missed.iter().copied().map(Named::name).collect(),
        )
    };
    to_json(&PerformanceShape {
        accuracy: performance.accuracy.map(rounded),
        phases: write_parts(&performance.phases),
        time_left: write_parts(&performance.time_left),
        labelled: performance.labelled.iter().map(write).collect(),
    })
}

/// None if it is damaged.
pub fn read_performance(json: &str) -> Option<Performance> {
    let shape: PerformanceShape = serde_json::from_str(json).ok()?;
    let read = |(ply, label, phase, time_left, allowed, missed): MoveShape| {
        Some(LabelledMove {
            ply,
            label: Named::named(label)?,
            phase: Named::named(phase)?,
            time_left: time_left.and_then(Named::named),
            allowed: allowed.into_iter().filter_map(Named::named).collect(),
            missed: missed.into_iter().filter_map(Named::named).collect(),
        })
    };
    let labelled = shape.labelled.into_iter().map(read);
    Some(Performance {
        accuracy: shape.accuracy,
        phases: read_parts(shape.phases)?,
        time_left: read_parts(shape.time_left)?,
        labelled: labelled.collect::<Option<_>>()?,
    })
}
