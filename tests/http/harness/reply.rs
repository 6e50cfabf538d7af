use std::fmt;

use serde_json::{Value, json};
use ureq::http::HeaderMap;

use super::Json;

/// Every error code of the contract, under its status.
pub const CODES: [(u16, &str); 13] = [
    (400, "invalid_request"),
    (401, "unauthorized"),
    (403, "forbidden missing_scope suspended"),
    (404, "not_found"),
    (405, "method_not_allowed"),
    (
        409,
        "stale_version game_over game_not_started game_not_finished not_your_turn seat_taken \
         offer_pending no_offer too_many_offers draw_not_claimable nothing_to_take_back \
         too_late_to_abort name_taken last_admin challenge_closed limit_reached resume_too_old \
         tournament_closed tournament_not_started too_few_entrants round_not_over",
    ),
    (412, "precondition_failed"),
    (413, "too_large"),
    (
        422,
        "invalid_options invalid_position idempotency_key_reused",
    ),
    (422, MOVE_CODES),
    (429, "rate_limited"),
    (500, "internal"),
    (503, "unavailable"),
];

const MOVE_CODES: &str = "unreadable_move off_board board_closed wrong_board cell_taken no_piece \
    not_your_piece own_piece_on_target piece_cannot_move_that_way path_blocked promotion_required \
    invalid_promotion king_in_check castling_not_allowed ambiguous_move";

pub struct Reply {
    pub(super) asked: String,
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

impl Reply {
    #[track_caller]
    pub fn header(&self, name: &str) -> &str {
        let value = self.headers.get(name);
        assert!(value.is_some(), "no {name} header in {self:?}");
        value.unwrap().to_str().unwrap()
    }

    /// Asserts the status and gives the JSON body, or null for an empty one.
    #[track_caller]
    pub fn with_status(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{self:?}");
        if self.body.is_empty() {
            return Value::Null;
        }
        assert!(self.header("Content-Type").contains("json"), "{self:?}");
        serde_json::from_str(&self.body).unwrap()
    }

    #[track_caller]
    pub fn ok(&self) -> Value {
        self.with_status(200)
    }

    /// The body of a 200 that is not one JSON value.
    #[track_caller]
    pub fn document(self) -> String {
        assert_eq!(self.status, 200, "{self:?}");
        self.body
    }

    /// Asserts a whole problem document with this code and the contract's status for it.
    #[track_caller]
    pub fn refused(&self, code: &str) -> Value {
        let among = |codes: &str| codes.split(' ').any(|known| known == code);
        let (status, _) = CODES.iter().find(|(_, codes)| among(codes)).unwrap();
        assert!(self.body.contains(code), "expected {code}: {self:?}");
        let problem = self.with_status(*status);
        assert_eq!(self.header("Content-Type"), "application/problem+json");
        problem.has(json!({"code": code, "status": status, "type": format!("/problems/{code}")}));
        assert!(!problem["title"].text().is_empty() && !problem["detail"].text().is_empty());
        if among(MOVE_CODES) {
            assert!(!problem["legal_moves"].items().is_empty(), "{self:?}");
        }
        if matches!(status, 429 | 503) {
            assert!(self.header("Retry-After").parse::<u32>().unwrap() > 0);
        }
        problem
    }

    /// Also asserts that the detail mentions `cause`.
    #[track_caller]
    pub fn refused_for(&self, code: &str, cause: &str) -> Value {
        let problem = self.refused(code);
        let named = problem["detail"].text().contains(cause);
        assert!(named, "expected a mention of {cause}: {self:?}");
        problem
    }
}

impl fmt::Debug for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} -> {} {:.1500}", self.asked, self.status, self.body)
    }
}
