use std::io::{BufRead, BufReader, Lines};

use serde_json::Value;
use ureq::http::Response;
use ureq::{Body, BodyReader};

use super::Json;

/// Server-Sent Events. It iterates over their data until the server closes it.
pub struct Stream(Lines<BufReader<BodyReader<'static>>>);

impl Stream {
    #[track_caller]
    pub(super) fn new(response: Response<Body>) -> Stream {
        assert_eq!(response.status(), 200);
        assert_eq!(response.body().mime_type(), Some("text/event-stream"));
        Stream(BufReader::new(response.into_body().into_reader()).lines())
    }

    #[track_caller]
    pub fn event(&mut self) -> Value {
        self.next().expect("another event before the stream closes")
    }

    /// The types of the next events, with spaces between, must be these. Gives the last.
    #[track_caller]
    pub fn tells(&mut self, types: &str) -> Value {
        let mut events = Vec::from_iter(types.split(' ').map(|_| self.event()));
        assert_eq!(
            Vec::from_iter(events.iter().map(|event| event["type"].text())).join(" "),
            types
        );
        events.pop().unwrap()
    }

    /// The id that a stream across games opens with.
    #[track_caller]
    pub fn opening_id(&mut self) -> i64 {
        let lines = self.0.by_ref().map(Result::unwrap);
        let frame = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
        let id = frame.iter().find_map(|line| line.strip_prefix("id: "));
        id.expect("an id in the first frame").parse().unwrap()
    }

    /// Reads on to the next comment, with no event on the way.
    pub fn comment(&mut self) {
        let line = self
            .0
            .by_ref()
            .map(Result::unwrap)
            .find(|line| !line.is_empty());
        assert!(line.expect("an open stream").starts_with(':'));
    }
}

impl Iterator for Stream {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        let (mut id, mut data, mut is_opening) = (None, None, false);
        loop {
            let line = self.0.next()?.expect("a stream that closes cleanly");
            match line.split_once(':') {
                Some(("id", value)) => id = value.trim().parse::<i64>().ok(),
                Some(("data", value)) => data = serde_json::from_str::<Value>(value).ok(),
                Some(("", " open")) => is_opening = true,
                Some(("" | "retry", _)) => {}
                Some(_) => panic!("unexpected in a stream: {line}"),
                None if is_opening && data.is_none() => (id, is_opening) = (None, false),
                None if data.is_none() => assert_eq!(id, None, "an event without JSON data"),
                None => break,
            }
        }
        let mut event = data?;
        // An event across games has no version, and is given its id for the test to see.
        if event.get("challenge").is_some() {
            event["id"] = id.into();
            return Some(event);
        }
        assert_eq!(id, Some(event["version"].number()));
        assert_eq!(event["game"]["version"], event["version"]);
        Some(event)
    }
}
