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
  plyboard bot --engine /usr/games/stockfish --option Hash=64
  plyboard bot --engine /usr/games/stockfish --bot 3 --clock 1+1 --count 10
  plyboard bot --command 'python3 my_bot.py' --kind ultimate --seek --rated --clock 5+3";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("local", |flag| flag.hide(true)))]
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
    /// The UCI chess engine that plays, such as /usr/games/stockfish
    #[arg(long, value_name = "PATH")]
    pub engine: Option<PathBuf>,

    /// Your own program that plays, such as 'python3 my_bot.py'
    ///
    /// Whenever it is to move, the program gets the game as one line of JSON on standard input, and prints
    /// its move as one line. The command is run without a shell.
    #[arg(long)]
    pub command: Option<String>,

    /// Set one of the engine's options, such as Hash=64. You can repeat this flag
    #[arg(long = "option", value_name = "NAME=VALUE", conflicts_with = "command", value_parser = option)]
    pub options: Vec<(String, String)>,

    /// A fixed time for each of the engine's moves, such as 2s [default: it follows the clock, or takes 1s
    /// in a game without one]
    #[arg(long, value_name = "TIME", conflicts_with = "command", value_parser = duration)]
    pub move_time: Option<Duration>,

    /// The longest that a move may take
    ///
    /// After this time, an engine is told to move at once, and your own program is restarted. An engine may
    /// also take this long to start, and always at least 10s.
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

    /// Accept challenges only from these accounts, separated by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub from: Vec<String>,

    /// Play only these kinds of game, separated by commas
    ///
    /// The games that the bot starts itself are of the first kind in the list. Without this flag, it
    /// accepts every kind that it can play, and starts games of chess.
    #[arg(long = "kind", value_name = "KINDS", value_delimiter = ',', value_parser = kind)]
    pub kinds: Vec<Kind>,

    /// Play at most this many games at once. Further games and challenges wait
    ///
    /// Without this flag, the bot accepts any number of games, but starts only one at a time itself.
    #[arg(long, value_name = "N")]
    pub games: Option<NonZeroUsize>,

    /// Stop after this many games
    #[arg(long, value_name = "N")]
    pub count: Option<NonZeroUsize>,

    /// Start games by challenging these accounts in turn, separated by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub challenge: Vec<String>,

    /// Start games by seeking any opponent who wants the same terms
    #[arg(long)]
    pub seek: bool,

    /// Start games against the server's bot at this level, from 1 to 8, playing each side in turn
    #[arg(long, value_name = "LEVEL")]
    pub bot: Option<i64>,

    /// Make the games of --challenge or --seek rated. They need a clock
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
