use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// Lets another thread end a search early.
#[derive(Clone, Debug, Default)]
pub struct StopFlag(Arc<AtomicBool>);

impl StopFlag {
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// What a search may spend. It ends at whichever limit comes first.
#[derive(Clone, Debug)]
pub struct Budget {
    pub nodes: u64,
    pub time: Duration,
    pub stop: StopFlag,
}

impl Budget {
    pub fn new(nodes: u64, time: Duration) -> Budget {
        Budget {
            nodes,
            time,
            stop: StopFlag::default(),
        }
    }

    pub fn nodes(nodes: u64) -> Budget {
        Budget::new(nodes, Duration::MAX)
    }

    pub fn time(time: Duration) -> Budget {
        Budget::new(u64::MAX, time)
    }

    /// Starts spending.
    pub fn start(&self) -> Meter {
        Meter {
            budget: self.clone(),
            started: Instant::now(),
            nodes: 0,
            spent: false,
        }
    }
}

/// Counts a search's work against its budget.
#[derive(Debug)]
pub struct Meter {
    budget: Budget,
    started: Instant,
    nodes: u64,
    spent: bool,
}

impl Meter {
    /// Reading the time costs more than a node does.
    const NODES_PER_LOOK: u64 = 128;

    /// Counts a node, and tells whether the budget is spent.
    #[inline]
    pub fn tick(&mut self) -> bool {
        self.nodes += 1;
        self.spent |= self.nodes >= self.budget.nodes
            || self.nodes.is_multiple_of(Meter::NODES_PER_LOOK)
                && (self.budget.stop.is_raised() || self.started.elapsed() >= self.budget.time);
        self.spent
    }

    #[inline]
    pub fn is_spent(&self) -> bool {
        self.spent
    }

    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    /// From 0 to 1, by whichever limit is nearer.
    pub fn share_used(&self) -> f64 {
        let of_time = self.started.elapsed().as_secs_f64() / self.budget.time.as_secs_f64();
        (self.nodes as f64 / self.budget.nodes as f64)
            .max(of_time)
            .min(1.0)
    }
}
