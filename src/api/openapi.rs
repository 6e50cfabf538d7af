//! The OpenAPI document, generated from the handlers, and Swagger UI to read it with.

use std::sync::LazyLock;

use actix_web::dev::{ResourceDef, ServiceResponse};
use actix_web::http::StatusCode;
use actix_web::middleware::{ErrorHandlerResponse, ErrorHandlers};
use actix_web::{App, HttpResponse, get, web};
use serde_json::{Map, Value, json};
use utoipa::{IntoResponses, OpenApi};
use utoipa_actix_web::AppExt;
use utoipa_swagger_ui::{Config, SwaggerUi, oauth};

use super::error::{ApiError, PROBLEM_JSON};
use super::json::JSON;
use super::routes::Routes;
use super::scopes;
use crate::wire::{AccessToken, Code, Event, ExportedGame, News, OAuthRefusal, Problem, lists};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Plyboard",
        description = "A referee and archive for tic-tac-toe, Ultimate tic-tac-toe and chess.\n\n\
            To play, create a game with `POST /v1/games`, and keep the seat tokens in the answer. Then send each move to \
            `POST /v1/games/{id}/moves`, with the header `Authorization: Bearer TOKEN`. The answer to every action is the whole \
            game with its legal moves, so a client does not need to know the rules.\n\n\
            These conventions hold for every operation:\n\n\
            - A request's body is read as JSON whatever its `Content-Type` says, except in an import. An empty body counts as `{}`. \
            A field that is null counts as absent, unless its description says otherwise.\n\
            - The server refuses a field or parameter that it does not know, and names it in the error.\n\
            - Later releases will add fields, problem codes, kinds of game and reasons for an ending. Ignore those that you do not know.\n\
            - Durations are in milliseconds, and their names end in `_ms`. Instants are RFC 3339, in UTC.\n\
            - A ply is one move by one side. The grid games are tic-tac-toe and Ultimate.\n\
            - After a 2xx answer, the change is stored. After a 4xx, nothing has changed. After a 5xx or no answer, \
            send the request again with the same `Idempotency-Key`, if the operation takes one.\n\
            - Every error is a `Problem`. Branch on its `code`, and show its `detail` to the user. `GET /problems/{code}` explains a code.\n\
            - Every answer has the headers `Server-Time` and `X-Request-Id`.\n\
            - Add `format=text` to any operation that answers in JSON, and you get plain text for a person to read, also for an error. \
            The operations do not list that parameter, so that a generated client has only JSON in its types.",
        license(name = "MIT", identifier = "MIT"),
    ),
    tags(
        (name = "Playing", description = "Create, join and play games, and follow them live"),
        (name = "Offers", description = "Offer, accept and claim draws, and take moves back"),
        (name = "Messages", description = "Write to your opponent in a game"),
        (name = "Accounts", description = "Open an account, manage its tokens, and read ratings. Guests can play without one"),
        (name = "Administration", description = "List and change accounts, and read the admin log"),
        (name = "Lobby", description = "Challenge other players, offer rematches, and follow many games at once"),
        (name = "Webhooks", description = "Have an account's events posted to a URL"),
        (name = "Tournaments", description = "Run and enter round robins, Swiss tournaments and matches"),
        (name = "Reviewing", description = "Go through one game's moves, annotate them, and draw its board"),
        (name = "Archive", description = "Find, count, export, import, correct and delete games"),
        (name = "Analysis", description = "Try out positions, find the best move, and have the engine review games"),
        (name = "Server", description = "Look up the kinds of game and the problem codes, and check the server's health"),
    ),
    components(schemas(Problem, Event, News, ExportedGame, AccessToken, OAuthRefusal)),
)]
struct Outline;

/// A route that answers with one of these takes no HEAD.
const STREAMS: [&str; 2] = ["text/event-stream", "application/x-ndjson"];

/// Worked out when first asked for, since that leaves 10 MB behind which most servers never need.
pub static SPEC: LazyLock<Spec> = LazyLock::new(Spec::new);

pub struct Spec {
    json: web::Bytes,
    /// Each path with a method that it takes.
    operations: Vec<(ResourceDef, String)>,
}

