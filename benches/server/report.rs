//! Figures, and how they stand against their targets.

use std::fmt::Display;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

static MISSED: AtomicUsize = AtomicUsize::new(0);

/// Prints figures, with its subject before each name. The default has none.
#[derive(Default)]
pub struct Report(String);

impl Report {
    pub fn about(subject: impl Display) -> Report {
        Report(format!("{subject}: "))
    }

    pub fn figure(&self, name: &str, value: f64, unit: &str) {
        println!("{:<66}{value:>10.2} {unit}", self.0.clone() + name);
    }

    pub fn at_least(&self, least: f64, unit: &str, name: &str, value: f64) {
        let mark = mark(value >= least);
        self.figure(name, value, &format!("{unit:<7} at least {least}{mark}"));
    }

    pub fn under(&self, most: f64, unit: &str, name: &str, value: f64) {
        let mark = mark(value < most);
        self.figure(name, value, &format!("{unit:<7} under {most}{mark}"));
    }
}

/// Counts a target that is not met.
pub fn mark(is_met: bool) -> &'static str {
    MISSED.fetch_add(usize::from(!is_met), Ordering::Relaxed);
    if is_met { "" } else { "  MISSED" }
}

pub fn verdict() -> ExitCode {
    let missed = MISSED.load(Ordering::Relaxed);
    println!("\n{missed} targets missed");
    ExitCode::from(u8::from(missed > 0))
}

pub fn ms(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1000.0
}

pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut sorted: Vec<f64> = values.into_iter().collect();
    assert!(!sorted.is_empty(), "nothing was measured");
    sorted.sort_by(f64::total_cmp);
    sorted[((sorted.len() as f64 * share) as usize).min(sorted.len() - 1)]
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    quantile(values, 0.5)
}
