//! The lists of values, as the OpenAPI document gives them.
//!
//! What a request takes, and a list that never grows, is an `enum`, so that a slip does not compile.
//! A list that grows is a string with `x-extensible-enum`, so that a generated client survives a new value.

use strum::VariantArray;
use utoipa::openapi::RefOr;
use utoipa::openapi::extensions::Extensions;
use utoipa::openapi::schema::{ObjectBuilder, Schema, Type};
use utoipa::{PartialSchema, ToSchema};

use super::Code;
use crate::domain::{admin_log, challenge, game, insights, review, rules, scope, tournament};
use crate::formats::WarningCode;

macro_rules! lists {
    ($(#[doc = $about:literal] $name:ident: $sort:ident $values:expr;)*) => {
        $(
            #[doc = $about]
            pub enum $name {}

            impl ToSchema for $name {}

            impl PartialSchema for $name {
                fn schema() -> RefOr<Schema> {
                    $sort($about.trim(), Vec::from($values)).into()
                }
            }
        )*

        pub fn all() -> Vec<(&'static str, RefOr<Schema>)> {
            vec![$((stringify!($name), $name::schema())),*]
        }
    };
}

lists! {
    /// A kind of game.
    KindName: closed rules::Kind::ALL.map(rules::Kind::name);
    /// A side. Chess has `white` and `black`, and the grid games have `x` and `o`.
    SideName: closed sides();
    /// Why a game ended.
    ReasonName: closed names::<rules::Reason>();
    /// Whether a game is waiting for a player, in play or over.
    GameStatus: closed names::<game::GameStatus>();
    /// A game's result. `none` is for a game that was aborted, or recorded without a result.
    GameResult: closed rules::Outcome::RESULTS;
    /// A game's result for one of its players.
    PlayerResult: closed ["win", "loss", "draw"];
    /// What one player can offer the other.
    OfferType: closed ["draw", "takeback"];
    /// How far a review has got.
    ReviewStatus: closed names::<review::ReviewStatus>();
    /// How bad a move is. An `inaccuracy` is the mildest, and a `blunder` is the worst.
    Label: closed names::<review::Label>();
    /// A phase of a game.
    Phase: closed names::<review::Phase>();
    /// A range of time left on a player's clock, in seconds (`s`) or minutes (`m`).
    TimeLeft: closed names::<insights::TimeLeft>();
    /// A tactical idea that a mistake allowed or missed.
    ThemeName: closed names::<review::Theme>();
    /// What has become of the offer of a rematch.
    RematchStatus: closed names::<game::RematchStatus>();
    /// What has become of a challenge.
    ChallengeStatus: closed names::<challenge::ChallengeStatus>();
    /// How far a tournament has got. It is `open` until it starts.
    TournamentStatus: closed names::<tournament::TournamentStatus>();
    /// How a tournament's entrants are paired.
    TournamentFormat: closed tournament::Format::NAMES;
    /// A scope, which is a group of things that an account token may do.
    ScopeName: closed names::<scope::Scope>();
    /// A board's result, with White or X first. A minus, as in `+/-`, marks a side that forfeited.
    BoardResult: closed names::<tournament::BoardResult>();
    /// A way to rank entrants who have equal points.
    TiebreakName: closed names::<tournament::Tiebreak>();
    /// A way to rank entrants who have equal points.
    KnownTiebreak: growing names::<tournament::Tiebreak>();
    /// Why an entrant is out of a tournament.
    KnownWithdrawal: growing names::<tournament::Withdrawal>();
    /// The side that you want to play, or `random`.
    SideChoice: closed [sides(), vec!["random"]].concat();
    /// The JSON type of an option's value.
    OptionType: closed ["integer", "boolean", "string"];
    /// An order by the day of play: `played_on` has the earliest first, and `-played_on` the latest.
    SortOrder: closed ["played_on", "-played_on"];
    /// The file format of an export.
    ExportFormat: closed ["ndjson", "pgn"];
    /// A kind of game.
    KnownKind: growing rules::Kind::ALL.map(rules::Kind::name);
    /// How a tournament's entrants are paired.
    KnownFormat: growing tournament::Format::NAMES;
    /// A tactical idea that a mistake allowed or missed.
    KnownTheme: growing names::<review::Theme>();
    /// A scope, which is a group of things that an account token may do.
    KnownScope: growing names::<scope::Scope>();
    /// One of a game's two sides.
    KnownSide: growing sides();
    /// Why a game ended.
    KnownReason: growing names::<rules::Reason>();
    /// A problem code, which `GET /problems/{code}` explains.
    KnownCode: growing Vec::from_iter(Code::all().into_iter().map(Code::name));
    /// What an entry of the admin log records.
    KnownAdminAction: growing names::<admin_log::AdminAction>();
    /// What was repaired, doubted or ignored in an imported game.
    KnownWarning: growing names::<WarningCode>();
    /// The type of an event in a game's stream.
    KnownEvent: growing ["created", "joined", "moved", "offered", "declined", "took_back", "clock_adjusted", "time_added", "ended", "edited", "rated", "corrected"];
    /// The type of an event of an account, a tournament or the server.
    KnownNews: growing NEWS;
    /// The type of an event that an account can get.
    AccountNews: closed account_news();
}

const NEWS: &[&str] = &[
    "challenge",
    "rematch_offered",
    "rematch_declined",
    "rematch_withdrawn",
    "rematch_expired",
    "game_created",
    "game_started",
    "game_finished",
    "game_corrected",
    "your_turn",
    "tournament",
    "game_changed",
    "message",
];

/// The types of event that an account's stream has.
pub fn account_news() -> Vec<&'static str> {
    let is_own = |name: &&str| !["game_created", "game_changed"].contains(name);
    NEWS.iter().copied().filter(is_own).collect()
}

/// Those of every kind, each once.
pub fn sides() -> Vec<&'static str> {
    let mut sides = rules::Kind::ALL.map(rules::Kind::side_names).concat();
    sides.sort_unstable();
    sides.dedup();
    sides
}

fn names<T: VariantArray + Copy + Into<&'static str>>() -> Vec<&'static str> {
    T::VARIANTS.iter().map(|&variant| variant.into()).collect()
}

fn closed(about: &str, values: Vec<&str>) -> ObjectBuilder {
    ObjectBuilder::new()
        .description(Some(about))
        .schema_type(Type::String)
        .enum_values(Some(values))
}

fn growing(about: &str, values: Vec<&str>) -> ObjectBuilder {
    let description = format!(
        "{about} The values so far are `{}`. Later releases may add more.",
        values.join("`, `")
    );
    ObjectBuilder::new()
        .schema_type(Type::String)
        .description(Some(description))
        .extensions(Some(Extensions::from_iter([("x-extensible-enum", values)])))
}
