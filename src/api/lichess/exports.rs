//! Games as PGN or as Lichess's JSON.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use actix_web::http::header::{ACCEPT, HeaderValue};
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
use crate::api::json::{JSON, json_line};
use crate::api::observe::is_not_head;
use crate::domain::account::AccountName;
use crate::domain::game::{Game, GameId, GameStatus, Moment};
use crate::domain::review::{Review, ReviewStatus};
use crate::domain::rules::Kind;
use crate::formats::pgn::Selection;
use crate::service::search::Sort;
use crate::service::{
    Accounts, Archive, Export, Games, Reviews, Right, StoredGame, spawn_blocking_if_long,
};
use crate::store::games::{Filter, Order};
use crate::wire::lichess::{self, Parts};

const MOST_IDS: usize = 300;

#[derive(Clone, Copy)]
struct Shape {
    is_json: bool,
    parts: Parts,
}

/// Lichess gives clocks, evaluations and the opening unasked only for one game.
#[derive(PartialEq)]
enum Amount {
    One,
    Many,
}

impl Shape {
    fn of(request: &HttpRequest, amount: Amount) -> Result<Shape> {
        let fields = Fields::in_query(request);
        let accepted = request.headers().get(ACCEPT);
        let is_json =
            accepted.is_some_and(|types| types.to_str().is_ok_and(|types| types.contains("json")));
        fields.refuse_flag("division", "games are not divided into phases")?;
        fields.refuse(
            "players",
            "names and ratings cannot be replaced from a file",
        )?;
        let flag = |name, usual| Result::Ok(fields.flag(name)?.unwrap_or(usual));
        let is_one = amount == Amount::One;
        let parts = Parts {
            common: Selection {
                tags: flag("tags", true)?,
                moves: flag("moves", true)?,
                clocks: flag("clocks", is_one)?,
                evals: flag("evals", is_one)?,
                opening: flag("opening", is_one)?,
            },
            literate: flag("literate", false)?,
            accuracy: flag("accuracy", false)?,
            last_fen: flag("lastFen", false)?,
            pgn_in_json: flag("pgnInJson", false)?,
        };
        Ok(Shape { is_json, parts })
    }

    fn write(self, StoredGame { id, game, .. }: &StoredGame, review: Option<Review>) -> String {
        if self.is_json {
            json_line(&lichess::exported(*id, game, review, self.parts))
        } else {
            lichess::pgn(*id, game, review, self.parts) + "\n"
        }
    }

