//! Games as PGN or as Lichess's JSON.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use actix_web::http::header::ACCEPT;
use actix_web::web::{Data, Path};
use actix_web::{HttpRequest, HttpResponse, get, post};
use serde_json::json;

use super::chess_game;
use super::fields::{Fields, items};
use crate::api::Result;
use crate::api::answers::Answers;
use crate::api::body::Text;
use crate::api::caller::Caller;
use crate::api::download::{self, NDJSON, PGN, Warning};
use crate::api::format::json_line;
use crate::api::observe::is_not_head;
use crate::domain::account::AccountName;
use crate::domain::game::{Game, GameId, GameStatus, Moment};
use crate::domain::rules::Kind;
use crate::service::search::Sort;
use crate::service::{Accounts, Archive, Export, Games, StoredGame, off_thread};
use crate::store::games::{Filter, Order};
use crate::wire::lichess::{self, Parts};

const MOST_IDS: usize = 300;

/// JSON with these parts if the caller asks for JSON, and else PGN.
#[derive(Clone, Copy)]
struct Shape(Option<Parts>);

impl Shape {
    fn of(request: &HttpRequest) -> Result<Shape> {
        let fields = Fields::in_query(request);
        let parts = Parts {
            moves: fields.flag("moves")? != Some(false),
            clocks: fields.flag("clocks")? != Some(false),
            opening: fields.flag("opening")? != Some(false),
            pgn: fields.flag("pgnInJson")? == Some(true),
        };
        let accepted = request
            .headers()
            .get(ACCEPT)
            .and_then(|types| types.to_str().ok());
        Ok(Shape(
            accepted
                .filter(|types| types.contains("json"))
                .map(|_| parts),
        ))
    }

    fn write(self, StoredGame { id, game, .. }: &StoredGame) -> String {
        match self.0 {
            Some(parts) => json_line(&lichess::exported(*id, game, parts)),
            None => lichess::pgn(*id, game) + "\n",
        }
    }

    /// Streams the first `most` of the games that are `wanted`.
    async fn stream(
        self,
        export: Export,
        answers: &Answers,
        most: i64,
        wanted: impl Fn(&Game) -> bool + Send + Sync + 'static,
    ) -> Result {
        let left = AtomicI64::new(most);
        let writer = Arc::new(move |out: &mut String, stored: &StoredGame, _| {
            if stored.game.state().status() != GameStatus::Waiting
                && wanted(&stored.game)
                && left.fetch_sub(1, Ordering::Relaxed) > 0
            {
                *out += &self.write(stored);
            }
            if left.load(Ordering::Relaxed) > 0 {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        let (content_type, warning): (_, Warning) = match self.0 {
            Some(_) => (NDJSON, |detail| json_line(&json!({"error": detail}))),
            None => (PGN, download::pgn_warning),
        };
        Ok(HttpResponse::Ok()
            .content_type(content_type)
            .streaming(download::start(export, answers.clone(), writer, warning).await?))
    }
}

#[get("/{id}")]
pub async fn lichess_export(
    games: Data<Games>,
    answers: Data<Answers>,
    id: Path<String>,
    request: HttpRequest,
) -> Result {
    let shape = Shape::of(&request)?;
    let stored = chess_game(&games, id.trim_end_matches(".pgn")).await?;
    let written = answers.write(None, stored.written_bytes(), async {
        let stored = games.annotated(stored.clone()).await?;
        Ok(
            off_thread(stored.size() + stored.annotation_bytes, move || {
                shape.write(&stored).into_bytes()
            })
            .await?,
        )
    });
    Ok(HttpResponse::Ok()
        .content_type(shape.0.map_or(PGN, |_| "application/json"))
        .body(written.await?.into_body()))
}

#[post("/games/export/_ids")]
pub async fn lichess_export_ids(
    archive: Data<Archive>,
    answers: Data<Answers>,
    caller: Caller,
    request: HttpRequest,
    Text(ids): Text,
) -> Result {
    caller.admit_reader().await?;
    let ids = Some(
        items(&ids, MOST_IDS)?
            .into_iter()
            .filter_map(GameId::parse)
            .collect(),
    );
    let filter = Filter {
        kind: Some(Kind::Chess),
        ids,
        with_unlisted: true,
        ..Filter::default()
    };
    let export = archive
        .into_inner()
        .export(filter, Sort::Stored(Order::NewestFirst), false);
    Shape::of(&request)?
        .stream(export, &answers, i64::MAX, |_| true)
        .await
}

#[get("/games/user/{name}", guard = "is_not_head")]
pub async fn lichess_export_user(
    (archive, accounts, answers): (Data<Archive>, Data<Accounts>, Data<Answers>),
    caller: Caller,
    name: Path<String>,
    request: HttpRequest,
    fields: Fields,
) -> Result {
    let sees_all = caller.admit_reader().await?;
    let account = accounts.find(&name).await?.name;
    let filter = Filter {
        kind: Some(Kind::Chess),
        account: Some(account),
        with_unlisted: sees_all || caller.account().await? == Some(account),
        ..Filter::default()
    };
    let order = if fields.text("sort") == Some("dateAsc") {
        Order::OldestFirst
    } else {
        Order::NewestFirst
    };
    let export = archive
        .into_inner()
        .export(filter, Sort::Stored(order), false);
    let most = fields.number("max")?.unwrap_or(i64::MAX);
    Shape::of(&request)?
        .stream(export, &answers, most, wanted(&fields, account)?)
        .await
}

fn wanted(fields: &Fields, account: AccountName) -> Result<impl Fn(&Game) -> bool + use<>> {
    let created = Moment(fields.number("since")?.unwrap_or(0))
        ..=Moment(fields.number("until")?.unwrap_or(i64::MAX));
    let (ongoing, finished) = (
        fields.flag("ongoing")? == Some(true),
        fields.flag("finished")? != Some(false),
    );
    let (rated, color, rival) = (
        fields.flag("rated")?,
        fields.color()?,
        fields.read("vs", "an account's name", AccountName::parse)?,
    );
    let perfs = fields.text("perfType").map(String::from);
    Ok(move |game: &Game| {
        let (header, state) = (game.header(), game.state());
        created.contains(&header.created_at)
            && if state.outcome.is_some() {
                finished
            } else {
                ongoing
            }
            && rated.is_none_or(|rated| rated == header.rated)
            && color.is_none_or(|side| state.seats[side].account() == Some(account))
            && rival.is_none_or(|rival| state.seat_of(rival.into()).is_some())
            && perfs
                .as_ref()
                .is_none_or(|perfs| perfs.split(',').any(|perf| perf == lichess::perf(header)))
    })
}
