// The bottom of the screen: the player's health, what is wearing off, and their items.

import { h } from "./dom.js";
import { bar, icon, itemIcon, keyForWork } from "./widgets.js";
import { capital, counted, offerText, spaced } from "./words.js";

/** @import { View } from "../game/view.js" */
/** @import { Hud } from "./hud.js" */

const LOW_HEALTH = 0.35;

/** @param {Hud} hud */
export function kitPanel({ view, actions }) {
  const { status } = view;
  if (!status || !view.hasBody) return null;
  const { heal } = actions.prompts;
  const share = status.health / view.rules.player.health;
  const belt = h(
    "ol.belt",
    {},
    actions.belt.map((item, slot) => item && beltSlot(view, item, slot)),
  );
  if (view.isDown) return view.rules.down.last_stand ? h("section.kit", {}, belt) : null;
  return h(
    "section.kit",
    {},
    h(
      ".chips",
      {},
      conditions(view).map((text) => text && h("p.chip", {}, text)),
      heal &&
        !heal.refusal &&
        h("p.chip", {}, keyForWork(actions, "heal", heal.kind), offerText(view, heal)),
    ),
    h(
      ".health",
      { class: share < LOW_HEALTH ? "bad" : "" },
      icon("heart"),
      h("b", {}, Math.ceil(status.health)),
      bar(share),
      h("span", {}, view.held ? spaced(view.held.item) : "fists"),
    ),
    belt,
  );
}

/** @param {View} view */
function conditions(view) {
  const { status, me, breath } = view;
  if (!status || !me) return [];
  /** @type {(name: string, tick: number) => string | false} */
  const timed = (name, tick) =>
    view.secondsUntil(tick) > 0 && `${name} ${Math.ceil(view.secondsUntil(tick))} s`;
  const canGetUp = status.self_revives > 0 && view.countOf(view.rules.self_revive.item) > 0;
  return [
    breath !== null && (timed("Air for", breath) || "Drowning!"),
    ...status.effects.map(({ name, ends }) =>
      ends === null ? capital(spaced(name)) : timed(capital(spaced(name)), ends),
    ),
    timed("Revive ready in", status.cast_ready),
    canGetUp && counted(status.self_revives, "self-revive"),
    me.second_chances > 0 && counted(me.second_chances, "second chance"),
  ];
}

/** @type {(view: View, item: string, slot: number) => ReturnType<typeof h>} */
function beltSlot(view, item, slot) {
  const { weapon, durability } = view.briefing.items[item] ?? {};
  const isHeld = view.held?.item === item;
  const stack = isHeld ? view.held : view.status?.inventory.find((it) => it.item === item);
  const wear = durability && stack ? (stack.durability ?? durability) / durability : 1;
  const count = view.countOf(weapon?.ammo ?? item);
  return h(
    "li",
    { "aria-label": spaced(item), "aria-current": isHeld ? "true" : undefined },
    slot < 10 && h("small", {}, (slot + 1) % 10),
    itemIcon(view.briefing, item),
    (count !== 1 || Boolean(weapon?.ammo)) && h("b", {}, count),
    wear < 0.5 && bar(wear, "warn"),
  );
}
