//! A self-hosted referee and archive for turn-based board games.

mod domain;
mod engine;
mod formats;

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
}
