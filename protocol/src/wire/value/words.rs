//! Words: the enums without fields that events, commands and files use.
//!
//! New words go at the end of their lists. One that older clients must not skip also needs a
//! number in `numbering.rs`.

/// Declares enums whose variants read and print in `snake_case`.
macro_rules! words {
    ($($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $word:ident,)* })*) => {
        /// The names of the lists that are declared here.
        pub(super) const LISTS: &[&str] = &[$(stringify!($name)),*];

        $(
        $(#[$meta])*
        #[derive(
            Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash,
            serde::Deserialize,
            strum::Display, strum::EnumString, strum::VariantNames, strum::VariantArray,
        )]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        #[non_exhaustive]
        pub enum $name { $($(#[$doc])* $word,)* }

        /// Gives a format the word's number in place of its position, so that bincode and the
        /// codec both write the number.
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                let (list, position) = (stringify!($name), *self as u32);
                let name = <Self as strum::VariantNames>::VARIANTS[position as usize];
                let number = $crate::wire::value::numbering::number_of(list, position, name);
                to.serialize_unit_variant(list, number, name)
            }
        }

        impl $crate::wire::value::field::Field for $name {
            const KIND: $crate::wire::value::field::FieldKind =
                $crate::wire::value::field::FieldKind::Word(<Self as strum::VariantNames>::VARIANTS);
        }
        )*
    };
}
pub(crate) use words;

