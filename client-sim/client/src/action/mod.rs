//! The actions that a bot can be given, and how scenarios spell them.

pub use secondwind_protocol::bot::{Behaviour, ParseSkillError, Skill};

use secondwind_protocol::{BlockPos, DVec3, Goodbye, Interruption, Name, Ping, Refusal, Request};
use std::str::FromStr;
use strum::VariantNames;

/// One thing for a bot to do. Players go by name, and NPCs by tag or as in `bear#12`.
///
/// A request is sent as asked, even if it is hopeless: it is the server that refuses.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Action {
    /// Find a path to this point and walk it.
    Goto(DVec3),
    /// Keep walking in this direction, until the next action.
    Walk(DVec3),
    /// Strike once, or shoot once if a ranged weapon is in hand.
    Attack(Name),
    /// Use an item on a player, or on oneself.
    Use(Name, Option<Name>),
    /// Hold the revive channel from where the bot stands.
    Revive(Name),
    /// Go to a player and do whatever the rules need, until they are up.
    Rescue(Name),
    /// Execute a downed enemy.
    Finish(Name),
    /// Drag a downed teammate. The drag lasts through [`Self::Walk`] and [`Self::Goto`].
    Drag(Name),
    /// Mark an enemy for the team.
    Ping(Name),
    /// While dead, see through a teammate's eyes.
    Follow(Name),
    /// Send any request of the protocol, and hold it if it is timed.
    Request(Request),
    /// Play by itself, until the next action.
    Behave(Behaviour),
    /// Play by itself with this skill, until the next action.
    BehaveWith(Behaviour, Skill),
}

/// Tells one of a client's actions from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ActionId(pub(crate) u64);

/// Why an action did not succeed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ActionError {
    /// The server refused to begin the action.
    #[error("the server refused: {0}")]
    Refused(Refusal),
    /// The action began, and was interrupted.
    #[error("it was interrupted: {0}")]
    Interrupted(Interruption),
    /// The bot was given another action.
    #[error("another action took its place")]
    Replaced,
    /// There is no path to the goal. The bot went as near as it could.
    #[error("there is no way there")]
    NoPath,
    /// The client has been told of no such player or NPC.
    #[error("this bot knows of nobody called `{}`", .0.escape_debug())]
    Unknown(Name),
    /// The patient needs a treatment that the bot does not carry.
    #[error("this bot does not carry what the patient needs")]
    NoSupplies,
    /// The connection ended.
    #[error("disconnected: {0}")]
    Disconnected(#[from] Goodbye),
}

/// Why text is not an [`Action`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseActionError(String);

const USAGE: [&str; 25] = [
    "goto X Y Z",
    "walk DX DZ",
    "stop",
    "break X Y Z",
    "place X Y Z BLOCK",
    "equip ITEM",
    "drop ITEM [COUNT]",
    "attack WHO",
    "shoot X Y Z",
    "use ITEM [PLAYER]",
    "revive PLAYER",
    "rescue PLAYER",
    "finish PLAYER",
    "drag PLAYER",
    "give-up",
    "ping [X Y Z | WHO]",
    "say TEXT",
    "say-team TEXT",
    "follow PLAYER",
    "option NAME on|off",
    "ready [on|off]",
    "team NAME|none",
    "class NAME",
    "lead [on|off]",
    "behave NAME [SKILL]",
];

impl Action {
    /// The player or NPC that the action names.
    #[doc(hidden)]
    pub fn who(&self) -> Option<&str> {
        use Action::{Attack, Drag, Finish, Follow, Ping, Rescue, Revive, Use};
        match self {
            Attack(who) | Revive(who) | Rescue(who) | Finish(who) | Drag(who) | Ping(who)
            | Follow(who) => Some(who),
            Use(_, who) => who.as_deref(),
            _ => None,
        }
    }

    /// The item that the action names.
    #[doc(hidden)]
    pub fn item(&self) -> Option<&str> {
        match self {
            Action::Use(item, _)
            | Action::Request(
                Request::Equip(item) | Request::Drop(item, _) | Request::Use(item, _),
            ) => Some(item),
            _ => None,
        }
    }
}

impl From<Request> for Action {
    fn from(request: Request) -> Self {
        Action::Request(request)
    }
}

impl From<Behaviour> for Action {
    fn from(behaviour: Behaviour) -> Self {
        Action::Behave(behaviour)
    }
}

