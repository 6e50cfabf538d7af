//! The parameter of a long poll that has no condition to choose.

use std::time::Duration;

use serde::Deserialize;
use utoipa::IntoParams;

use crate::api::params::{self, MAX_WAIT_MS};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Wait {
    /// Holds the answer for up to this long, until what the operation waits for has happened. If the time
    /// runs out, you get things as they stand. The default is not to wait.
    #[param(minimum = 0, maximum = 60000)]
    #[serde(default, deserialize_with = "params::number::<_, 0, MAX_WAIT_MS>")]
    wait_ms: Option<i64>,
}

impl Wait {
    pub fn longest(&self) -> Duration {
        Duration::from_millis(self.wait_ms.unwrap_or(0).unsigned_abs())
    }
}
