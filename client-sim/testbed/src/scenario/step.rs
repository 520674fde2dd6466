//! One line of a scenario's `steps`.

use super::check::Check;
use super::pattern::Pattern;
use crate::Link;
use crate::sim::words;
use secondwind::Command;
use secondwind_client::Action;
use secondwind_protocol::limits::check_name;
use secondwind_protocol::{TICKS_PER_SECOND, Ticks};
use std::str::FromStr;

/// The longest that one step may wait: a day of game time.
const LONGEST: Ticks = Ticks(24 * 3600 * TICKS_PER_SECOND);

#[derive(Debug)]
pub(super) enum Step {
    /// An admin command, and whether it should be refused.
    Command {
        command: Command,
        reject: bool,
    },
    Freeze,
    Resume,
    /// `wait`, or `/tick step`.
    Wait(Ticks),
    Bot(String, BotStep),
    Expect(Pattern, When),
    ExpectNo(Pattern, Ticks),
    Check(Check),
    /// `match CODE`.
    Select(String),
    /// `match of NAME`.
    SelectMatchOf(String),
    Restart,
    Crash,
    /// A command or a bot's step that takes no tick, waits for nothing, and may come to nothing.
    Send(Box<Step>),
    Link(Link),
    Disk {
        is_full: bool,
    },
    CheckInvariants,
}

#[derive(Debug)]
pub(super) enum BotStep {
    /// With the seed of the bot and its link, if the step gives one.
    Join(Destination, Option<u64>),
    Quit,
    Vanish,
    Act(Action),
}

/// Where a bot asks to play.
#[derive(Debug)]
pub(super) enum Destination {
    Anywhere,
    Match(String),
    Private,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum When {
    Soon,
    Within(Ticks),
    /// Exactly this long after the event that the last `expect` took.
    After(Ticks),
}

impl Step {
    /// Whether the step is an assertion, rather than an action.
    pub fn asserts(&self) -> bool {
        use Step::{Check, CheckInvariants, Command, Expect, ExpectNo};
        matches!(
            self,
            Expect(..) | ExpectNo(..) | Check(_) | CheckInvariants | Command { reject: true, .. }
        )
    }

