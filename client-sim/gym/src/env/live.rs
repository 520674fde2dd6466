//! One agent on a running server, whom Python steps as it does one in training.

use super::agent::Agent;
use super::arrays::{Arrays, arrays, read_action};
use super::choice::{CHOICES, Choice};
use super::observation::Observations;
use super::reward::{RewardOptions, Rewards};
use super::task::Task;
use crate::error::Error;
use pyo3::prelude::*;
use secondwind_sim::protocol::{Event, Goodbye, LifeState, Request, RoundStatus, TICKS_PER_SECOND};
use secondwind_sim::{Bot, Client, Identity, View};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

/// An agent that has had no action for this many ticks stands still.
const PATIENCE_TICKS: u32 = TICKS_PER_SECOND;
/// How often a call that waits lets Python see a Ctrl-C.
const SIGNALS_EVERY: Duration = Duration::from_millis(100);

/// The options as Python gives them. `python/secondwind_sim/live.py` documents each.
#[derive(Debug, FromPyObject)]
#[pyo3(from_item_all)]
pub struct LiveOptions {
    address: String,
    name: String,
    match_code: Option<String>,
    ticket: Option<String>,
    ticks_per_step: u32,
}

/// What Python asks of the thread that plays.
enum Call {
    /// Returns once the player has logged in.
    Join,
    Reset,
    Step(Choice),
}

#[derive(Default)]
struct Answer {
    observations: Observations,
    reward: f64,
    /// Whether the agent's team won, if the round has ended.
    has_won: Option<bool>,
}

/// A call, and where its answer goes.
type Question = (Call, mpsc::Sender<Result<Answer, Error>>);

/// A connection, with a thread that keeps it going while Python thinks.
#[pyclass(module = "secondwind_sim._native")]
pub struct Live {
    name: String,
    thread: Option<(UnboundedSender<Question>, JoinHandle<()>)>,
}

#[pymethods]
impl Live {
    #[new]
    fn new(py: Python<'_>, options: LiveOptions, rewards: RewardOptions) -> PyResult<Self> {
        let rewards = Rewards::new(Task::Round, &rewards)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let (sender, calls) = unbounded_channel();
        let name = options.name.clone();
        let thread = thread::spawn(move || runtime.block_on(play(&options, rewards, calls)));
        let live = Self { name, thread: Some((sender, thread)) };
        live.ask(py, Call::Join)?;
        Ok(live)
    }

    fn reset<'py>(&self, py: Python<'py>) -> PyResult<Arrays<'py>> {
        arrays(py, &[&self.ask(py, Call::Reset)?.observations])
    }

    fn step<'py>(
        &self,
        py: Python<'py>,
        action: &Bound<'py, PyAny>,
    ) -> PyResult<(Arrays<'py>, f64, Option<bool>)> {
        let choice = CHOICES[usize::from(read_action(action, &self.name)?)];
        let Answer { observations, reward, has_won } = self.ask(py, Call::Step(choice))?;
        Ok((arrays(py, &[&observations])?, reward, has_won))
    }

    /// Returns once the server has been told that the player has left.
    fn close(&mut self, py: Python<'_>) {
        if let Some((sender, thread)) = self.thread.take() {
            drop(sender);
            py.detach(|| _ = thread.join());
        }
    }
}

impl Live {
    fn ask(&self, py: Python<'_>, call: Call) -> PyResult<Answer> {
        let closed = || Error::State("the environment is closed".into());
        let (sender, _) = self.thread.as_ref().ok_or_else(closed)?;
        let (reply, mut answers) = mpsc::channel();
        sender.send((call, reply)).map_err(|_| closed())?;
        loop {
            let answers = &mut answers;
            match py.detach(move || answers.recv_timeout(SIGNALS_EVERY)) {
                Ok(answer) => return Ok(answer?),
                Err(RecvTimeoutError::Timeout) => py.check_signals()?,
                Err(RecvTimeoutError::Disconnected) => return Err(closed().into()),
            }
        }
    }
}

