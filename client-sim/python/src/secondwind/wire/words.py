"""The closed sets of words. On the wire a word is its place in its list, or its number below."""

from typing import Literal

# fmt: off
Block = Literal[
    "air", "stone", "dirt", "water", "lava", "bedrock", "gravestone", "grass", "sand", "wood",
]
BodyZone = Literal["head", "torso", "left_arm", "right_arm", "left_leg", "right_leg"]
Cause = Literal[
    "melee", "projectile", "explosion", "fall", "lava", "drowning", "void", "admin", "ring",
]
CueKind = Literal["shot", "swing", "hit", "impact", "blast", "dig"]
DeathReason = Literal[
    "timeout", "gave_up", "rejoined", "disconnected", "finished", "outright", "admin", "wiped",
]
EndReason = Literal[
    "all_dead", "no_lives", "all_down", "left_behind", "all_unconscious", "admission_exhausted",
    "abandoned", "objective", "last_team", "time_limit",
]
Interruption = Literal[
    "damaged", "released", "out_of_range", "rescuer_lost", "revives_disabled", "suppressed", "moot",
]
LifeState = Literal["alive", "downed", "dead"]
Method = Literal["gravestone", "channel", "self", "item", "skill", "woke", "stage", "admin"]
PingKind = Literal["place", "enemy", "help"]
PlayerOption = Literal["tap_revive", "extended_bleed_out"]
Refusal = Literal[
    "out_of_bounds", "out_of_reach", "downed", "dead", "busy", "revives_disabled", "not_downed",
    "bleeding", "too_weak", "dose_active", "not_teammate", "no_item", "no_charges", "not_allowed",
    "not_operator", "cooldown", "no_target", "occupied", "round_full", "unknown_request",
    "round_underway", "team_full",
]
RoundOutcome = Literal["won", "failed"]
RoundStatus = Literal[
    "waiting", "active", "recovering", "awaiting_reconnect", "grace", "won", "failed",
]
Stance = Literal["standing", "crawling", "lying", "dragged"]
TargetLoss = Literal["out_of_range", "life_state", "leash", "gone"]
WorkKind = Literal["dig", "revive", "self_revive", "treat", "finish", "beacon", "drag"]
# The QUIC close codes.
Farewell = Literal[
    "quit", "lost", "stopping", "wrong_version", "bad_name", "wrong_secret", "replaced", "full",
    "malformed", "flooding", "silent", "not_reading", "kicked", "bad_ticket", "no_such_match",
    "match_closed",
]
# fmt: on

# A word that joins a list is numbered some hundreds above an old word that can stand in for it.
_LATER_WORDS: dict[tuple[object, object], int] = {
    (Cause, "ring"): 105,
    (EndReason, "time_limit"): 106,
    (Refusal, "unknown_request"): 113,
    (Refusal, "round_underway"): 118,
    (Refusal, "team_full"): 218,
}
