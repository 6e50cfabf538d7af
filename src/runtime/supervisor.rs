//! Keeps the background tasks running.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{sleep, timeout};

use super::{Result, RuntimeError};

const RESTART_AFTER: Duration = Duration::from_millis(100);
/// A task that has run for this long has recovered.
const STEADY_AFTER: Duration = Duration::from_secs(10);
/// Stops in a row after which restarting is seen not to help.
const FAILING_AFTER: u32 = 3;

#[derive(Default)]
pub struct Supervisor {
    failing: Arc<Mutex<BTreeSet<&'static str>>>,
}

impl Supervisor {
    /// Runs `task` on `state`, and again whenever it ends or panics.
    pub fn spawn<State: Send + Sync + 'static, Task: Future<Output = ()> + Send + 'static>(
        &self,
        name: &'static str,
        state: &Arc<State>,
        task: fn(Arc<State>) -> Task,
    ) {
        let (failing, state) = (self.failing.clone(), state.clone());
        tokio::spawn(async move {
            let mut stops = 0;
            loop {
                let mut running = tokio::spawn(task(state.clone()));
                let ended = match timeout(STEADY_AFTER, &mut running).await {
                    Ok(ended) => ended,
                    Err(_) => {
                        stops = 0;
                        failing.lock().remove(name);
                        running.await
                    }
                };
                let cause = match ended {
                    Ok(()) => "it ended".into(),
                    Err(error) if error.is_panic() => error.to_string(),
                    Err(_) => return,
                };
                tracing::error!(task = name, cause, "a background task is restarted");
                stops += 1;
                if stops >= FAILING_AFTER {
                    failing.lock().insert(name);
                }
                sleep(RESTART_AFTER * stops.min(10)).await;
            }
        });
    }

    pub fn check(&self) -> Result<()> {
        let failing = self.failing.lock().first().copied();
        failing.map_or(Ok(()), |name| Err(RuntimeError::Failing(name)))
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::watch;

    use super::*;

    #[tokio::test]
    async fn a_task_that_panics_or_ends_is_restarted_and_in_the_end_reported() {
        let (supervisor, starts) = (Supervisor::default(), Arc::new(watch::Sender::new(0)));
        supervisor.spawn("flaky", &starts, |starts| async move {
            starts.send_modify(|count| *count += 1);
            assert!(*starts.borrow() > 1, "the first run panics");
        });
        let mut starts = starts.subscribe();
        starts.wait_for(|&count| count == 2).await.unwrap();
        assert_eq!(supervisor.check(), Ok(()));
        starts
            .wait_for(|&count| count > FAILING_AFTER)
            .await
            .unwrap();
        assert_eq!(supervisor.check(), Err(RuntimeError::Failing("flaky")));
    }
}
