//! Where the server's output goes, other than to the clients.

use super::recorder::Recorder;
use super::tracer::Tracer;
use crate::admin::events::EventBuffer;
use crate::command::Reply;
use crate::control::{Answer, AnswerSender};
use crate::handle::CommandId;
use crate::metrics::Metrics;
use crate::router::{Happening, News};
use crate::server::Answered;
use crate::store::StoreError;
use crate::store::saver::Saver;
use secondwind_protocol::Tick;
use slotmap::SecondaryMap;
use std::path::PathBuf;
use std::sync::Arc;

pub(super) struct Outputs {
    pub saver: Saver,
    pub events: EventBuffer,
    pub recorder: Option<Recorder>,
    pub tracer: Tracer,
    pub metrics: Arc<Metrics>,
    /// Where each command's answer goes.
    pub askers: SecondaryMap<CommandId, AnswerSender>,
    /// Where the answers to `stop` go.
    pub awaiting_stop: Vec<AnswerSender>,
}

impl Outputs {
    /// Returns whether the list of matches has changed.
    pub fn take_news(&mut self, News { key, code, what }: News) -> bool {
        match what {
            Happening::Stepped { events, recording } => {
                self.events.publish(key, &code, events);
                if let Some(recorder) = &mut self.recorder {
                    recorder.write(key, recording);
                }
                return false;
            }
            Happening::Started => self.recorder.iter_mut().for_each(|it| it.start(key, &code)),
            Happening::Opened | Happening::Reset => self.events.begin_game(key, code),
            Happening::Closed(reason) => {
                self.events.end_game(key);
                self.metrics.match_closed(reason);
            }
        }
        true
    }

    /// Call it once the events and the save that came with the answer have been handed on.
    pub fn answer(&mut self, Answered { id, reply, queued, tick, waits_for_save }: Answered) {
        let Some(asker) = self.askers.remove(id) else { return };
        let last_event = self.events.last_id();
        let answer = reply.map(|result| Answer { result, queued, tick, last_event });
        if waits_for_save {
            self.saver.then(move |_, _| _ = asker.send(answer));
        } else {
            let _ = asker.send(answer);
        }
    }

    /// Tells `done` once all batches so far are on the disk or, for a `backup`, in that file.
    pub fn save(&self, backup: Option<PathBuf>, done: impl FnOnce(Reply) + Send + 'static) {
        self.saver.then(move |store, saved| {
            done(match (backup, saved) {
                (None, Ok(())) => Ok("saved".into()),
                (None, Err(error)) => Err(format!("cannot save, and will keep trying: {error}")),
                (Some(file), _) => {
                    let file = std::path::absolute(&file).unwrap_or(file);
                    let reply = format!("backed up to {}", file.display());
                    store.backup(&file).map(|()| reply.into()).map_err(|error| error.to_string())
                }
            });
        });
    }

    /// Makes the last save, if it `saves`, and calls `release_folder`. Only then is `stop` answered,
    /// so that whoever asked can start another server at once.
    pub fn finish(
        self,
        saves: bool,
        tick: Tick,
        release_folder: impl FnOnce(),
    ) -> Result<(), StoreError> {
        self.recorder.into_iter().for_each(Recorder::finish);
        self.tracer.finish();
        let saved = self.saver.finish(saves);
        release_folder();
        let last_event = self.events.last_id();
        let reply = match &saved {
            Ok(()) => Ok(Answer { result: "stopped".into(), queued: false, tick, last_event }),
            Err(error) => Err(format!("stopped, but the last save failed: {error}")),
        };
        for asker in self.awaiting_stop {
            let _ = asker.send(reply.clone());
        }
        saved
    }
}
