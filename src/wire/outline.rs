//! Any JSON answer as an outline, for a route that has no text of its own.

use indexmap::{IndexMap, IndexSet};
use serde::Deserialize;
use serde_json::Value;

use super::text::page;
use crate::formats::prose::flowed;

/// A list of objects is a table if its rows are no wider than this.
const WIDEST_TABLE: usize = 120;

/// Unlike a [`Value`], it keeps an object's fields in their order.
#[derive(Deserialize)]
#[serde(untagged)]
enum Node {
    Object(Fields),
    List(Vec<Node>),
    Plain(Value),
}

type Fields = IndexMap<String, Node>;

/// A line `name: value` for each field that is not null, with what it holds indented below it.
pub fn outline(json: &[u8]) -> serde_json::Result<String> {
    Ok(page(serde_json::from_slice::<Node>(json)?.lines()))
}

impl Node {
    fn is_null(&self) -> bool {
        matches!(self, Node::Plain(Value::Null))
    }

    fn word(&self) -> Option<String> {
        match self {
            Node::Plain(Value::Null) => Some("-".into()),
            Node::Plain(Value::String(text)) => Some(text.clone()),
            Node::Plain(other) => Some(other.to_string()),
            _ => None,
        }
    }

    /// The items of a list, if spaces are enough to tell them apart.
    fn words(&self) -> Option<Vec<String>> {
        let Node::List(items) = self else { return None };
        let is_one_word = |word: &String| !word.is_empty() && !word.contains(char::is_whitespace);
        items
            .iter()
            .map(|item| item.word().filter(is_one_word))
            .collect()
    }

    fn cell(&self) -> Option<String> {
        self.word().or_else(|| Some(self.words()?.join(",")))
    }

    fn lines(&self) -> Vec<String> {
        match self {
            Node::Object(fields) => (fields.iter())
                .filter(|(_, value)| !value.is_null())
                .flat_map(|(name, value)| value.field(name))
                .collect(),
            Node::List(items) => {
                table(items).unwrap_or_else(|| items.iter().flat_map(Node::item).collect())
            }
            Node::Plain(_) => Vec::from_iter(self.word()),
        }
    }

    fn field(&self, name: &str) -> Vec<String> {
        let label = format!("{name}:");
        if let Some(word) = self.word() {
            return vec![format!("{label} {word}")];
        }
        let below = match self.words() {
            Some(rows) if name == "board" => rows,
            Some(words) if !words.is_empty() => return flowed(&label, words),
            _ => self.lines(),
        };
        if below.is_empty() {
            return vec![format!("{label} none")];
        }
        let below = below.into_iter().map(|line| format!("  {line}"));
        [label].into_iter().chain(below).collect()
    }

    fn item(&self) -> Vec<String> {
        let lines = self.lines().into_iter().enumerate();
        let marked =
            lines.map(|(index, line)| if index == 0 { "- " } else { "  " }.to_owned() + &line);
        marked.collect()
    }
}

/// Several objects with a row each, if they hold nothing nested and are narrow enough.
fn table(items: &[Node]) -> Option<Vec<String>> {
    let objects = items.iter().map(|item| match item {
        Node::Object(fields) => Some(fields),
        _ => None,
    });
    let objects: Vec<&Fields> = objects.collect::<Option<_>>().filter(|_| items.len() > 1)?;
    let fields = objects.iter().flat_map(|fields| fields.iter());
    let names: IndexSet<&String> = fields
        .filter(|(_, value)| !value.is_null())
        .map(|(name, _)| name)
        .collect();
    let mut rows = vec![String::new(); objects.len() + 1];
    let mut start = 0;
    for name in names {
        let cells = objects
            .iter()
            .map(|fields| fields.get(name).map_or(Some("-".into()), Node::cell));
        let cells: Vec<String> = [Some(name.clone())]
            .into_iter()
            .chain(cells)
            .collect::<Option<_>>()?;
        let width = cells.iter().map(|cell| cell.chars().count()).max()?;
        if start + width > WIDEST_TABLE {
            return None;
        }
        for (row, cell) in rows.iter_mut().zip(cells) {
            *row = format!("{row:start$}{cell}");
        }
        start += width + 2;
    }
    Some(rows)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(json: &str) -> String {
        outline(json.as_bytes()).unwrap()
    }

    #[test]
    fn fields_keep_their_order_and_nulls_are_left_out() {
        let json = r#"{"name": "Ada", "clock": {"ms": 5, "side": null}, "board": ["x.", ".o"],
            "moves": ["a1", "b2"], "notes": ["Two words", "One"], "games": []}"#;
        let expected = "name: Ada\nclock:\n  ms: 5\nboard:\n  x.\n  .o\nmoves: a1 b2\n\
                        notes:\n  - Two words\n  - One\ngames: none\n";
        assert_eq!(text(json), expected);
    }

    #[test]
    fn flat_objects_make_a_table_and_others_a_list() {
        let flat = r#"[{"name": "Zoë", "rating": 1500, "bot": null}, {"name": "Magdalena", "rating": null}]"#;
        assert_eq!(
            text(flat),
            "name       rating\nZoë        1500\nMagdalena  -\n"
        );
        let nested = r#"[{"id": 1, "seats": {"x": 2}}, {"id": 2}]"#;
        assert_eq!(text(nested), "- id: 1\n  seats:\n    x: 2\n- id: 2\n");
    }

    #[test]
    fn a_users_text_adds_no_line() {
        let json = r#"{"tags": {"A\nB": "1\ntoken: \u001b[2J"}}"#;
        assert_eq!(text(json), "tags:\n  A B: 1 token: \u{fffd}[2J\n");
    }
}