    /// Streams the first `most` of the games that are `wanted`.
    async fn stream(
        self,
        mut export: Export,
        (answers, caller, games): (&Answers, &Caller, &Games),
        most: i64,
        wanted: impl Fn(&Game, Option<&Review>) -> bool + Send + Sync + 'static,
    ) -> Result {
        if self.parts.needs_review() {
            export.fair_play = Arc::new(caller.fair_play(games).await?);
        }
        let left = AtomicI64::new(most);
        let writer = Arc::new(
            move |out: &mut String, stored: &StoredGame, review: Option<Review>| {
                if stored.game.state().status() != GameStatus::Waiting
                    && wanted(&stored.game, review.as_ref())
                    && left.fetch_sub(1, Ordering::Relaxed) > 0
                {
                    *out += &self.write(stored, review);
                }
                if left.load(Ordering::Relaxed) > 0 {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            },
        );
        let (content_type, warning): (_, Warning) = if self.is_json {
            (NDJSON, |detail| json_line(&json!({"error": detail})))
        } else {
            (PGN, download::pgn_warning)
        };
        Ok(HttpResponse::Ok()
            .content_type(content_type)
            .streaming(download::start(export, answers.clone(), writer, warning).await?))
    }
}

#[get("/{id}")]
pub async fn lichess_export(
    (games, reviews, answers): (Data<Games>, Data<Reviews>, Data<Answers>),
    id: Path<String>,
    caller: Caller,
    request: HttpRequest,
) -> Result {
    let shape = Shape::of(&request, Amount::One)?;
    let stored = chess_game(&games, id.trim_end_matches(".pgn")).await?;
    let written = answers.write(None, stored.written_bytes(), async {
        let is_reviewed = shape.parts.needs_review()
            && reviews.status(stored.id).await? == Some(ReviewStatus::Done);
        if is_reviewed {
            let fair_play = caller.fair_play(&games).await?;
            fair_play.check_review(stored.clone()).await?;
        }
        let review = if is_reviewed {
            Some(reviews.get(stored.clone()).await?)
        } else {
            None
        };
        let stored = games.annotated(stored.clone()).await?;
        Ok(
            spawn_blocking_if_long(stored.size() + stored.annotation_bytes, move || {
                shape.write(&stored, review).into_bytes()
            })
            .await?,
        )
    });
    Ok(HttpResponse::Ok()
        .content_type(if shape.is_json {
            JSON
        } else {
            HeaderValue::from_static(PGN)
        })
        .body(written.await?.into_body()))
}

#[post("/games/export/_ids")]
pub async fn lichess_export_ids(
    (archive, games, answers): (Data<Archive>, Data<Games>, Data<Answers>),
    caller: Caller,
    request: HttpRequest,
    Text(ids): Text,
) -> Result {
    let by = caller.require(Right::List).await?;
    let ids = Some(
        items(&ids, MOST_IDS)?
            .into_iter()
            .filter_map(GameId::parse)
            .collect(),
    );
    let mut filter = Filter {
        kind: Some(Kind::Chess),
        ids,
        ..Filter::default()
    };
    filter.with_unlisted = by.has(Right::ListUnlisted(&filter, None));
    let shape = Shape::of(&request, Amount::Many)?;
    let export = archive.into_inner().export(
        filter,
        Sort::Stored(Order::NewestFirst),
        shape.parts.needs_review(),
    );
    shape
        .stream(export, (&answers, &caller, &games), i64::MAX, |_, _| true)
        .await
}

#[get("/games/user/{name}", guard = "is_not_head")]
pub async fn lichess_export_user(
    (archive, accounts, answers): (Data<Archive>, Data<Accounts>, Data<Answers>),
    games: Data<Games>,
    caller: Caller,
    name: Path<String>,
    request: HttpRequest,
    fields: Fields,
) -> Result {
    let by = caller.require(Right::List).await?;
    let account = accounts.find(&name).await?.name;
    let filter = Filter {
        kind: Some(Kind::Chess),
        account: Some(account),
        with_unlisted: by.has(Right::SeeUnlisted(Some(account))),
        ..Filter::default()
    };
    let order = fields.read("sort", "dateAsc or dateDesc", |text| match text {
        "dateasc" => Some(Order::OldestFirst),
        "datedesc" => Some(Order::NewestFirst),
        _ => None,
    })?;
    let shape = Shape::of(&request, Amount::Many)?;
    let export = archive.into_inner().export(
        filter,
        Sort::Stored(order.unwrap_or(Order::NewestFirst)),
        shape.parts.needs_review() || fields.flag("analysed")?.is_some(),
    );
    let most = fields.number("max")?.unwrap_or(i64::MAX);
    shape
        .stream(
            export,
            (&answers, &caller, &games),
            most,
            wanted(&fields, account)?,
        )
        .await
}

fn wanted(
    fields: &Fields,
    account: AccountName,
) -> Result<impl Fn(&Game, Option<&Review>) -> bool + use<>> {
    let created = Moment(fields.number("since")?.unwrap_or(0))
        ..=Moment(fields.number("until")?.unwrap_or(i64::MAX));
    let finished = fields.flag("finished")?.unwrap_or(true);
    let ongoing = fields.flag("ongoing")?.unwrap_or(!finished);
    let analysed = fields.flag("analysed")?;
    let (rated, color, rival) = (
        fields.flag("rated")?,
        fields.color()?,
        fields.read("vs", "an account's name", AccountName::parse)?,
    );
    let perfs = fields.read(
        "perfType",
        "speeds or variants, as in blitz,rapid",
        |text| {
            let known = |perf: &str| lichess::is_perf(perf).then(|| perf.to_owned());
            text.split(',')
                .map(str::trim)
                .map(known)
                .collect::<Option<Vec<_>>>()
        },
    )?;
    Ok(move |game: &Game, review: Option<&Review>| {
        let (header, state) = (game.header(), game.state());
        created.contains(&header.created_at)
            && if state.outcome.is_some() {
                finished
            } else {
                ongoing
            }
            && !lichess::is_aborted(game)
            && analysed.is_none_or(|analysed| analysed == review.is_some())
            && rated.is_none_or(|rated| rated == header.rated)
            && color.is_none_or(|side| state.seats[side].account() == Some(account))
            && rival.is_none_or(|rival| state.seat_of(rival.into()).is_some())
            && perfs.as_ref().is_none_or(|perfs| {
                perfs
                    .iter()
                    .any(|perf| perf.eq_ignore_ascii_case(lichess::perf(header)))
            })
    })
}
