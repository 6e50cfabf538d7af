use std::fmt;

use actix_web::http::StatusCode;
use actix_web::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use actix_web::{HttpResponse, ResponseError};

use super::json::to_json;
use crate::service::ServiceError;
use crate::wire::{Code, Problem, TokenFault};

pub const PROBLEM_JSON: &str = "application/problem+json";

/// A problem on its way to the client.
#[derive(Debug)]
pub struct ApiError {
    pub problem: Problem,
}

impl ApiError {
    pub fn new(code: Code, detail: impl fmt::Display) -> ApiError {
        Problem::new(code, detail).into()
    }

    pub fn invalid(detail: impl fmt::Display) -> ApiError {
        ApiError::new(Code::InvalidRequest, detail)
    }

    pub fn public_problem(&self) -> Problem {
        Problem {
            detail: self.public_detail().into(),
            ..self.problem.clone()
        }
    }

    /// The detail as a client may see it.
    pub fn public_detail(&self) -> &str {
        match self.status_code() {
            StatusCode::INTERNAL_SERVER_ERROR => {
                "The server failed. Its log has the cause, under this answer's X-Request-Id."
            }
            _ => &self.problem.detail,
        }
    }
}

impl<T: Into<Problem>> From<T> for ApiError {
    fn from(error: T) -> ApiError {
        ApiError {
            problem: error.into(),
        }
    }
}

/// An internal error keeps its cause as the detail, which must be logged and then replaced.
impl From<ServiceError> for Problem {
    fn from(error: ServiceError) -> Problem {
        let code = match error {
            ServiceError::NoSuchGame
            | ServiceError::NoReview
            | ServiceError::NoSuchImport
            | ServiceError::NotFound(_)
            | ServiceError::NoSuchMove { .. } => Code::NotFound,
            ServiceError::MissingToken
            | ServiceError::WrongToken
            | ServiceError::IdAsToken
            | ServiceError::Unauthorized(_) => Code::Unauthorized,
            ServiceError::Forbidden(_) | ServiceError::NoSeat | ServiceError::GameInPlay(_) => {
                Code::Forbidden
            }
            ServiceError::InvalidToken => {
                return Problem {
                    token_fault: Some(TokenFault::Invalid),
                    ..Problem::new(Code::Unauthorized, error)
                };
            }
            ServiceError::MissingScope(scope) => {
                return Problem {
                    token_fault: Some(TokenFault::Lacks(scope)),
                    ..Problem::new(Code::MissingScope, error)
                };
            }
            ServiceError::Suspended => Code::Suspended,
            ServiceError::LastAdmin(_) => Code::LastAdmin,
            ServiceError::NameTaken(_) => Code::NameTaken,
            ServiceError::ChallengeClosed(_) => Code::ChallengeClosed,
            ServiceError::LimitReached(_) => Code::LimitReached,
            ServiceError::ResumeTooOld => Code::ResumeTooOld,
            ServiceError::RateLimited { wait_s, .. } => {
                return Problem {
                    retry_after_s: wait_s,
                    ..Problem::new(Code::RateLimited, error)
                };
            }
            ServiceError::Changed => Code::PreconditionFailed,
            ServiceError::KeyReused => Code::IdempotencyKeyReused,
            ServiceError::Refused { error, version } => {
                return Problem {
                    version: Some(version),
                    ..error.into()
                };
            }
            ServiceError::Invalid(invalid) => return invalid.into(),
            ServiceError::Tournament(error) => return error.into(),
            ServiceError::Start(error) => return error.into(),
            ServiceError::Ply(refused) => return refused.into(),
            ServiceError::Unavailable(_) => Code::Unavailable,
            ServiceError::Internal(_) => Code::Internal,
        };
        Problem::new(code, error)
    }
}

impl fmt::Display for ApiError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.problem.detail)
    }
}

impl ResponseError for ApiError {
    fn status_code(&self) -> StatusCode {
        StatusCode::from_u16(self.problem.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
    }

    fn error_response(&self) -> HttpResponse {
        let mut response = HttpResponse::build(self.status_code());
        match self.status_code() {
            StatusCode::UNAUTHORIZED => response.insert_header((WWW_AUTHENTICATE, "Bearer")),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                response.insert_header((RETRY_AFTER, self.problem.retry_after_s.max(1)))
            }
            _ => &mut response,
        };
        if let Some(fault) = self.problem.token_fault {
            let challenge = match fault {
                TokenFault::Invalid => r#"Bearer error="invalid_token""#.into(),
                TokenFault::Lacks(scope) => {
                    format!(r#"Bearer error="insufficient_scope", scope="{scope}""#)
                }
            };
            response.insert_header((WWW_AUTHENTICATE, challenge));
        }
        response
            .content_type(PROBLEM_JSON)
            .body(to_json(&self.public_problem()))
    }
}
