//! The threads that run matches: one for each core, and one more for each match that is slow.
//!
//! With a thread for each match, every step began with a context switch, a cold stack and a cold
//! allocator. So one worker runs many matches in turn. A worker that stays long on one match no
//! longer counts, and another takes over the queue, so nobody waits for a slow match.

use crate::lock::lock;
use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// How long a worker may stay on one task before another is called in its place.
pub(super) const PATIENCE: Duration = Duration::from_millis(5);

/// What a worker runs. Only one runs it at a time.
pub(super) trait Task<J>: Send {
    /// Carries out a job. Jobs come in the order in which they were sent.
    fn take(&mut self, job: J);

    /// Does a little of any work that needs no job, and returns whether there was any.
    fn work_alone(&mut self) -> bool;
}

/// The threads, which end when this is dropped and their tasks have returned.
pub(super) struct Workers<J> {
    shared: Arc<Shared<J>>,
}

/// Sends jobs to one task, from any thread. They wait for the next [`Workers::wake`].
pub(super) struct Sender<J> {
    shared: Arc<Shared<J>>,
    slot: Arc<Slot<J>>,
}

struct Shared<J> {
    cores: usize,
    crew: Mutex<Crew<J>>,
    call: Condvar,
}

struct Crew<J> {
    /// The tasks that have work and no worker.
    ready: VecDeque<Arc<Slot<J>>>,
    /// The threads that have no task, and how many of those have been called to take one.
    idle: usize,
    called: usize,
    /// For each thread that has a task, the moment from which it counts as held up.
    deadlines: Vec<Instant>,
    is_dismissed: bool,
}

struct Slot<J> {
    task: Mutex<Box<dyn Task<J>>>,
    inbox: Mutex<Inbox<J>>,
}

struct Inbox<J> {
    jobs: VecDeque<J>,
    /// Whether the task is ready or running, and so will see a new job without being queued again.
    is_scheduled: bool,
    /// Whether its last turn outlasted [`PATIENCE`].
    was_slow: bool,
}

impl<J: Send + 'static> Workers<J> {
    pub fn new(cores: usize) -> Self {
        let crew = Crew {
            ready: VecDeque::new(),
            idle: 0,
            called: 0,
            deadlines: Vec::new(),
            is_dismissed: false,
        };
        Self { shared: Arc::new(Shared { cores, crew: Mutex::new(crew), call: Condvar::new() }) }
    }

    /// Adds a task, which gets its first turn without a job.
    pub fn add(&self, task: impl Task<J> + 'static) -> Sender<J> {
        let inbox = Inbox { jobs: VecDeque::new(), is_scheduled: true, was_slow: false };
        let slot = Arc::new(Slot { task: Mutex::new(Box::new(task)), inbox: Mutex::new(inbox) });
        lock(&self.shared.crew).ready.push_back(slot.clone());
        Sender { shared: self.shared.clone(), slot }
    }

    /// Sets workers to the tasks that wait. Call it after a batch of jobs, and every [`PATIENCE`]
    /// until they are done, since that is how a worker that is held up gets replaced.
    pub fn wake(&self) {
        self.shared.wake(lock(&self.shared.crew));
    }
}

impl<J> Drop for Workers<J> {
    fn drop(&mut self) {
        lock(&self.shared.crew).is_dismissed = true;
        self.shared.call.notify_all();
    }
}

impl<J> Sender<J> {
    pub fn send(&self, job: J) {
        let mut inbox = lock(&self.slot.inbox);
        inbox.jobs.push_back(job);
        let was_scheduled = std::mem::replace(&mut inbox.is_scheduled, true);
        drop(inbox);
        if !was_scheduled {
            lock(&self.shared.crew).ready.push_back(self.slot.clone());
        }
    }
}

impl<J> Clone for Sender<J> {
    fn clone(&self) -> Self {
        Self { shared: self.shared.clone(), slot: self.slot.clone() }
    }
}

