//! The threads that run matches' turns: one for each core, and one more for each match that is slow.
//!
//! With a thread for each match, every step would begin with a context switch, a cold stack and a
//! cold allocator. So one worker runs many turns in a row. A worker that stays long on one turn no
//! longer counts, and another takes over the queue, so nobody waits for a slow match.

use parking_lot::{Condvar, Mutex, MutexGuard};
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How long a worker may stay on one job before another is called in its place.
pub(super) const PATIENCE: Duration = Duration::from_millis(5);

pub(super) struct Job {
    pub run: Box<dyn FnOnce() + Send>,
    /// Whether the job is expected to outlast [`PATIENCE`], so that nobody waits to find out.
    pub is_slow: bool,
}

/// The threads, which end when this is dropped and their jobs have returned.
pub(super) struct Workers(Arc<Shared>);

struct Shared {
    cores: usize,
    pool: Mutex<Pool>,
    call: Condvar,
}

#[derive(Default)]
struct Pool {
    waiting: VecDeque<Job>,
    /// The threads that have no job, and how many of those have been called to take one.
    idle: usize,
    called: usize,
    /// For each thread that has a job, the moment from which it counts as held up.
    deadlines: Vec<Instant>,
    is_dismissed: bool,
}

impl Workers {
    pub fn new(cores: usize) -> Self {
        Self(Arc::new(Shared { cores, pool: Mutex::default(), call: Condvar::new() }))
    }

    /// Adds jobs, and sets workers to all that wait. Call it every [`PATIENCE`] until they are
    /// done, with no jobs if need be, since that is how a worker that is held up gets replaced.
    pub fn run(&self, jobs: Vec<Job>) {
        let mut pool = self.0.pool.lock();
        pool.waiting.extend(jobs);
        self.0.wake(pool);
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.0.pool.lock().is_dismissed = true;
        self.0.call.notify_all();
    }
}

impl Shared {
    fn wake(self: &Arc<Self>, mut pool: MutexGuard<Pool>) {
        let vacancies = self.cores.saturating_sub(pool.available(Instant::now()));
        let calls = vacancies.min(pool.waiting.len().saturating_sub(pool.called));
        for _ in 0..calls {
            if pool.idle == pool.called {
                let shared = self.clone();
                let builder = std::thread::Builder::new().name("matches".into());
                if let Err(error) = builder.spawn(move || shared.work()) {
                    tracing::error!(%error, "cannot start a thread, so matches must wait");
                    break;
                }
                pool.idle += 1;
            }
            pool.called += 1;
        }
        // A thread that woke while this one held the lock would only go back to sleep.
        drop(pool);
        (0..calls).for_each(|_| _ = self.call.notify_one());
    }

    /// The life of one thread.
    fn work(self: &Arc<Self>) {
        let mut pool = self.pool.lock();
        loop {
            self.call.wait_while(&mut pool, |pool| pool.called == 0 && !pool.is_dismissed);
            if pool.is_dismissed {
                return;
            }
            pool.called -= 1;
            pool.idle -= 1;
            while pool.available(Instant::now()) < self.cores
                && let Some(job) = pool.waiting.pop_front()
            {
                let deadline = Instant::now() + if job.is_slow { Duration::ZERO } else { PATIENCE };
                pool.deadlines.push(deadline);
                self.wake(pool);
                (job.run)();
                pool = self.pool.lock();
                let own = pool.deadlines.iter().position(|&other| other == deadline);
                pool.deadlines.swap_remove(own.expect("only this thread removes its deadline"));
            }
            pool.idle += 1;
        }
    }
}

impl Pool {
    /// How many threads can be counted on to take the next job soon.
    fn available(&self, now: Instant) -> usize {
        self.called + self.deadlines.iter().filter(|&&deadline| now < deadline).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::mpsc;

    fn job(run: impl FnOnce() + Send + 'static) -> Vec<Job> {
        vec![Job { run: Box::new(run), is_slow: false }]
    }

    #[test]
    fn jobs_that_never_return_do_not_keep_the_only_core_from_the_rest() {
        let workers = Workers::new(1);
        let gates = [(); 4].map(|()| {
            let (gate, wait) = mpsc::channel::<()>();
            workers.run(job(move || _ = wait.recv()));
            gate
        });
        let (done, results) = mpsc::channel();
        workers.run(job(move || done.send("ran").unwrap()));
        let attempt = |_| {
            workers.run(Vec::new());
            results.recv_timeout(PATIENCE).ok()
        };
        assert_eq!((0..10_000).find_map(attempt), Some("ran"));
        drop(gates);
    }
}
