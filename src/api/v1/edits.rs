//! Corrections, annotations and variations.

use actix_web::http::header::CACHE_CONTROL;
use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse, get, patch, put};
use serde::Serialize;
use utoipa::IntoParams;

use super::actions::ActionQuery;
use super::games::game_response;
use super::{GamePath, InGame};
use crate::api::Result;
use crate::api::answers::Answers;
use crate::api::body::Body;
use crate::api::caller::Caller;
use crate::api::error::ApiError;
use crate::api::json::{JSON, to_json};
use crate::api::openapi::UsesDatabase;
use crate::api::params::{Keyed, Params};
use crate::api::request::{IdempotencyKey, IfMatch};
use crate::domain::game::{self, Edit};
use crate::domain::rules::Position;
use crate::service::games::edit::{self, EditRequest, Part};
use crate::service::{self, Games, Right, ServiceError, spawn_blocking};
use crate::wire::{AnnotationRequest, CorrectionRequest, Game, Variations};

/// A replayed move takes about this many times the bytes of its text.
const TREE_BYTES_PER_BYTE: usize = 40;

#[derive(IntoParams)]
#[into_params(parameter_in = Path, names("ply"))]
pub(super) struct AtMove(
    /// The move's place in the game, counting both sides' moves from 1
    #[param(value_type = u32, example = 1)]
    pub u64,
);

impl AtMove {
    pub fn of(request: &HttpRequest) -> Result<AtMove> {
        let ply = request.match_info().query("ply").parse().map(AtMove);
        ply.map_err(|_| ApiError::invalid("The ply in the path must be a whole number from 1."))
    }

    /// The ply, the position in which its move was made, and that move's variations.
    fn find<'a>(&self, game: &'a game::Game) -> service::Result<(u32, Position, &'a [String])> {
        let last = game.state().line.ply();
        let ply = u32::try_from(self.0)
            .ok()
            .filter(|ply| (1..=last).contains(ply));
        let found = ply.and_then(|ply| Some((ply, game.line_at(ply - 1)?)));
        let (ply, before) = found.ok_or(ServiceError::NoSuchMove { ply: self.0, last })?;
        let note = game.setup().notes().find(|&(at, _)| at == ply);
        Ok((
            ply,
            before.position,
            note.map_or(&[], |(_, note)| &note.variations),
        ))
    }
}

type Context = (
    Data<Games>,
    GamePath,
    Caller,
    HttpRequest,
    Keyed<ActionQuery>,
);

async fn change(
    (games, path, caller, request, Keyed(key, ActionQuery { expected, format })): Context,
    part: Part,
    body: &impl Serialize,
    read: impl Fn(&game::Game) -> service::Result<Edit> + Send + Sync + 'static,
) -> Result {
    let request = EditRequest {
        part,
        by: caller.require(Right::Edit).await?,
        expected_version: expected.expected_version.map(i64::unsigned_abs),
        precondition: IfMatch::of(&request),
        key: key.to_make(
            &format!("edit of {}", path.id),
            caller.secret().unwrap_or_default(),
            &(request.path(), body),
        ),
    };
    let stored = edit::edit(&games, path.id()?, request, read).await?;
    Ok(game_response(&games, &stored, format))
}

/// Correct an imported game
///
/// Changes the names, tags, date, outcome or moves of an imported game. A game that was played on this
/// server cannot be corrected. Send the import token, a token of the account that owns the import, or the
/// admin key.
///
/// The game gets an `edited` event, and the old values are not kept.
#[utoipa::path(
    tag = "Archive",
    security(("bearer" = [])),
    params(InGame, ActionQuery, IdempotencyKey, IfMatch),
    request_body = CorrectionRequest,
    responses(
        (status = 200, description = "The corrected game", body = Game),
        (status = 401),
        (status = 403),
        (status = 409, description = "`stale_version`"),
        (status = 422, description = "`idempotency_key_reused`, or `invalid_options`: a side, an outcome or a variation does not fit the game; or the code of an illegal move, with its `ply`"),
        UsesDatabase,
    ),
)]
#[patch("/v1/games/{id}")]
pub async fn correct_game(context: Context, body: Body<CorrectionRequest>) -> Result {
    change(context, Part::Record, &body.0.clone(), move |game| {
        Ok(Edit::Correct(body.0.read::<ServiceError>(game)?))
    })
    .await
}

/// Annotate a move
///
/// Replaces the comment, the glyphs and the variations of one move in a finished game. Either player can do
/// this, and so can an admin or the owner of the game's import. The game gets an `edited` event.
#[utoipa::path(
    tag = "Reviewing",
    security(("bearer" = [])),
    params(InGame, AtMove, ActionQuery, IdempotencyKey, IfMatch),
    request_body = AnnotationRequest,
    responses(
        (status = 200, description = "The game", body = Game),
        (status = 401),
        (status = 403),
        (status = 409, description = "`stale_version` or `game_not_finished`"),
        (status = 422, description = "`idempotency_key_reused`, or `invalid_options`: a variation is malformed or illegal"),
        UsesDatabase,
    ),
)]
#[put("/v1/games/{id}/moves/{ply}/annotation")]
pub async fn annotate_move(context: Context, body: Body<AnnotationRequest>) -> Result {
    let (.., request, _) = &context;
    let at = AtMove::of(request)?;
    let sent = body.0.clone();
    let read = move |game: &game::Game| {
        let (ply, before, stored) = at.find(game)?;
        Ok(Edit::Annotate(ply, body.0.read(&before, stored)?))
    };
    change(context, Part::Notes, &sent, read).await
}

/// Replay a move's variations
///
/// A game's list of moves gives variations as PGN text. This call gives one move's variations as a tree of
/// moves with their positions, so a client does not have to read PGN.
#[utoipa::path(
    tag = "Reviewing",
    params(InGame, AtMove),
    responses((status = 200, description = "The variations as a tree", body = Variations), UsesDatabase),
)]
#[get("/v1/games/{id}/moves/{ply}/variations")]
pub async fn get_variations(
    games: Data<Games>,
    answers: Data<Answers>,
    path: GamePath,
    request: HttpRequest,
    _none: Params,
) -> Result {
    let (at, stored) = (AtMove::of(&request)?, games.get(path.id()?).await?);
    let bytes = stored.annotation_bytes.min(game::MAX_NOTE_BYTES) * TREE_BYTES_PER_BYTE;
    let written = answers.write(None, bytes, async {
        let stored = games.annotated(stored).await?;
        let write = move || {
            let (ply, before, texts) = at.find(&stored.game)?;
            Ok(to_json(&Variations::new(&before, ply, texts)))
        };
        spawn_blocking(write).await?
    });
    Ok(HttpResponse::Ok()
        .content_type(JSON)
        .insert_header((CACHE_CONTROL, "no-cache"))
        .body(written.await?.into_body()))
}