impl<J: Send + 'static> Shared<J> {
    fn wake(self: &Arc<Self>, mut crew: MutexGuard<Crew<J>>) {
        let vacancies = self.cores.saturating_sub(crew.available(Instant::now()));
        let calls = vacancies.min(crew.ready.len().saturating_sub(crew.called));
        for _ in 0..calls {
            if crew.idle == crew.called {
                let shared = self.clone();
                let builder = std::thread::Builder::new().name("matches".into());
                if let Err(error) = builder.spawn(move || shared.work()) {
                    tracing::error!(%error, "cannot start a thread, so matches must wait");
                    break;
                }
                crew.idle += 1;
            }
            crew.called += 1;
        }
        // A thread that woke while this one held the lock would only go back to sleep.
        drop(crew);
        (0..calls).for_each(|_| self.call.notify_one());
    }

    /// The life of one thread.
    fn work(self: &Arc<Self>) {
        let mut crew = lock(&self.crew);
        loop {
            let waited = self.call.wait_while(crew, |crew| crew.called == 0 && !crew.is_dismissed);
            crew = waited.unwrap_or_else(PoisonError::into_inner);
            if crew.is_dismissed {
                return;
            }
            crew.called -= 1;
            crew.idle -= 1;
            while crew.available(Instant::now()) < self.cores
                && let Some(slot) = crew.ready.pop_front()
            {
                // A task that was slow is likely to be so again, so nobody waits to find out.
                let was_slow = lock(&slot.inbox).was_slow;
                let deadline = Instant::now() + if was_slow { Duration::ZERO } else { PATIENCE };
                crew.deadlines.push(deadline);
                self.wake(crew);
                slot.run();
                drop(slot);
                crew = lock(&self.crew);
                let own = crew.deadlines.iter().position(|&other| other == deadline);
                crew.deadlines.swap_remove(own.expect("only this thread removes its deadline"));
            }
            crew.idle += 1;
        }
    }
}

impl<J> Crew<J> {
    /// How many threads can be counted on to take the next task soon.
    fn available(&self, now: Instant) -> usize {
        self.called + self.deadlines.iter().filter(|&&deadline| now < deadline).count()
    }
}

impl<J> Slot<J> {
    /// Runs the task until it has nothing to do. Jobs come before its own work.
    fn run(&self) {
        let began = Instant::now();
        let mut task = lock(&self.task);
        loop {
            let job = lock(&self.inbox).jobs.pop_front();
            if let Some(job) = job {
                task.take(job);
            } else if !task.work_alone() {
                let mut inbox = lock(&self.inbox);
                if inbox.jobs.is_empty() {
                    inbox.is_scheduled = false;
                    inbox.was_slow = began.elapsed() > PATIENCE;
                    return;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::mpsc;

    type Job = Box<dyn FnOnce() + Send>;

    struct Obedient;

    impl Task<Job> for Obedient {
        fn take(&mut self, job: Job) {
            job();
        }

        fn work_alone(&mut self) -> bool {
            false
        }
    }

    fn next<T>(workers: &Workers<Job>, results: &mpsc::Receiver<T>) -> T {
        let attempt = |_| {
            workers.wake();
            results.recv_timeout(PATIENCE).ok()
        };
        (0..10_000).find_map(attempt).expect("a job is never run")
    }

    #[test]
    fn each_task_gets_its_jobs_once_and_in_order() {
        let workers = Workers::<Job>::new(3);
        let tasks: Vec<_> = (0..20).map(|_| workers.add(Obedient)).collect();
        let (done, results) = mpsc::channel();
        for number in 0..200 {
            for (task, sender) in tasks.iter().enumerate() {
                let done = done.clone();
                sender.send(Box::new(move || done.send((task, number)).unwrap()));
            }
            workers.wake();
        }
        let mut counts = [0; 20];
        for _ in 0..20 * 200 {
            let (task, number) = next(&workers, &results);
            assert_eq!(number, counts[task]);
            counts[task] += 1;
        }
    }

    #[test]
    fn tasks_that_never_return_do_not_keep_the_only_core_from_the_rest() {
        let workers = Workers::<Job>::new(1);
        let mut gates = Vec::new();
        for _ in 0..4 {
            let (gate, wait) = mpsc::channel::<()>();
            workers.add(Obedient).send(Box::new(move || _ = wait.recv()));
            gates.push(gate);
        }
        let (done, results) = mpsc::channel();
        workers.add(Obedient).send(Box::new(move || done.send("ran").unwrap()));
        assert_eq!(next(&workers, &results), "ran");
    }
}
