"""Which of the server's offers brings a downed player back, and where to stand for it."""

from ..errors import Refused
from ..movement import EYES
from ..state.view import View
from ..wire.hud import Card, Offer, RevivesOff
from ..wire.requests import Break
from ..wire.space import Vec


def place_of(view: View, patient: Card) -> Vec:
    """Their gravestone, or their body, or their marker if the body is out of sight."""
    if patient.stun and patient.stun.stone:
        return patient.stun.stone.feet()
    if body := view.entities.get(patient.id):
        return body.pos
    if patient.mate and patient.mate.marker:
        return patient.mate.marker.at.feet()
    raise Refused("no_target")


def advised(view: View, patient: Card) -> Offer | None:
    """The help to give first. Raises `Refused` if going there would not make it possible."""
    offer = next((it for it in view.offers if it.target == patient.id and it.advised), None)
    if offer and offer.refusal and offer.refusal not in ("out_of_reach", "busy"):
        raise Refused(offer.refusal)
    return offer


def range_from_feet(offer: Offer) -> float:
    """How near to `place_of` the patient to be. A stone's range is measured from the eyes."""
    return max(offer.range - EYES, 1) if isinstance(offer.request, Break) else offer.range


def can_come_round(view: View, patient: Card) -> bool:
    """Whether no advice means that the patient needs nothing more, as under medical rules."""
    if view.me.state != "alive" or isinstance(view.round.revives, RevivesOff):
        return False
    return patient.mate is not None and patient.mate.vitals is not None
