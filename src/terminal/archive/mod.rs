//! A server's archive: whole files of games in and out, and their reviews.

mod batches;
mod earlier;
pub mod export;
mod filters;
pub mod import;
pub mod review;
pub mod tokens;
mod upload;

use clap::Args;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use super::target::{Connection, Target, USUAL_SERVER};
use super::{Error, Starter};

#[derive(Args)]
struct Archive {
    #[command(flatten)]
    target: Target,

    /// Used when there is no other key
    #[arg(long, env = "PLYBOARD_ADMIN_KEY", hide = true)]
    admin_key: Option<String>,
}

impl Archive {
    fn connect(self, starter: Starter) -> Result<(Target, Connection), Error> {
        let target = self.target.or(USUAL_SERVER, self.admin_key);
        let connection = target.connect(target.server()?, starter)?;
        Ok((target, connection))
    }
}

/// Counts bytes.
fn progress_bar(total_bytes: Option<u64>) -> ProgressBar {
    let template = match total_bytes {
        Some(_) => "{wide_bar} {percent:>3}%  {msg}  {eta} left",
        None => "{spinner} {bytes}  {msg}",
    };
    styled_bar(template, total_bytes)
}

/// It is drawn only if standard error is a terminal, and leaves no trace.
fn styled_bar(template: &str, total: Option<u64>) -> ProgressBar {
    let style = ProgressStyle::with_template(template);
    ProgressBar::with_draw_target(total, ProgressDrawTarget::stderr())
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear)
}
