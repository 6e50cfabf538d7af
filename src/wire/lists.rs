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
    ($($name:ident: $sort:ident $values:expr;)*) => {
        $(
            pub enum $name {}

            impl ToSchema for $name {}

            impl PartialSchema for $name {
                fn schema() -> RefOr<Schema> {
                    $sort(Vec::from($values)).into()
                }
            }
        )*

        pub fn all() -> Vec<(&'static str, RefOr<Schema>)> {
            vec![$((stringify!($name), $name::schema())),*]
        }
    };
}

lists! {
    KindName: closed rules::Kind::ALL.map(rules::Kind::name);
    SideName: closed sides();
    ReasonName: closed names::<rules::Reason>();
    GameStatus: closed names::<game::GameStatus>();
    GameResult: closed rules::Outcome::RESULTS;
    PlayerResult: closed ["win", "loss", "draw"];
    OfferType: closed ["draw", "takeback"];
    ReviewStatus: closed names::<review::ReviewStatus>();
    Label: closed names::<review::Label>();
    Phase: closed names::<review::Phase>();
    TimeLeft: closed names::<insights::TimeLeft>();
    ThemeName: closed names::<review::Theme>();
    RematchStatus: closed names::<game::RematchStatus>();
    ChallengeStatus: closed names::<challenge::ChallengeStatus>();
    TournamentStatus: closed names::<tournament::TournamentStatus>();
    TournamentFormat: closed tournament::Format::NAMES;
    ScopeName: closed names::<scope::Scope>();
    BoardResult: closed names::<tournament::BoardResult>();
    TiebreakName: closed names::<tournament::Tiebreak>();
    KnownTiebreak: growing names::<tournament::Tiebreak>();
    KnownWithdrawal: growing names::<tournament::Withdrawal>();
    SideChoice: closed [sides(), vec!["random"]].concat();
    OptionType: closed ["integer", "boolean", "string"];
    SortOrder: closed ["played_on", "-played_on"];
    ExportFormat: closed ["ndjson", "pgn"];
    KnownKind: growing rules::Kind::ALL.map(rules::Kind::name);
    KnownFormat: growing tournament::Format::NAMES;
    KnownTheme: growing names::<review::Theme>();
    KnownScope: growing names::<scope::Scope>();
    KnownSide: growing sides();
    KnownReason: growing names::<rules::Reason>();
    KnownCode: growing Vec::from_iter(Code::all().into_iter().map(Code::name));
    KnownAdminAction: growing names::<admin_log::AdminAction>();
    KnownWarning: growing names::<WarningCode>();
    KnownEvent: growing ["created", "joined", "moved", "offered", "declined", "took_back", "clock_adjusted", "time_added", "ended", "edited", "rated", "corrected"];
    KnownNews: growing NEWS;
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

fn closed(values: Vec<&str>) -> ObjectBuilder {
    ObjectBuilder::new()
        .schema_type(Type::String)
        .enum_values(Some(values))
}

fn growing(values: Vec<&str>) -> ObjectBuilder {
    let description = format!("So far `{}`; more may come.", values.join("`, `"));
    ObjectBuilder::new()
        .schema_type(Type::String)
        .description(Some(description))
        .extensions(Some(Extensions::from_iter([("x-extensible-enum", values)])))
}
