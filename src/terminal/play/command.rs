//! What a typed line asks for.

/// Something done in the game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Intent {
    Move(String),
    /// Accepts or claims a draw where that can be done, and else offers one.
    Draw,
    Claim(Option<String>),
    Takeback,
    Accept,
    Decline,
    Resign,
    Abort,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Back,
    Next,
    First,
    Last,
    To(u32),
}

#[derive(Debug, PartialEq, Eq)]
pub enum MessageCommand {
    Say(String),
    /// Removes our latest message.
    Unsay,
    Mute(bool),
}

#[derive(Debug, PartialEq, Eq)]
pub enum Command {
    Do(Intent),
    Step(Step),
    Message(MessageCommand),
    Messages,
    /// These two answer whatever was asked: an offer, or whether to play again.
    Yes,
    No,
    Again,
    Review,
    Board,
    PossibleMoves,
    History,
    Flip,
    Help,
    Quit,
    Nothing,
}

impl Command {
    /// Whatever is not a command is a move, for the server to judge.
    pub fn read(line: &str) -> Command {
        let line = line.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let as_move = || Command::Do(Intent::Move(line.into()));
        match (word.to_lowercase().as_str(), rest.trim()) {
            ("", _) => Command::Nothing,
            ("quit" | "exit" | "q", "") => Command::Quit,
            ("help" | "?", "") => Command::Help,
            ("yes" | "y", "") => Command::Yes,
            ("no" | "n", "") => Command::No,
            ("new" | "again", "") => Command::Again,
            ("review", "") => Command::Review,
            ("board", "") => Command::Board,
            ("moves", "") => Command::PossibleMoves,
            ("history", "") => Command::History,
            ("flip", "") => Command::Flip,
            ("back" | "prev", "") => Command::Step(Step::Back),
            ("next", "") => Command::Step(Step::Next),
            ("first", "") => Command::Step(Step::First),
            ("last", "") => Command::Step(Step::Last),
            ("goto", ply) => (ply.parse()).map_or(Command::Help, |to| Command::Step(Step::To(to))),
            ("say", text) => Command::Message(MessageCommand::Say(text.into())),
            ("unsay", "") => Command::Message(MessageCommand::Unsay),
            ("mute", "") => Command::Message(MessageCommand::Mute(true)),
            ("unmute", "") => Command::Message(MessageCommand::Mute(false)),
            ("messages", "") => Command::Messages,
            ("draw", "") => Command::Do(Intent::Draw),
            ("takeback" | "undo", "") => Command::Do(Intent::Takeback),
            ("accept", "") => Command::Do(Intent::Accept),
            ("decline" | "withdraw", "") => Command::Do(Intent::Decline),
            ("resign", "") => Command::Do(Intent::Resign),
            ("abort", "") => Command::Do(Intent::Abort),
            ("claim", "") => Command::Do(Intent::Claim(None)),
            ("claim", text) => Command::Do(Intent::Claim(Some(text.into()))),
            _ => as_move(),
        }
    }
}
