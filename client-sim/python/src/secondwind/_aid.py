"""What it takes to bring a downed player back, under the rules in force."""

from collections.abc import Callable
from typing import Any

from .errors import Refused
from .hud import Card, Vitals
from .movement import EYES
from .requests import Break, Request, Revive, Use
from .space import Vec
from .view import View


def place_of(view: View, patient: Card) -> Vec:
    """Their gravestone, or their body, or their marker if the body is out of sight."""
    if patient.stun and patient.stun.stone:
        return patient.stun.stone.feet()
    if body := view.entities.get(patient.id):
        return body.pos
    if patient.mate and patient.mate.marker:
        return patient.mate.marker.at.feet()
    raise Refused("no_target")


def next_aid(view: View, patient: Card) -> tuple[Request, float] | None:
    """The request to make and its range, or `None` if they are coming round by themselves."""
    rules = view.briefing["rules"]
    near = rules["revive"]["range"]
    if patient.stun and patient.stun.stone:
        # Reach is measured from the eyes, and a range from the feet.
        return Break(patient.stun.stone), max(rules["player"]["reach"] - EYES, 1)
    if item := _carried(view, "revive", lambda _: True):
        return Use(item, patient.id), near
    if view.status.class_ and view.status.cast_ready <= view.tick:
        cast = view.briefing["classes"].get(view.status.class_, {}).get("revive")
        if cast:
            return Revive(patient.id), cast["range"]
    vitals = patient.mate.vitals if patient.mate else None
    if vitals is None or rules["revive"]["channel_seconds"]:
        return Revive(patient.id), near
    need = _triage(vitals, rules["medical"])
    if need is None:
        return None
    if item := _carried(view, "treatment", lambda treatment: treatment[need]):
        return Use(item, patient.id), near
    raise Refused("no_item")


def _triage(vitals: Vitals, rules: dict[str, Any]) -> str | None:
    """The key of the treatment needed first. A dose works only once the others are done."""
    if vitals.bleeding:
        return "stops_bleeding"
    if vitals.blood + vitals.blood_due < rules["wake_blood"]:
        return "blood"
    if vitals.dosed or vitals.resilience > rules["wake_resilience"]:
        return None
    return "heal" if vitals.health < rules["weak_health"] else "resilience"


def _carried(view: View, table: str, suits: Callable[[dict[str, Any]], object]) -> str | None:
    for stack in view.status.inventory:
        facts = view.briefing["items"].get(stack.item, {}).get(table)
        if facts and suits(facts) and stack.durability != 0:
            return stack.item
    return None
