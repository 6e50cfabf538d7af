use crate::domain::rules::{Kind, Refusal};

macro_rules! codes {
    ($($variant:ident $name:literal $status:literal $title:literal $explanation:literal,)*) => {
        /// Every kind of refusal. Clients switch on the names, so they never change.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Code {
            $($variant,)*
            /// A move that breaks a rule of its kind.
            Illegal(&'static Refusal),
        }

        impl Code {
            const GENERAL: &[Code] = &[$(Code::$variant,)*];

            /// The name, HTTP status, title and explanation.
            pub(super) fn facts(self) -> (&'static str, u16, &'static str, &'static str) {
                match self {
                    $(Code::$variant => ($name, $status, $title, $explanation),)*
                    Code::Illegal(rule) => (rule.code, 422, rule.title, rule.explanation),
                }
            }
        }
    };
}

codes! {
    InvalidRequest "invalid_request" 400 "Invalid request"
        "The body is not JSON, or a field, parameter or header is unknown, missing or malformed. The detail says which.",
    Unauthorized "unauthorized" 401 "Unauthorized"
        "The call needs a token or a key in the Authorization header, and it is missing or wrong.",
    Forbidden "forbidden" 403 "Forbidden"
        "The token or key is valid but does not allow this, or a rated or tournament game rules it out. A private server also refuses pages on other sites, and public host names, with this code.",
    MissingScope "missing_scope" 403 "Missing scope"
        "The account token lacks a scope that this call needs. The detail names the scope. Use a token that has it.",
    Suspended "suspended" 403 "Suspended"
        "An admin has suspended the account. Its tokens and its password work again once that is lifted.",
    NotFound "not_found" 404 "Not found"
        "The route does not exist, or something that the request names does not, such as a game or an account. The detail says which.",
    MethodNotAllowed "method_not_allowed" 405 "Method not allowed"
        "The route exists, but not with this method. The Allow header lists those that it takes.",
    StaleVersion "stale_version" 409 "Stale version"
        "The game has changed since expected_version. Read it again before deciding what to do.",
    GameOver "game_over" 409 "Game over"
        "The game has ended, so nothing more can be played. A player's time may have run out just before the request arrived.",
    GameNotStarted "game_not_started" 409 "Game not started"
        "A seat is still open. Until someone joins, the game can only be aborted.",
    GameNotFinished "game_not_finished" 409 "Game not finished"
        "Only a finished game can be reviewed, annotated, imported or followed by a rematch.",
    NotYourTurn "not_your_turn" 409 "Not your turn"
        "The other side is to move. Wait for your turn with wait_ms or the event stream.",
    SeatTaken "seat_taken" 409 "Seat taken"
        "The seat is not open. Either someone else joined first, or the game was created without an open seat there.",
    OfferPending "offer_pending" 409 "Offer pending"
        "Only one offer can be open at a time. Answer or withdraw the open one before you make another.",
    NoOffer "no_offer" 409 "No offer"
        "There is no open offer of this type that this seat could answer.",
    TooManyOffers "too_many_offers" 409 "Too many offers"
        "A seat may make 200 offers in one game.",
    DrawNotClaimable "draw_not_claimable" 409 "Draw not claimable"
        "A claim needs a threefold repetition or fifty moves in chess. A move sent with a wrong claim is not played.",
    NothingToTakeBack "nothing_to_take_back" 409 "Nothing to take back"
        "This seat has made no move that could be taken back. The opening moves that a game was created with do not count.",
    TooLateToAbort "too_late_to_abort" 409 "Too late to abort"
        "A game can be aborted only until both sides have moved.",
    NameTaken "name_taken" 409 "Name taken"
        "Another account, or another entrant of the tournament, already has this name in some letter case. The name of a closed account stays reserved, and so does a renamed account's old name.",
    LastAdmin "last_admin" 409 "Last admin"
        "The only admin cannot be demoted, suspended, closed or erased. Make another account an admin first.",
    ChallengeClosed "challenge_closed" 409 "Challenge closed"
        "The challenge has been accepted, declined or cancelled, or has expired.",
    TournamentClosed "tournament_closed" 409 "Tournament closed"
        "It is too late for this. The tournament is over or has already started, or the round of a bye has been paired. The detail says which.",
    TournamentNotStarted "tournament_not_started" 409 "Tournament not started"
        "The tournament has not started, so it has no rounds yet and its entrants have no numbers.",
    TooFewEntrants "too_few_entrants" 409 "Too few entrants"
        "A tournament needs at least 2 entrants. A Swiss needs enough for each to have a new opponent in every round.",
    RoundNotOver "round_not_over" 409 "Round not over"
        "The next round cannot be paired until every game of this one has a result. The organiser can adjudicate a game that holds it up.",
    LimitReached "limit_reached" 409 "Limit reached"
        "The request would pass a limit, such as an account's 100 open challenges. The detail gives the limit.",
    ResumeTooOld "resume_too_old" 409 "Resume too old"
        "The events that you asked to resume from are gone, because they are kept for only 7 days. Open the stream without Last-Event-ID or after_version, or poll without a cursor.",
    PreconditionFailed "precondition_failed" 412 "Precondition failed"
        "The game's ETag is not one of those in the If-Match header. Read it again before deciding what to do.",
    TooLarge "too_large" 413 "Too large"
        "The body, or something in it, is past a limit. The detail gives the limit.",
    InvalidOptions "invalid_options" 422 "Invalid options"
        "The request is well formed, but a value is out of range or does not fit the rest, such as a win_length above the board's size. The detail says which.",
    InvalidPosition "invalid_position" 422 "Invalid position"
        "The position is malformed or impossible. A new game is also refused a position in which the game is already over.",
    IdempotencyKeyReused "idempotency_key_reused" 422 "Idempotency key reused"
        "You have already used this Idempotency-Key with another route or body. A retry must repeat the request exactly, and a new request needs a new key.",
    UnreadableMove "unreadable_move" 422 "Unreadable move"
        "The text cannot be read as a move. In the grid games, send a square such as b2. In chess, send SAN (Nf3), UCI (g1f3) or long algebraic (Ng1-f3).",
    InvalidPgn "invalid_pgn" 422 "Invalid PGN"
        "The PGN of one game in an import is broken or cut short. The other games are still stored.",
    UnsupportedVariant "unsupported_variant" 422 "Unsupported variant"
        "A game in an import is neither standard chess nor Chess960.",
    RateLimited "rate_limited" 429 "Rate limited"
        "This address or account has made too many calls. The Retry-After header says how many seconds to wait.",
    Internal "internal" 500 "Internal error"
        "The server failed. Its log has the cause, under the id in the X-Request-Id header.",
    Unavailable "unavailable" 503 "Unavailable"
        "The server is overloaded or cannot reach its database. The request may or may not have been carried out. \
         Wait for the seconds in the Retry-After header, and send it again with the same Idempotency-Key.",
}

impl Code {
    /// The general codes, then those of the kinds, each once.
    pub fn all() -> Vec<Code> {
        let mut all = Code::GENERAL.to_vec();
        let lists = Kind::ALL.into_iter().flat_map(|kind| kind.facts().refusals);
        for code in lists.copied().flatten().map(Code::Illegal) {
            if !all.contains(&code) {
                all.push(code);
            }
        }
        all
    }

    pub fn name(self) -> &'static str {
        self.facts().0
    }

    pub fn status(self) -> u16 {
        self.facts().1
    }

    pub fn from_name(name: &str) -> Option<Code> {
        Code::all().into_iter().find(|code| code.name() == name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_codes_share_a_name() {
        for code in Code::all() {
            assert_eq!(Code::from_name(code.name()), Some(code));
        }
    }
}