words! {
    /// Where a player is in the life cycle.
    LifeState {
        /// Standing.
        Alive,
        /// Down, or unconscious.
        Downed,
        /// Dead, fighting a duel, or watching.
        Dead,
    }

    /// What did damage.
    Cause {
        /// A strike.
        Melee,
        /// An arrow or a bullet.
        Projectile,
        /// A blast.
        Explosion,
        /// A hard landing.
        Fall,
        /// Touching lava.
        Lava,
        /// Running out of breath.
        Drowning,
        /// Being below the world.
        Void,
        /// An operator, or the server itself.
        Admin,
        /// Being outside the ring.
        Ring,
        /// An effect that drains health.
        Effect,
    }

    /// The part of a body that a hit lands on.
    BodyZone {
        /// A vital zone: losing all its health is lethal.
        Head,
        /// A vital zone: losing all its health is lethal.
        Torso,
        /// A limb.
        LeftArm,
        /// A limb.
        RightArm,
        /// A limb.
        LeftLeg,
        /// A limb.
        RightLeg,
    }

    /// How a downed player got up.
    Method {
        /// Someone broke their gravestone.
        Gravestone,
        /// Someone held the revive channel.
        Channel,
        /// They used a self-revive.
        #[serde(rename = "self")]
        #[strum(serialize = "self")]
        SelfRevive,
        /// Someone used an item that revives.
        Item,
        /// Someone used their class's cast.
        Skill,
        /// They regained consciousness.
        Woke,
        /// The squad reached a checkpoint.
        Stage,
        /// An operator's command.
        Admin,
        /// A script started it for a rescuer, whose hands stayed free.
        Script,
    }

    /// Why a player died.
    DeathReason {
        /// The down's timer ran out.
        Timeout,
        /// They gave up.
        GaveUp,
        /// They came back after leaving while down.
        Rejoined,
        /// They left while down.
        Disconnected,
        /// A finisher, or damage while down.
        Finished,
        /// A lethal hit, with no down.
        Outright,
        /// An operator's command.
        Admin,
        /// Their team was wiped.
        Wiped,
    }

    /// Why a timed action stopped short.
    Interruption {
        /// The actor was hit.
        Damaged,
        /// The actor let go, or began something else.
        Released,
        /// The target is too far, or out of sight.
        OutOfRange,
        /// The actor went down, died or left.
        RescuerLost,
        /// A no-revive phase began.
        RevivesDisabled,
        /// A suppressing shot just missed the actor.
        Suppressed,
        /// The action no longer applies: the target got up or died, or the item or block has gone.
        Moot,
    }

    /// The filter that a held target failed.
    TargetLoss {
        /// Beyond the tracking range.
        OutOfRange,
        /// Down or dead.
        LifeState,
        /// Too far from the NPC's home.
        Leash,
        /// No longer in the world.
        Gone,
    }

    /// Why the server will not do what a player asked.
    Refusal {
        /// The place is outside the world.
        OutOfBounds,
        /// Too far away, or out of sight.
        OutOfReach,
        /// The downed cannot do that.
        Downed,
        /// The dead cannot do that.
        Dead,
        /// Someone else is already doing it.
        Busy,
        /// A no-revive phase is on.
        RevivesDisabled,
        /// The target is not down.
        NotDowned,
        /// The patient is still bleeding.
        Bleeding,
        /// The patient has too little health.
        TooWeak,
        /// The last dose is still working.
        DoseActive,
        /// The target is on another team.
        NotTeammate,
        /// The item, or its ammunition, is not held or is worn out.
        NoItem,
        /// No self-revives are left.
        NoCharges,
        /// The rules in force forbid it.
        NotAllowed,
        /// Only operators may run that command.
        NotOperator,
        /// It is too soon after the last time.
        Cooldown,
        /// There is no such body or block.
        NoTarget,
        /// A block or a body is in the way.
        Occupied,
        /// The round has no place left.
        RoundFull,
        /// The request is newer than the server.
        UnknownRequest,
        /// The round has started, and that can be done only before it does.
        RoundUnderway,
        /// The team has no place left.
        TeamFull,
        /// An effect, such as a pin, keeps the player from doing that.
        Helpless,
    }

    /// How a round stands.
    RoundStatus {
        /// Nobody is online, or the lobby is open.
        Waiting,
        /// The round is being played.
        Active,
        /// Everyone is unconscious, but someone is being treated or is getting better.
        Recovering,
        /// The only conscious players are disconnected, and may come back.
        AwaitingReconnect,
        /// Everyone is unconscious, and the grace period is running.
        Grace,
        /// The round is over, and a team won.
        Won,
        /// The round is over, and nobody won.
        Failed,
    }

    /// How a round ended.
    RoundOutcome {
        /// A team won.
        Won,
        /// Nobody won.
        Failed,
    }

    /// Why a round ended, or a team was wiped.
    EndReason {
        /// Every member is dead.
        AllDead,
        /// The shared lives are spent.
        NoLives,
        /// Nobody stands and nobody can get up.
        AllDown,
        /// A checkpoint was reached with someone down.
        LeftBehind,
        /// Everyone stayed unconscious for the whole grace period.
        AllUnconscious,
        /// No player has a body, and the round has no free place.
        AdmissionExhausted,
        /// An operator gave the round up.
        Abandoned,
        /// The last stage is done.
        Objective,
        /// One team is left.
        LastTeam,
        /// The round's time has run out.
        TimeLimit,
    }

    /// What a ping means.
    PingKind {
        /// Look here.
        Place,
        /// An enemy.
        Enemy,
        /// Help me.
        Help,
    }

    /// A per-player accessibility option.
    PlayerOption {
        /// One press holds the revive channel: letting go does not end it.
        TapRevive,
        /// A longer timer while down.
        ExtendedBleedOut,
    }

    /// What a timed action is doing.
    WorkKind {
        /// Breaking a block.
        Dig,
        /// Reviving someone else, by any means.
        Revive,
        /// Reviving oneself.
        SelfRevive,
        /// Applying a treatment.
        Treat,
        /// Winding up a finisher.
        Finish,
        /// Calling a dead teammate back at a pad.
        Beacon,
        /// Dragging a body. It has no end of its own.
        Drag,
        /// An NPC holds a player. It has no end of its own.
        Pin,
        /// Freeing a player who is pinned.
        Free,
    }

    /// A body's posture.
    Stance {
        /// On its feet.
        Standing,
        /// Down, and able to move.
        Crawling,
        /// Down, and unable to move.
        Lying,
        /// Down, and being pulled along.
        Dragged,
    }

    /// Something to be heard, or shown for a moment.
    CueKind {
        /// A ranged weapon was fired or thrown.
        Shot,
        /// A strike was made.
        Swing,
        /// A strike or a shot landed on a body.
        Hit,
        /// A shot landed on a block.
        Impact,
        /// A grenade went off.
        Blast,
        /// Someone is breaking the block here. It comes every few ticks for as long as they are.
        Dig,
    }
}
