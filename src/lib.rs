//! A self-hosted referee and archive for turn-based board games.

mod api;
mod cli;
mod client;
mod config;
mod domain;
mod engine;
mod formats;
mod logging;
mod runtime;
mod server;
mod service;
mod store;
mod terminal;
mod web;
mod wire;

pub use cli::run;

/// For this crate's own tests, benchmarks and fuzz targets. Any release may change it.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    pub mod domain {
        pub use crate::domain::*;
    }
    pub mod engine {
        pub use crate::engine::*;
    }
    pub mod formats {
        pub use crate::formats::*;
    }
    pub mod terminal {
        pub use crate::terminal::*;
    }
    pub mod wire {
        pub use crate::wire::*;
    }
}
