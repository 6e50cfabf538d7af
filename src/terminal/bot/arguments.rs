use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, Args, ValueEnum};

use crate::domain::listed;
use crate::domain::rules::Kind;
use crate::terminal::kinds::kind_names;
use crate::terminal::target::Target;
use crate::terminal::terms::{TermFlags, duration};

const EXAMPLES: &str = "Examples:
  plyboard bot --engine stockfish --option Hash=64
  plyboard bot --engine stockfish --bot 3 --clock 1+1 --count 10
  plyboard bot --command 'python3 my_bot.py' --kind ultimate --seek --rated --clock 5+3";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    pub(super) player: Player,

    #[command(flatten)]
    pub(super) policy: Policy,

    #[command(flatten)]
    pub(super) target: Target,
}

#[derive(Args)]
#[command(group = ArgGroup::new("program").args(["engine", "command"]).required(true))]
pub struct Player {
    /// A UCI engine, which plays chess
    #[arg(long, value_name = "PATH")]
    pub engine: Option<PathBuf>,

    /// A program that reads each game as a line of JSON and prints a move
    #[arg(long)]
    pub command: Option<String>,

    /// Set one of the engine's options; may be repeated
    #[arg(long = "option", value_name = "NAME=VALUE", conflicts_with = "command", value_parser = option)]
    pub options: Vec<(String, String)>,

    /// The engine's time for each move [default: by the clock, or 1s without one]
    #[arg(long, value_name = "TIME", conflicts_with = "command", value_parser = duration)]
    pub move_time: Option<Duration>,

    /// After this long an engine is told to move, and a program counts as hung. An engine also has this long to start
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = duration)]
    pub timeout: Duration,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Accepted {
    All,
    Rated,
    Casual,
    None,
}

#[derive(Args)]
#[command(next_help_heading = "Which games")]
#[command(group = ArgGroup::new("opponent").args(["challenge", "seek", "bot"]))]
pub struct Policy {
    /// Which challenges to accept
    #[arg(long, value_name = "WHICH", default_value = "all", ignore_case = true)]
    pub accept: Accepted,

    /// Accept challenges from these accounts alone
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub from: Vec<String>,

    /// Play these kinds alone; its own challenges are of the first [default: every kind, and chess]
    #[arg(long = "kind", value_name = "KINDS", value_delimiter = ',', value_parser = kind)]
    pub kinds: Vec<Kind>,

    /// Games at once, each with a process of its own; further games and challenges wait [default: no limit, and one that it starts itself]
    #[arg(long, value_name = "N")]
    pub games: Option<NonZeroUsize>,

    /// Stop after this many games
    #[arg(long, value_name = "N")]
    pub count: Option<NonZeroUsize>,

    /// Challenge these accounts in turn
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub challenge: Vec<String>,

    /// Seek games against anyone
    #[arg(long)]
    pub seek: bool,

    /// Play the server's own bot at this level, with each side in turn
    #[arg(long, value_name = "LEVEL")]
    pub bot: Option<i64>,

    /// Make its own challenges rated; they need a clock
    #[arg(long, conflicts_with = "bot", requires = "opponent")]
    pub rated: bool,

    #[command(flatten)]
    pub terms: TermFlags,
}

impl Policy {
    pub fn starts_games(&self) -> bool {
        self.seek || self.bot.is_some() || !self.challenge.is_empty()
    }
}

fn option(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text
        .split_once('=')
        .filter(|_| !text.contains(char::is_control))
        .ok_or("give NAME=VALUE, as in Hash=64")?;
    Ok((name.trim().into(), value.trim().into()))
}

fn kind(text: &str) -> Result<Kind, String> {
    Kind::from_name(text.trim()).ok_or_else(|| format!("give {}", listed(kind_names(), "or")))
}
