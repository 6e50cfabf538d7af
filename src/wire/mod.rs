//! The JSON that clients send and receive. These names and shapes are a promise, so they are kept
//! apart from the domain's own types.
//!
//! Values from a list are plain strings here, so that the terminal survives a later server's new one.

mod accounts;
mod admin;
mod analysis;
mod archive;
mod by_kind;
mod challenges;
mod codes;
mod edits;
pub mod entrant_requests;
mod game;
mod imports;
mod insights;
pub mod insights_text;
mod kinds;
pub mod lichess;
pub mod lists;
mod messages;
mod oauth;
pub mod outline;
mod problem;
mod rematch;
mod requests;
pub mod score_sheet;
mod search;
pub mod slips;
pub mod text;
mod tokens;
pub mod tournament_requests;
mod tournament_rows;
pub mod tournament_text;
mod tournaments;
mod variations;
mod view;
mod webhooks;
pub mod words;

use indexmap::IndexMap;

pub use accounts::{
    Account, AccountRequest, ClosingRequest, DisplayNames, Leaderboard, NewAccount,
    PasswordRequest, RatingHistory,
};
pub use admin::{AccountChangeRequest, AccountList, AdminLog};
pub use analysis::{Analysis, Review, ReviewedMove, Verdict};
pub use archive::{
    ExportedGame, GameList, Import, ImportReport, Imported, ListedGame, MoveList, Omitted,
    PassedOver, Rejected, Related, Warning, players,
};
pub use by_kind::Options;
pub use challenges::{
    CallOffRequest, Challenge, ChallengeList, ChallengeRequest, News, NewsPage, Terms,
};
pub use codes::Code;
pub use edits::{AnnotationRequest, CorrectionRequest};
pub use entrant_requests::EntrantRequest;
pub use game::{Event, Game, GameSummary, Offer, Opening, Seat, SeatedGame, TimeControl};
pub use imports::{ImportList, ImportRequest, ImportSummary, UndoReport};
pub use insights::{Insights, Mistake, MistakeList, ReviewCounts};
pub use kinds::Kinds;
pub use messages::{Message, MessageList, MessageRequest};
pub use oauth::{AccessToken, Approval, Consent, ConsentRequest, OAuthRefusal};
pub use problem::{Health, Problem, ProblemType, TokenFault};
pub use rematch::{Rematch, RematchOffer};
pub use requests::{
    AddTimeRequest, AnalysisRequest, ClaimRequest, ClockRequest, CreateRequest, Empty, JoinRequest,
    MoveRequest, PositionRequest, SeatRequest,
};
pub use search::{Explorer, NameList, Stats};
pub use tokens::{NewToken, Token, TokenChangeRequest, TokenList, TokenRequest};
pub use tournament_requests::{AdjudicationRequest, TournamentRequest};
pub use tournaments::{Book, Tournament, TournamentList};
pub use variations::Variations;
pub use view::{LastMove, Outcome, View, ViewSummary};
pub use webhooks::{
    NewWebhook, Webhook, WebhookChangeRequest, WebhookList, WebhookRequest, read_event_types,
};

use crate::domain::rules::{Kind, PerSide};

/// The values that are there, each under its side's name.
fn by_side<T>(kind: Kind, PerSide(values): PerSide<Option<T>>) -> IndexMap<String, T> {
    let names = kind.side_names();
    names
        .into_iter()
        .zip(values)
        .filter_map(|(name, value)| Some((name.into(), value?)))
        .collect()
}