impl Spec {
    fn new() -> Spec {
        let (_, generated) = App::new()
            .into_utoipa_app()
            .openapi(Outline::openapi())
            .configure(|config| super::routes(&mut Routes::Documented(config)))
            .split_for_parts();
        let mut spec = serde_json::to_value(generated).unwrap_or_default();
        let pages = [
            "/",
            "/oauth",
            "/static/{path:.*}",
            "/favicon.ico",
            "/docs",
            "/openapi.json",
        ];
        let mut operations: Vec<_> = pages
            .iter()
            .flat_map(|&path| ["GET", "HEAD"].map(|method| (ResourceDef::new(path), method.into())))
            .collect();
        for (path, item) in entries(&mut spec["paths"]) {
            for (method, operation) in entries(item) {
                add_what_routes_share(path, method, operation);
                scopes::add_scope(method, operation);
                drop_null_from_body(operation);
                operations.push((ResourceDef::new(path.as_str()), method.to_uppercase()));
                let content = &(&*operation)["responses"]["200"]["content"];
                if method == "get" && STREAMS.iter().all(|streamed| content[streamed].is_null()) {
                    operations.push((ResourceDef::new(path.as_str()), "HEAD".into()));
                }
            }
        }
        // Of all the routes that share the filters, only the explorer cannot do without the first.
        let kind = &mut spec["paths"]["/v1/explorer"]["get"]["parameters"][0];
        (kind["required"], kind["example"]) = (true.into(), "chess".into());
        spec["components"]["securitySchemes"]["bearer"] = json!({
            "type": "http",
            "scheme": "bearer",
            "description": "Send any of the five credentials as `Authorization: Bearer VALUE`.\n\n\
                - A **seat token** plays one side of one game and its rematches. A guest gets it by creating or joining the game.\n\
                - An **import token** adds to one import, corrects its games and undoes it. You get it by starting the import.\n\
                - An **account token** acts as the account, as far as its scopes allow. That covers the account's seats and imports. \
                It also stands in for the API key, except for opening accounts.\n\
                - The **API key** is needed only if the operator has set one. Guests then need it to open an account, and for costly \
                calls such as creating, importing, listing, exporting, analysing and reviewing games.\n\
                - The **admin key** can do all that the API key can, and all that an admin can. Wherever an operation names an admin \
                or the admin key, you can send either this key or an admin's account token with the scope `admin`.\n\n\
                On a members-only server, every call needs an account token or a key, except for signing in, the problem codes and the \
                health checks. To use a seat token or an import token there, also send your account token in the header `Member-Token`.",
        });
        spec["components"]["securitySchemes"]["oauth"] = scopes::security_scheme();
        let schemas = &mut spec["components"]["schemas"];
        for (name, list) in lists::all() {
            schemas[name] = json!(list);
        }
        schemas["Frame"]["properties"]["data"]["contentSchema"] =
            json!({"$ref": "#/components/schemas/Event"});
        schemas["NewsFrame"]["properties"]["data"]["contentSchema"] =
            json!({"$ref": "#/components/schemas/News"});
        merge_flattened_schemas(schemas);
        Spec {
            json: format!("{spec:#}\n").into(),
            operations,
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let patterns = self
            .operations
            .iter()
            .filter_map(|(route, _)| route.pattern());
        patterns.filter(|path| path.len() > 1)
    }

    pub fn methods_of(&self, path: &str) -> Vec<&str> {
        self.operations
            .iter()
            .filter(|(pattern, _)| pattern.is_match(path))
            .map(|(_, method)| method.as_str())
            .collect()
    }
}

pub fn routes(config: &mut web::ServiceConfig) {
    // By default Swagger UI sends the document to a validator on the internet.
    let settings = Config::from("../openapi.json").validator_url("none");
    let sign_in = oauth::Config::new()
        .client_id("API reference")
        .use_pkce_with_authorization_code_grant(true);
    config.service(get_openapi).service(get_docs).service(
        web::scope("/docs")
            .wrap(ErrorHandlers::new().handler(StatusCode::NOT_FOUND, no_such_file))
            .service(get_docs_page)
            .service(SwaggerUi::new("/{_:.*}").config(settings).oauth(sign_in)),
    );
}

/// Swagger UI's own 404 has no body.
fn no_such_file<B>(response: ServiceResponse<B>) -> actix_web::Result<ErrorHandlerResponse<B>> {
    let problem = ApiError::new(Code::NotFound, "The API reference has no such file.");
    Ok(ErrorHandlerResponse::Response(
        response.error_response(problem).map_into_right_body(),
    ))
}

#[get("/openapi.json")]
async fn get_openapi() -> HttpResponse {
    HttpResponse::Ok()
        .content_type(JSON)
        .body(SPEC.json.clone())
}

#[get("/docs")]
async fn get_docs() -> web::Redirect {
    web::Redirect::to("/docs/")
}

/// In place of Swagger UI's own page, which a phone lays out at a desktop's width.
#[get("/")]
async fn get_docs_page() -> web::Html {
    web::Html::new(include_str!("docs.html"))
}

fn entries(object: &mut Value) -> impl Iterator<Item = (&String, &mut Value)> {
    object.as_object_mut().into_iter().flatten()
}

/// The errors of a route that needs the database.
#[derive(IntoResponses)]
#[expect(dead_code, reason = "it only documents")]
pub enum UsesDatabase {
    #[response(status = 500, description = "")]
    Failed,
    #[response(status = 503, description = "")]
    Unavailable,
}

/// Adds the errors that follow from what a route takes, so that no handler repeats them.
fn add_what_routes_share(path: &str, method: &str, operation: &mut Value) {
    let parameters = operation["parameters"]
        .as_array()
        .cloned()
        .unwrap_or_default();
    // A server may be for members only, and an account may be suspended.
    let is_guarded = path.starts_with("/v1/") || path == "/metrics";
    let shared = [
        ("400", true),
        ("401", is_guarded),
        ("403", is_guarded),
        (
            "404",
            parameters.iter().any(|parameter| parameter["in"] == "path"),
        ),
        (
            "412",
            parameters
                .iter()
                .any(|parameter| parameter["name"] == "If-Match"),
        ),
        ("413", ["post", "put", "patch"].contains(&method)),
    ];
    operation["parameters"] = parameters.into();
    for (status, _) in shared.into_iter().filter(|&(_, applies)| applies) {
        if operation["responses"][status].is_null() {
            operation["responses"][status] = json!({});
        }
    }
    for (status, response) in
        entries(&mut operation["responses"]).filter(|(status, _)| status.as_str() >= "400")
    {
        describe_error(status, response);
    }
}

/// An optional body comes out as "this or null". It may be left out, but it may not be null.
fn drop_null_from_body(operation: &mut Value) {
    if let Some(schema) = operation.pointer_mut("/requestBody/content/application~1json/schema")
        && let Some(body) = schema.pointer("/oneOf/0")
    {
        *schema = body.clone();
    }
}

fn describe_error(status: &str, response: &mut Value) {
    response["content"] =
        json!({PROBLEM_JSON: {"schema": {"$ref": "#/components/schemas/Problem"}}});
    if response["description"].as_str().is_none_or(str::is_empty) {
        let codes = Code::all()
            .into_iter()
            .filter(|code| code.status().to_string() == status);
        response["description"] = codes
            .map(|code| format!("`{}`", code.name()))
            .collect::<Vec<_>>()
            .join(", ")
            .into();
    }
    if ["429", "503"].contains(&status) {
        response["headers"]["Retry-After"] = json!({"description": "How many seconds to wait before you try again", "schema": {"type": "integer"}});
    }
}

/// A flattened struct comes out as `allOf`, which many client generators handle badly.
fn merge_flattened_schemas(schemas: &mut Value) {
    let originals = schemas.clone();
    for (_, schema) in entries(schemas).filter(|(_, schema)| schema["allOf"].is_array()) {
        let (mut properties, mut required) = (Map::new(), Vec::new());
        gather_fields(schema, &originals, &mut properties, &mut required);
        let description = schema["description"].take();
        *schema = json!({"type": "object", "properties": properties, "required": required});
        if !description.is_null() {
            schema["description"] = description;
        }
    }
}

fn gather_fields(
    schema: &Value,
    schemas: &Value,
    properties: &mut Map<String, Value>,
    required: &mut Vec<Value>,
) {
    if let Some(name) = schema["$ref"]
        .as_str()
        .and_then(|target| target.rsplit('/').next())
    {
        return gather_fields(&schemas[name], schemas, properties, required);
    }
    for part in schema["allOf"].as_array().into_iter().flatten() {
        gather_fields(part, schemas, properties, required);
    }
    properties.extend(
        schema["properties"]
            .as_object()
            .cloned()
            .unwrap_or_default(),
    );
    required.extend(schema["required"].as_array().cloned().unwrap_or_default());
}