    /// The step, without any `send`.
    pub fn unsent(&self) -> &Self {
        if let Step::Send(step) = self { step } else { self }
    }
}

impl FromStr for Step {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if let Some(text) = text.strip_prefix('/') {
            return command(text, false);
        }
        // A step's first word has no colon in it, unless it is a bot's name.
        if let Some((name, bot_step)) = text.split_once(':')
            && !name.trim_end().contains(char::is_whitespace)
        {
            return bot(name.trim_end(), bot_step.trim());
        }
        let (verb, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        if verb == "reject" {
            let text = rest.trim().strip_prefix('/').ok_or("it is written `reject /COMMAND`")?;
            return command(text, true);
        }
        if verb == "send" && !rest.trim_start().starts_with("send ") {
            return match rest.parse()? {
                step @ (Step::Command { reject: false, .. } | Step::Bot(..)) => {
                    Ok(Step::Send(step.into()))
                }
                _ => Err("it is written `send /COMMAND` or `send NAME: ACTION`".into()),
            };
        }
        // shlex would take the `#` of a word such as `#1` for a comment, and drop the rest.
        let words = shlex::split(&rest.replace(" #", " \\#")).ok_or("a quote is not closed")?;
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        Ok(match (verb, words.as_slice()) {
            ("restart", []) => Step::Restart,
            ("crash", []) => Step::Crash,
            ("match", ["of", name]) => Step::SelectMatchOf((*name).into()),
            ("match", [code]) => check_name(code).map(|()| Step::Select((*code).into()))?,
            ("match", _) => return Err("it is written `match CODE` or `match of NAME`".into()),
            ("wait", [time]) => Step::Wait(duration(time)?),
            ("wait", _) => return Err("it is written `wait 2.5s` or `wait 3t`".into()),
            ("link", [name]) => Step::Link(name.parse::<Link>().map_err(|why| why.to_string())?),
            ("link", _) => return Err("it is written `link NAME`".into()),
            ("disk", [state @ ("full" | "free")]) => Step::Disk { is_full: *state == "full" },
            ("disk", _) => return Err("it is written `disk full` or `disk free`".into()),
            ("check", ["invariants"]) => Step::CheckInvariants,
            ("check", words) => Step::Check(Check::parse(words)?),
            ("expect", ["no", event @ .., "for", time]) => {
                Step::ExpectNo(Pattern::parse(event)?, duration(time)?)
            }
            ("expect", ["no", event @ ..]) => Step::ExpectNo(Pattern::parse(event)?, Ticks::ZERO),
            ("expect", [event @ .., "within", time]) => {
                Step::Expect(Pattern::parse(event)?, When::Within(duration(time)?))
            }
            ("expect", [event @ .., "after", time]) => {
                Step::Expect(Pattern::parse(event)?, When::After(duration(time)?))
            }
            ("expect", event) => Step::Expect(Pattern::parse(event)?, When::Soon),
            _ => {
                return Err("a step is `/COMMAND`, `NAME: ACTION`, `wait`, `expect`, `check`, \
                            `reject`, `send`, `match`, `link`, `disk`, `restart` or `crash`"
                    .into());
            }
        })
    }
}

fn command(text: &str, reject: bool) -> Result<Step, String> {
    let command = Command::parse(text).map_err(|bad| bad.to_string())?;
    Ok(match Vec::from_iter(words(&command).iter().map(String::as_str))[..] {
        ["stop"] => return Err("a scenario stops its server with `restart`".into()),
        ["tick", ..] if reject => {
            return Err("a scenario runs `tick` itself, so it cannot be rejected".into());
        }
        ["tick", "freeze"] => Step::Freeze,
        ["tick", "resume"] => Step::Resume,
        ["tick", "step"] => Step::Wait(Ticks(1)),
        ["tick", "step", ticks] => Step::Wait(duration(&format!("{ticks}t"))?),
        _ => Step::Command { command, reject },
    })
}

fn bot(name: &str, bot_step: &str) -> Result<Step, String> {
    check_name(name)?;
    let bot_step = match Vec::from_iter(bot_step.split_whitespace())[..] {
        ["join", ref flags @ ..] => join(flags).ok_or(
            "it is `join`, `join --match CODE` or `join --private`, and then any `--seed NUMBER`",
        )?,
        ["quit"] => BotStep::Quit,
        ["vanish"] => BotStep::Vanish,
        _ => BotStep::Act(bot_step.parse::<Action>().map_err(|bad| bad.to_string())?),
    };
    Ok(Step::Bot(name.into(), bot_step))
}

fn join(flags: &[&str]) -> Option<BotStep> {
    let (flags, seed) = match flags {
        [flags @ .., "--seed", seed] => (flags, Some(seed.parse().ok()?)),
        _ => (flags, None),
    };
    let destination = match *flags {
        [] => Destination::Anywhere,
        ["--private"] => Destination::Private,
        ["--match", code] => Destination::Match(code.into()),
        _ => return None,
    };
    Some(BotStep::Join(destination, seed))
}

fn duration(text: &str) -> Result<Ticks, String> {
    let number = |unit| text.strip_suffix(unit)?.parse().ok().filter(|n: &f64| *n >= 0.0);
    let ticks = number('t').filter(|ticks| ticks.fract() == 0.0).map(|ticks| Ticks(ticks as u32));
    let time = ticks.or(number('s').map(Ticks::from_seconds));
    let time =
        time.ok_or(format!("`{text}` is not a time, such as `2.5s` or `3t` (whole ticks)"))?;
    if time > LONGEST { Err("a step may wait for at most 24 hours".into()) } else { Ok(time) }
}
