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
        "The token or key is valid, but gives no right to do this, or the terms of the game rule it out. A private server also gives this to a page on another site, and for a public host name.",
    MissingScope "missing_scope" 403 "Missing scope"
        "The account may be able to do this, but this token of it may not. The detail names the scope that the call needs.",
    Suspended "suspended" 403 "Suspended"
        "An admin has suspended the account. Its tokens and its password work again once that is lifted.",
    NotFound "not_found" 404 "Not found"
        "There is no such route, game, ply, review, import, account, token, challenge, tournament, entrant or board.",
    MethodNotAllowed "method_not_allowed" 405 "Method not allowed"
        "The route exists, but not with this method. The Allow header lists those that it takes.",
    StaleVersion "stale_version" 409 "Stale version"
        "The game has changed since expected_version. Read it again before deciding what to do.",
    GameOver "game_over" 409 "Game over"
        "The game has ended, perhaps on time just now, so nothing more can be played.",
    GameNotStarted "game_not_started" 409 "Game not started"
        "A seat is still open. Until someone joins, the game can only be aborted.",
    GameNotFinished "game_not_finished" 409 "Game not finished"
        "Only a finished game can be reviewed, annotated, imported or followed by a rematch.",
    NotYourTurn "not_your_turn" 409 "Not your turn"
        "The other side is to move. Wait for your turn with wait_ms or the event stream.",
    SeatTaken "seat_taken" 409 "Seat taken"
        "The seat is not open: it never was, or someone else joined first.",
    OfferPending "offer_pending" 409 "Offer pending"
        "One offer is open at a time. It must be accepted, declined or lapse before the next.",
    NoOffer "no_offer" 409 "No offer"
        "There is no open offer of this type that this seat could answer.",
    TooManyOffers "too_many_offers" 409 "Too many offers"
        "A seat may make 200 offers in one game.",
    DrawNotClaimable "draw_not_claimable" 409 "Draw not claimable"
        "A claim needs a threefold repetition or fifty moves in chess. A move sent with a wrong claim is not played.",
    NothingToTakeBack "nothing_to_take_back" 409 "Nothing to take back"
        "This seat has made no move. The opening that a game was created with cannot be taken back.",
    TooLateToAbort "too_late_to_abort" 409 "Too late to abort"
        "A game can be aborted only until both sides have moved.",
    NameTaken "name_taken" 409 "Name taken"
        "An account has this name already, in some letter case. A closed account keeps its name.",
    LastAdmin "last_admin" 409 "Last admin"
        "The only admin cannot be demoted, suspended, closed or erased. Make another account an admin first.",
    ChallengeClosed "challenge_closed" 409 "Challenge closed"
        "The challenge has been accepted, declined or cancelled, or has expired.",
    TournamentClosed "tournament_closed" 409 "Tournament closed"
        "The tournament is over, or has started and so cannot be started again or, if a round robin, joined. Or the round of a bye is already paired.",
    TournamentNotStarted "tournament_not_started" 409 "Tournament not started"
        "Entrants get their numbers, and the first round is paired, at the tournament's start.",
    TooFewEntrants "too_few_entrants" 409 "Too few entrants"
        "A tournament needs 2 entrants, and a Swiss enough of them for each to have a new opponent in every round.",
    RoundNotOver "round_not_over" 409 "Round not over"
        "The next round is paired once every game has a result. The organiser can adjudicate one that holds it up.",
    LimitReached "limit_reached" 409 "Limit reached"
        "There are as many of these as there may be. The detail gives the limit.",
    ResumeTooOld "resume_too_old" 409 "Resume too old"
        "Events across games are kept for 7 days. Read what you need again, and open a stream without a resume point, or poll without a cursor.",
    PreconditionFailed "precondition_failed" 412 "Precondition failed"
        "The game's ETag is not one of those in the If-Match header. Read it again before deciding what to do.",
    TooLarge "too_large" 413 "Too large"
        "The body, or something in it, is past a limit. The detail gives the limit.",
    InvalidOptions "invalid_options" 422 "Invalid options"
        "The options, seats or clock do not fit the kind of game, their range or the position.",
    InvalidPosition "invalid_position" 422 "Invalid position"
        "The position is malformed, contradicts itself, or is already over where a game is to start.",
    IdempotencyKeyReused "idempotency_key_reused" 422 "Idempotency key reused"
        "This caller has used the key for another route or body. A retry repeats both; a new request needs a new key.",
    UnreadableMove "unreadable_move" 422 "Unreadable move"
        "The text is not a move: a square in the grid games, or SAN, UCI or long algebraic in chess.",
    InvalidPgn "invalid_pgn" 422 "Invalid PGN"
        "In an import: the game's text is broken or cut short. The other games are still stored.",
    UnsupportedVariant "unsupported_variant" 422 "Unsupported variant"
        "In an import: the game is neither standard chess nor Chess960.",
    RateLimited "rate_limited" 429 "Rate limited"
        "This address or account has made too many of the limited calls. Try again after the seconds in Retry-After.",
    Internal "internal" 500 "Internal error"
        "The server failed. Its log has the cause, under the id in the X-Request-Id header.",
    Unavailable "unavailable" 503 "Unavailable"
        "The server is overloaded or cannot reach its database. The request may or may not have happened: \
         retry it with the same Idempotency-Key after the seconds in Retry-After.",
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