impl FromStr for Action {
    type Err = ParseActionError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let words: Vec<&str> = text.split_whitespace().collect();
        Ok(match *words.as_slice() {
            ["goto", x, y, z] => Action::Goto(point(x, y, z)?),
            ["walk", x, z] => Action::Walk(point(x, "0", z)?),
            ["stop"] => Request::Release.into(),
            ["break", x, y, z] => Request::Break(cell(x, y, z)?).into(),
            ["place", x, y, z, block] => Request::Place(cell(x, y, z)?, word(block)?).into(),
            ["equip", item] => Request::Equip(item.into()).into(),
            ["drop", item] => Request::Drop(item.into(), 1).into(),
            ["drop", item, count] => Request::Drop(item.into(), read(count, "a count")?).into(),
            ["attack", who] => Action::Attack(who.into()),
            ["shoot", x, y, z] => Request::Shoot(point(x, y, z)?).into(),
            ["use", item] => Action::Use(item.into(), None),
            ["use", item, who] => Action::Use(item.into(), Some(who.into())),
            ["revive", who] => Action::Revive(who.into()),
            ["rescue", who] => Action::Rescue(who.into()),
            ["finish", who] => Action::Finish(who.into()),
            ["drag", who] => Action::Drag(who.into()),
            ["give-up"] => Request::GiveUp.into(),
            ["ping"] => Request::Ping(Ping::Help).into(),
            ["ping", who] => Action::Ping(who.into()),
            ["ping", x, y, z] => Request::Ping(Ping::Place(point(x, y, z)?)).into(),
            ["say", _, ..] => Request::Say(text.trim()["say".len()..].trim().into()).into(),
            ["say-team", _, ..] => {
                Request::SayToTeam(text.trim()["say-team".len()..].trim().into()).into()
            }
            ["follow", who] => Action::Follow(who.into()),
            ["option", name, on @ ("on" | "off")] => {
                Request::Option(word(name)?, on == "on").into()
            }
            ["ready"] | ["ready", "on"] => Request::Ready(true).into(),
            ["ready", "off"] => Request::Ready(false).into(),
            ["team", "none"] => Request::ChooseTeam(None).into(),
            ["team", team] => Request::ChooseTeam(Some(team.into())).into(),
            ["class", class] => Request::ChooseClass(class.into()).into(),
            ["lead"] | ["lead", "on"] => Request::Lead(true).into(),
            ["lead", "off"] => Request::Lead(false).into(),
            ["behave", name] => Action::Behave(word(name)?),
            ["behave", name, skill] => {
                let skill = skill.parse::<Skill>().map_err(|why| ParseActionError(why.to_string()));
                Action::BehaveWith(word(name)?, skill?)
            }
            _ => return Err(misuse(words.first().unwrap_or(&""))),
        })
    }
}

fn misuse(verb: &str) -> ParseActionError {
    let verbs = USAGE.map(|usage| usage.split(' ').next().unwrap_or(usage));
    match verbs.iter().position(|&known| known == verb) {
        Some(index) => ParseActionError(format!("`{verb}` is written `{}`", USAGE[index])),
        None => expected(verb, &format!("an action: one of {}", verbs.join(", "))),
    }
}

fn expected(text: &str, wanted: &str) -> ParseActionError {
    ParseActionError(format!("`{}` is not {wanted}", text.escape_debug()))
}

fn read<T: FromStr>(text: &str, wanted: &str) -> Result<T, ParseActionError> {
    text.parse().map_err(|_| expected(text, wanted))
}

fn word<T: FromStr + VariantNames>(text: &str) -> Result<T, ParseActionError> {
    read(text, &format!("one of {}", T::VARIANTS.join(", ")))
}

fn cell(x: &str, y: &str, z: &str) -> Result<BlockPos, ParseActionError> {
    let whole = |text| read(text, "a whole number");
    Ok(BlockPos::new(whole(x)?, whole(y)?, whole(z)?))
}

fn point(x: &str, y: &str, z: &str) -> Result<DVec3, ParseActionError> {
    let number = |text: &str| {
        text.parse().ok().filter(|n: &f64| n.is_finite()).ok_or_else(|| expected(text, "a number"))
    };
    Ok(DVec3::new(number(x)?, number(y)?, number(z)?))
}
