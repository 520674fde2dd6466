"""What the schema cannot say: where each type goes in Python, and what it is called there.

Keys are the schema's names, as `Type`, `Type.Variant` or either with `.field`.
"""

MODULES = {
    "requests": "Request Ping",
    "events": "Event",
    "messages": "Hello Profile RequestFrame Message Outcome Stamped TerrainUpdate ColumnPos "
    "Section Controls InputBatch Cues Teammates",
}
"""The types of each module. Lists of words go in `words`, and any other type in `hud`."""

HAND_WRITTEN = {
    "DVec3": "Vec",
    "Vec3": "Vec32",
    "BlockPos": "Cell",
    "Circle": "Circle",
    "ClosingRing": "ClosingRing",
}
"""Types with methods, which `space.py` has. The golden vectors test their layouts."""

LEFT_OUT = {"Column", "Zone"}
"""A column is read section by section, and a variant that holds a zone has the zone's fields."""

RENAMED = {"Ping": "Mark", "Outcome": "Result"}
"""Types whose names are taken by a variant in the same module."""

UNPREFIXED = {"Request", "Event", "Message", "Outcome", "TerrainUpdate"}
"""Enums whose variants go by their own names. Others have the enum's in front: `RevivesOff`."""

FIELD_NAMES = {
    "Comeback.At": "tick",
    "Goal.Defeat": "near",
    "Goal.Survive": "tick",
    "Message.Access": "access",
    "Message.Breath": "ends",
    "Message.Briefing": "json",
    "Message.DisplayName": "id text",
    "Message.Event": "stamped",
    "Message.Following": "id",
    "Message.Forget": "id",
    "Message.Hurt": "hurt",
    "Message.Leaders": "ids",
    "Message.Line": "text",
    "Message.Lobby": "lobby",
    "Message.Match": "code",
    "Message.Notice": "text",
    "Message.Npc": "card",
    "Message.Offers": "offers",
    "Message.Outcome": "number result",
    "Message.Playback": "playback",
    "Message.Player": "card",
    "Message.Ring": "ring",
    "Message.Round": "round",
    "Message.Status": "status",
    "Message.Timeline": "timeline",
    "Outcome.Interrupted": "reason",
    "Outcome.Refused": "reason",
    "Ping.Enemy": "target",
    "Ping.Place": "at",
    "Request.AddBot": "team",
    "Request.Break": "at",
    "Request.ChooseClass": "class",
    "Request.ChooseTeam": "team",
    "Request.Drag": "target",
    "Request.Drop": "item count",
    "Request.Equip": "item",
    "Request.Finish": "target",
    "Request.Fly": "at",
    "Request.Follow": "target",
    "Request.Lead": "on",
    "Request.Option": "option on",
    "Request.Ping": "mark",
    "Request.Place": "at block",
    "Request.Ready": "ready",
    "Request.RemoveBot": "bot",
    "Request.Revive": "target",
    "Request.Say": "text",
    "Request.SayToTeam": "text",
    "Request.Seek": "position",
    "Request.Shoot": "at",
    "Request.Speed": "percent",
    "Request.Strike": "target",
    "Request.Use": "item target",
    "Revives.Ending": "tick",
    "TerrainUpdate.Column": "at compressed",
    "TerrainUpdate.Edits": "edits",
    "TerrainUpdate.Unload": "at",
}
"""Names for the fields that have only a position in Rust."""

DEFAULT_TO_NONE = {"Request.Use.target"}
"""Optional fields that a caller may leave out."""

ADDED_LATER = {
    "Card.bot",
    "Card.score",
    "Lobby.awaited",
    "LobbyMember.sits_out",
    "Offer.reason",
    "Profile.avoid",
    "Profile.holds_lobby",
    "Round.markers",
    "Round.result",
    "Status.effects",
    "Vitals.wakes",
}
"""Options, flags and lists that an older server's record ends before."""

KNOWN_ITEMS = {"Message.Offers.offers", "Cues.cues"}
"""Lists from which an item with an unknown word is dropped, rather than the whole message."""

UNSENT_FIELDS = {
    "Event": (
        "tick: int = field(default=0, kw_only=True, compare=False)",
        "When it happened. Two events that differ only in `tick` are equal.",
    ),
    "Cue": ("tick: int = field(default=0, kw_only=True)", "When it happened."),
    "Teammate": (
        "seen: int = field(default=0, kw_only=True)",
        "The tick on which they were there.",
    ),
}
"""Fields that the client fills in from the enclosing message, each with its docstring."""
