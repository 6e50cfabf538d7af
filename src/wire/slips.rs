//! The usual slips in a request's body, each answered with its fix.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use utoipa::PartialSchema;

use super::{ClockRequest, lists};
use crate::domain::game::Invalid;
use crate::domain::rules::OptionSpec;
use crate::formats::json::from_json;

/// More than this is not quoted back.
const LONGEST_QUOTE: usize = 200;
const TO_IMPORT: &str = "To store a finished game, send it to POST /v1/import.";

pub fn read<T: DeserializeOwned + PartialSchema>(body: &str) -> Result<T, Invalid> {
    from_json(body, "body").map_err(|invalid| match advice(body, &json!(T::schema())) {
        Some(advice) => Invalid::Request(format!("{invalid} {advice}")),
        None => invalid,
    })
}

fn advice(body: &str, schema: &Value) -> Option<String> {
    let takes = |schema: &Value, field: &str| !schema["properties"][field].is_null();
    let is_create = takes(schema, "seats");
    let Ok(Value::Object(fields)) = serde_json::from_str(body) else {
        let is_pgn = ["[Event", "1."]
            .iter()
            .any(|start| body.trim_start().starts_with(start));
        if is_pgn && is_create {
            return Some(TO_IMPORT.into());
        }
        let form = from_form(body).filter(|form| form.keys().all(|name| takes(schema, name)));
        let example = form
            .map(Value::Object)
            .or(schema["examples"].get(0).cloned())?;
        return Some(format!("With curl, send it as -d '{example}'."));
    };
    if is_create
        && ["outcome", "result", "winner", "pgn"]
            .iter()
            .any(|&name| fields.contains_key(name))
    {
        return Some(TO_IMPORT.into());
    }
    let clock = json!(ClockRequest::schema());
    fields.iter().find_map(|(name, value)| {
        let (home, inside) = match name.as_str() {
            "clock" if !value.is_object() && !value.is_null() => ("clock", clock_of(value)),
            _ if takes(schema, name) => return None,
            _ if OptionSpec::all().any(|spec| spec.name == name) => {
                ("options", json!({name: value}))
            }
            _ if takes(&clock, name) => ("clock", json!({name: value})),
            _ if lists::sides().contains(&name.as_str()) => {
                ("seats", json!({name: seat_of(value)}))
            }
            _ => return None,
        };
        let fix = format!("Write it as \"{home}\":{inside}.");
        (takes(schema, home) && fix.len() <= LONGEST_QUOTE).then_some(fix)
    })
}

/// What `-d move=b2` stands for.
fn from_form(body: &str) -> Option<Map<String, Value>> {
    let pairs: Vec<(String, String)> = serde_html_form::from_str(body.trim()).ok()?;
    let field =
        |(name, text): (String, String)| (name, serde_json::from_str(&text).unwrap_or(text.into()));
    (body.len() <= LONGEST_QUOTE && body.contains('='))
        .then(|| pairs.into_iter().map(field).collect())
}

/// Takes "5+3" as minutes and seconds, and gives just that for anything else.
fn clock_of(value: &Value) -> Value {
    let read = |(minutes, seconds): (&str, &str)| {
        Some((minutes.trim().parse().ok()?, seconds.trim().parse().ok()?))
    };
    let given = value
        .as_str()
        .and_then(|text| text.split_once('+'))
        .and_then(read);
    let (minutes, seconds): (f64, f64) = given.unwrap_or((5.0, 3.0));
    json!({"initial_ms": (minutes * 60_000.0) as u64, "increment_ms": (seconds * 1000.0) as u64})
}

fn seat_of(value: &Value) -> Value {
    match value {
        Value::String(name) => json!({"name": name}),
        seat => seat.clone(),
    }
}
