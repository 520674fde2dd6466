//! The pure server, driven by hand, with a disk in memory.

use secondwind::{
    Batch, Command, CommandId, ConnId, Happening, Host, Reply, ServerCore, ServerSave, Settings,
    Store, Task, World, WorldSource,
};
use secondwind_protocol::{Packet, Stamped};
use serde_json::Value;
use std::ops::{Deref, DerefMut};
use uuid::Uuid;

/// A [`ServerCore`] whose every batch is committed at once.
pub struct Pure {
    server: ServerCore,
    /// All that has been committed.
    saved: Batch,
    /// What `reload` reads, in place of the files.
    pub edited_world: Option<WorldSource>,
}

/// What one step of all matches produced.
#[derive(Default)]
pub struct Stepped {
    /// For the clients.
    pub packets: Vec<(ConnId, Packet)>,
    /// Everything that happened.
    pub events: Vec<Stamped>,
    /// The final answers to commands.
    pub replies: Vec<(CommandId, Reply)>,
    /// The next bytes of the recordings.
    pub recording: Vec<u8>,
}

impl Pure {
    /// The settings of one game of `flat`, with these keys set.
    pub fn flat(keys: &[&str]) -> Settings {
        let source = keys.iter().fold(WorldSource::new("flat"), |world, key| world.set(key));
        Settings::new(World::load(source).unwrap())
    }

    /// A server with nothing saved.
    pub fn new(settings: Settings) -> Self {
        Self::restore(settings, ServerSave::default()).unwrap()
    }

    /// A server that plays on from `save`.
    pub fn restore(settings: Settings, save: ServerSave) -> Result<Self, secondwind::RestoreError> {
        let server = ServerCore::restore(settings, save.clone(), World::load)?;
        Ok(Self { server, saved: save.into(), edited_world: None })
    }

    /// All that has been committed, as a start would read it.
    pub fn save(&self) -> ServerSave {
        let mut store = Store::in_memory().unwrap();
        store.commit(&self.saved).unwrap();
        store.load().unwrap()
    }

    /// Starts again from what has been committed, as after a kill.
    pub fn crash(&mut self) {
        let mut settings = self.settings().clone();
        settings.frozen = false;
        *self = Self::restore(settings, self.save()).unwrap();
    }

    /// Who the latest commit lists as down.
    pub fn downed(&self) -> &[Uuid] {
        self.saved.downed.as_deref().unwrap()
    }

    /// Gives a command, with no match named.
    pub fn submit(&mut self, line: &str) -> CommandId {
        self.server.submit("test", None, Command::parse(line).unwrap())
    }

    /// Runs one step, and then the tasks that it hands out.
    pub fn step(&mut self) -> Stepped {
        let output = self.server.step();
        self.saved.merge(output.save);
        let answers = output.answers.into_iter().filter(|answer| !answer.queued);
        let replies = answers.map(|answer| (answer.id, answer.reply)).collect();
        let mut stepped = Stepped { packets: output.packets, replies, ..Stepped::default() };
        for news in output.news {
            if let Happening::Stepped { events, recording } = news.what {
                stepped.events.extend(events);
                stepped.recording.extend(recording);
            }
        }
        for (id, task) in output.tasks {
            if let Task::Load(sources) = task {
                let sources = self.edited_world.clone().map_or(sources, |edited| vec![edited]);
                self.server.finish_load(id, sources.into_iter().map(World::load).collect());
            } else {
                self.server.finish_task(id, Ok("saved".into()));
            }
        }
        stepped
    }

    /// The host of a server of one game.
    pub fn host(&self) -> &Host {
        self.server.host(None).unwrap()
    }

    /// The value at one of that game's state paths, if there is one.
    pub fn lookup(&self, path: &str) -> Option<Value> {
        self.host().lookup(path).ok()
    }
}

impl Deref for Pure {
    type Target = ServerCore;

    fn deref(&self) -> &ServerCore {
        &self.server
    }
}

impl DerefMut for Pure {
    fn deref_mut(&mut self) -> &mut ServerCore {
        &mut self.server
    }
}
