//! Game commands that wait for a tick, and the report of those that it refuses.
//!
//! In a frozen game, whoever gives a command is told only that it is queued. So a refusal also goes
//! to the log, and to the `tick step` or `tick resume` that ran the command.

use super::origin::{Origin, ReplyTo};
use crate::command::Reply;
use crate::handle::CommandId;
use std::collections::VecDeque;

/// The most commands that wait for a tick.
const MOST_QUEUED: usize = 10_000;
/// The most refusals that the reply to a `tick resume` spells out.
const MOST_LISTED: usize = 20;

/// One entry for each game command among the pending orders, in the same order.
#[derive(Clone, Debug, Default)]
pub(super) struct QueuedCommands {
    waiting: VecDeque<Origin>,
    /// How many of the oldest have been reported as queued.
    reported: usize,
    resumes: Vec<Resume>,
}

/// A `tick resume`, which is answered once the commands that were queued before it have run.
#[derive(Clone, Debug)]
struct Resume {
    reply_to: ReplyTo,
    commands_left: usize,
    refused: Vec<String>,
}

impl QueuedCommands {
    pub fn push(&mut self, origin: Origin) -> Result<(), String> {
        if self.waiting.len() >= MOST_QUEUED {
            let why = format!("{MOST_QUEUED} commands already wait for a tick");
            origin.log_refusal(&why);
            return Err(why);
        }
        self.waiting.push_back(origin);
        Ok(())
    }

    /// The server's commands that have been queued since the last call.
    pub fn take_unreported(&mut self) -> Vec<CommandId> {
        let unreported = std::mem::replace(&mut self.reported, self.waiting.len())..;
        let id = |origin: &Origin| match origin.reply_to {
            ReplyTo::Server(id) => Some(id),
            ReplyTo::Chat(_) => None,
        };
        self.waiting.range(unreported).filter_map(id).collect()
    }

    /// Has a `tick resume` wait for all that is queued now.
    pub fn watch(&mut self, reply_to: ReplyTo) {
        let commands_left = self.waiting.len();
        self.resumes.push(Resume { reply_to, commands_left, refused: Vec::new() });
    }

    /// Notes how the oldest command ended, and returns who waits for that reply.
    pub fn finish_oldest(&mut self, reply: &Reply) -> Option<ReplyTo> {
        let origin = self.waiting.pop_front()?;
        self.reported = self.reported.saturating_sub(1);
        if let Err(why) = reply {
            origin.log_refusal(why);
        }
        for resume in self.resumes.iter_mut().filter(|resume| resume.commands_left > 0) {
            resume.commands_left -= 1;
            if let Err(why) = reply {
                resume.refused.push(format!("`{}` from {}: {why}", origin.line, origin.by));
            }
        }
        Some(origin.reply_to)
    }

    /// The reply to each `tick resume` whose commands have run. If the game is `frozen` again they
    /// may never run, so then none waits any longer.
    pub fn take_resumes(&mut self, frozen: bool) -> Vec<(ReplyTo, String)> {
        let over = self.resumes.extract_if(.., |resume| frozen || resume.commands_left == 0);
        over.map(|resume| (resume.reply_to, resume.report())).collect()
    }
}

impl Resume {
    fn report(&self) -> String {
        let mut lines = vec!["done".to_owned()];
        lines.extend(self.refused.iter().take(MOST_LISTED).map(|why| format!("refused {why}")));
        if self.refused.len() > MOST_LISTED {
            let more = self.refused.len() - MOST_LISTED;
            lines.push(format!("refused {more} more, which the log lists"));
        }
        if self.commands_left > 0 {
            lines.push(format!("frozen again with {} still queued", self.commands_left));
        }
        lines.join("\n")
    }
}
