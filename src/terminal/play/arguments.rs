use clap::{ArgGroup, Args};
use indexmap::IndexSet;

use super::new_game::NewGame;
use crate::client::GameLink;
use crate::domain::listed;
use crate::domain::rules::{Kind, Side};
use crate::terminal::kinds::{kind_names, side_names};
use crate::terminal::target::Target;

pub const USUAL_KIND: Kind = Kind::TicTacToe;
const EXAMPLES: &str = "Examples:
  plyboard play chess --bot 5 --side black --clock 5+3
  plyboard play tic-tac-toe --size 15 --win-length 5 --two-players
  plyboard play ultimate --server https://games.example.org
  plyboard play chess --seek --rated --clock 5+3
  plyboard play --resume";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(group = ArgGroup::new("what").args(["subject", "join", "resume", "watch", "list", "accept"]))]
pub struct Arguments {
    #[arg(value_name = "KIND", value_parser = subject, help = subject_help())]
    pub(super) subject: Option<Subject>,

    /// Take the open seat of a game. GAME is its link or its id
    #[arg(long, value_name = "GAME")]
    pub(super) join: Option<GameLink>,

    /// Go on with a game that you left [default: the unfinished game that you opened last]
    #[arg(long, value_name = "GAME")]
    pub(super) resume: Option<Option<GameLink>>,

    /// Watch a game, or step through a finished one [default: your latest game]
    #[arg(long, visible_alias = "replay", value_name = "GAME")]
    pub(super) watch: Option<Option<GameLink>>,

    /// Accept a challenge, given by its id or its challenger's name [default: the oldest challenge to you]
    #[arg(long, value_name = "CHALLENGE")]
    pub(super) accept: Option<Option<String>>,

    /// List the games in which you have had a seat, and your account's games and challenges
    #[arg(long)]
    pub(super) list: bool,

    #[arg(help = side_help())]
    #[arg(long, value_parser = |side: &str| Ok::<_, String>(side.trim().to_lowercase()))]
    pub(super) side: Option<String>,

    /// Your name as a guest. When you are signed in, you play under your account's name
    #[arg(long, env = "PLYBOARD_NAME")]
    name: Option<String>,

    /// Print boards and read typed lines, in place of the full screen. This is the default when input or
    /// output is not a terminal
    #[arg(long)]
    pub(super) plain: bool,

    #[command(flatten)]
    pub(super) new_game: NewGame,

    #[command(flatten)]
    pub(super) target: Target,
}

#[derive(Clone)]
pub enum Subject {
    New(Kind),
    Existing(GameLink),
}

impl Arguments {
    pub(super) fn name(&self) -> Option<String> {
        self.name.clone().filter(|name| !name.trim().is_empty())
    }
}

fn subject(text: &str) -> Result<Subject, String> {
    (Kind::from_name(text).map(Subject::New))
        .or_else(|| text.parse().ok().map(Subject::Existing))
        .ok_or_else(|| {
            format!(
                "give {}, or a game's link or id",
                listed(kind_names(), "or")
            )
        })
}

fn subject_help() -> String {
    let mut names = kind_names();
    names[USUAL_KIND as usize] += " (the default)";
    let names = listed(names, "or");
    format!("The kind of game to start: {names}. To join a game, give its link or id instead")
}

fn side_help() -> String {
    let sides = Vec::from_iter(side_names(Kind::ALL.into_iter())).join(", ");
    let firsts = IndexSet::from(Kind::ALL.map(|kind| kind.side_name(Side::One)));
    format!(
        "Your side: {sides} or random [default: {}]",
        listed(firsts, "or")
    )
}