/// Answers calls until Python lets go. A call that Python has stopped waiting for ends with the next.
async fn play(options: &LiveOptions, rewards: Rewards, mut calls: UnboundedReceiver<Question>) {
    let mut player = Player { options, rewards, bot: None, agent: Agent::default(), round: None };
    let mut next = calls.recv().await;
    while let Some((call, reply)) = next {
        let answer_and_wait = async {
            let _ = reply.send(player.answer(call).await);
            player.wait().await;
            std::future::pending().await
        };
        next = tokio::select! { next = calls.recv() => next, never = answer_and_wait => never };
    }
    if let Some(bot) = player.bot {
        bot.quit().await;
    }
}

struct Player<'a> {
    options: &'a LiveOptions,
    rewards: Rewards,
    bot: Option<Bot>,
    agent: Agent,
    /// The number of the episode's round.
    round: Option<u32>,
}

impl Player<'_> {
    async fn answer(&mut self, call: Call) -> Result<Answer, Error> {
        let is_gone = self.bot.as_mut().is_some_and(|bot| bot.client().goodbye().is_some());
        if is_gone && matches!(call, Call::Reset) {
            self.bot = None;
        }
        let bot = match &mut self.bot {
            Some(bot) => bot,
            None => self.bot.insert(join(self.options).await?),
        };
        match call {
            Call::Join => return Ok(Answer::default()),
            Call::Reset => {
                self.agent = Agent::default();
                bot.client().steer(None);
                wait_for_round(bot).await?;
                bot.client().take_events();
                self.round = bot.view().round().map(|round| round.number);
            }
            Call::Step(choice) => {
                self.agent.act(bot.client(), choice);
                for _ in 0..self.options.ticks_per_step {
                    bot.tick().await?;
                }
            }
        }
        let mut answer = observe(bot.client(), &mut self.agent, &self.rewards);
        // A client keeps only its latest events, so a long pause may have lost that of the end.
        if bot.view().round().map(|round| round.number) != self.round {
            answer.has_won.get_or_insert(false);
        }
        Ok(answer)
    }

    /// Plays on between calls, until the connection ends.
    async fn wait(&mut self) -> Option<Goodbye> {
        let bot = self.bot.as_mut()?;
        for waited in 0_u64.. {
            if waited == u64::from(PATIENCE_TICKS) {
                self.agent.act(bot.client(), Choice::Wait);
            }
            if let Err(goodbye) = bot.tick().await {
                return Some(goodbye);
            }
        }
        None
    }
}

async fn join(options: &LiveOptions) -> Result<Bot, Error> {
    let ask = |mut identity: Identity| {
        if let Some(code) = &options.match_code {
            identity = identity.in_match(code);
        }
        if let Some(ticket) = &options.ticket {
            identity = identity.with_ticket(ticket);
        }
        identity
    };
    let joined = Bot::join_with(options.address.as_str(), &options.name, ask).await;
    joined.map_err(|why| Error::Disconnected(format!("{}: {why}", options.address)))
}

/// Says that it is ready in each lobby, and returns once the player has a body in a round.
async fn wait_for_round(bot: &mut Bot) -> Result<(), Goodbye> {
    let mut is_ready = false;
    loop {
        let asks_ready = bot.view().lobby().is_some_and(|lobby| lobby.asks_ready);
        if asks_ready && !is_ready {
            bot.client().act(Request::Ready(true).into());
        }
        is_ready = asks_ready;
        bot.tick().await?;
        if bot.client().is_playing() && has_body_in_round(bot.view()) {
            return Ok(());
        }
    }
}

fn has_body_in_round(view: &View) -> bool {
    use RoundStatus::{Failed, Waiting, Won};
    let is_running = view.round().is_some_and(|it| !matches!(it.status, Waiting | Won | Failed));
    is_running && view.me().is_some_and(|me| me.state != LifeState::Dead)
}

fn observe(client: &mut Client, agent: &mut Agent, rewards: &Rewards) -> Answer {
    let events = client.take_events();
    let view = client.view();
    let mut observations = Observations::default();
    let nearer = agent.observe(view, &mut observations);
    let has_won = events.iter().find_map(|stamped| match &stamped.event {
        Event::RoundEnded { team, .. } => Some(team.as_ref() == view.me().map(|me| &me.team)),
        _ => None,
    });
    let reward = rewards.total(&rewards.select(&events), view, nearer);
    Answer { observations, reward, has_won }
}
