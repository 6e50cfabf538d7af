//! Figures, and how they stand against their targets.

use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

static MISSED: AtomicUsize = AtomicUsize::new(0);

pub enum Target {
    AtLeast(f64),
    Under(f64),
}

pub fn figure(name: &str, value: f64, unit: &str) {
    println!("{name:<66}{value:>10.2} {unit}");
}

pub fn judged(name: &str, value: f64, unit: &str, target: Target) {
    let (met, wanted) = match target {
        Target::AtLeast(least) => (value >= least, format!("at least {least}")),
        Target::Under(most) => (value < most, format!("under {most}")),
    };
    MISSED.fetch_add(usize::from(!met), Ordering::Relaxed);
    figure(
        name,
        value,
        &format!("{unit:<8}{wanted}{}", if met { "" } else { "  MISSED" }),
    );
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
