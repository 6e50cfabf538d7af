use serde_json::Value;

pub trait Json {
    /// Asserts that each of `expected`'s fields is present with that value, at any depth.
    fn has(&self, expected: Value) -> &Self;
    fn text(&self) -> &str;
    fn number(&self) -> i64;
    fn items(&self) -> &[Value];
    /// One field of each item of an array, as an array.
    fn each(&self, field: &str) -> Value;
    /// An RFC 3339 instant, in milliseconds since 1970.
    fn instant(&self) -> i64;
    fn without(&self, fields: &[&str]) -> Value;
}

fn contains(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Object(actual), Value::Object(expected)) if !expected.is_empty() => expected
            .iter()
            .all(|(name, value)| actual.get(name).is_some_and(|found| contains(found, value))),
        (Value::Array(actual), Value::Array(expected)) => {
            actual.len() == expected.len()
                && actual.iter().zip(expected).all(|(a, b)| contains(a, b))
        }
        (Value::Number(actual), Value::Number(expected)) => actual.as_f64() == expected.as_f64(),
        _ => actual == expected,
    }
}

impl Json for Value {
    #[track_caller]
    fn has(&self, expected: Value) -> &Value {
        let found = contains(self, &expected);
        assert!(found, "expected {expected}\nin {:.3000}", self.to_string());
        self
    }

    #[track_caller]
    fn text(&self) -> &str {
        assert!(self.is_string(), "{self} is not a string");
        self.as_str().unwrap()
    }

    #[track_caller]
    fn number(&self) -> i64 {
        assert!(self.is_i64(), "{self} is not an integer");
        self.as_i64().unwrap()
    }

    #[track_caller]
    fn items(&self) -> &[Value] {
        assert!(self.is_array(), "{self} is not an array");
        self.as_array().unwrap()
    }

    #[track_caller]
    fn each(&self, field: &str) -> Value {
        self.items()
            .iter()
            .map(|item| item[field].clone())
            .collect()
    }

    #[track_caller]
    fn instant(&self) -> i64 {
        let instant = chrono::DateTime::parse_from_rfc3339(self.text());
        instant.expect("an instant").timestamp_millis()
    }

    fn without(&self, fields: &[&str]) -> Value {
        let mut rest = self.as_object().expect("an object").clone();
        rest.retain(|name, _| !fields.contains(&name.as_str()));
        rest.into()
    }
}
