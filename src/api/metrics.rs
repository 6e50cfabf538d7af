//! Figures for Prometheus. Labels are route names and statuses, so no client can add to them.

use std::time::Duration;

use prometheus_client::encoding::EncodeLabelSet;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

use crate::service::Load;

const BUCKETS_S: [f64; 12] = [
    0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 2.5, 10.0, 60.0,
];

#[derive(Clone, Debug, Hash, PartialEq, Eq, EncodeLabelSet)]
struct Answer {
    route: String,
    status: u16,
}

#[derive(Clone, Debug, Hash, PartialEq, Eq, EncodeLabelSet)]
struct Route {
    route: String,
}

pub struct Metrics {
    registry: Registry,
    requests: Family<Answer, Counter>,
    durations: Family<Route, Histogram>,
    load: [Gauge; 4],
}

impl Metrics {
    pub fn new() -> Metrics {
        let mut registry = Registry::with_prefix("plyboard");
        let requests = Family::default();
        let durations: Family<Route, Histogram> =
            Family::new_with_constructor(|| Histogram::new(BUCKETS_S));
        registry.register("http_requests", "Requests answered", requests.clone());
        registry.register(
            "http_request_duration_seconds",
            "Time until the answer began, waits included",
            durations.clone(),
        );
        let gauges = [
            ("cached_games", "Unfinished games held in memory"),
            ("watchers", "Open streams and waits"),
            ("queued_writes", "Changes waiting to be stored"),
            ("queued_searches", "Engine searches waiting for a thread"),
        ];
        let load = gauges.map(|(name, help)| {
            let gauge = Gauge::default();
            registry.register(name, help, gauge.clone());
            gauge
        });
        Metrics {
            registry,
            requests,
            durations,
            load,
        }
    }

    pub fn count(&self, route: Option<&str>, status: u16, elapsed: Duration) {
        let answer = Answer {
            route: route.unwrap_or("other").into(),
            status,
        };
        self.requests.get_or_create(&answer).inc();
        self.durations
            .get_or_create(&Route {
                route: answer.route,
            })
            .observe(elapsed.as_secs_f64());
    }

    pub fn encode(
        &self,
        Load {
            cached_games,
            watchers,
            queued_writes,
            queued_searches,
        }: Load,
    ) -> String {
        for (gauge, value) in
            self.load
                .iter()
                .zip([cached_games, watchers, queued_writes, queued_searches])
        {
            gauge.set(value as i64);
        }
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}
