// The card that explains this mode, from the rules in the briefing.

import { keyName } from "../controls/keys.js";
import { h } from "./dom.js";
import { capital, counted, minutes, spaced } from "./words.js";

/** @import { View } from "../game/view.js" */

/** @param {View} view */
export function rulesCard(view) {
  const lines = [
    goingDown(view),
    rescue(view),
    gettingUp(view),
    dangers(view),
    dying(view),
    losing(view),
    limits(view),
  ];
  // A number and its unit stay on one line.
  const sentences = lines.map((parts) =>
    parts.filter(Boolean).join(" ").replace(/(\d) /g, "$1\u00a0"),
  );
  return [
    h("h2", {}, capital(spaced(view.briefing.world)), h("small", {}, " rules")),
    h(
      "ul",
      {},
      sentences.filter(Boolean).map((text) => h("li", {}, text)),
    ),
  ];
}

/** @typedef {(view: View) => (string | false)[]} Sentences */

/** @type {Sentences} */
function goingDown({ rules: { down, medical, accessibility }, status }) {
  if (!down.enabled) return ["A lethal hit kills outright."];
  const isLonger = accessibility.allowed && status?.options.includes("extended_bleed_out");
  const seconds = down.seconds * (isLonger ? accessibility.bleed_out_factor : 1);
  const timer = seconds > 0 ? ` for up to ${Number(seconds.toFixed(1))} s` : "";
  const leaving =
    ["die", "die_on_return"].includes(down.on_disconnect) &&
    "Leaving or reloading while down kills you.";
  if (medical.enabled) return [`Wounds bleed, and can knock you out${timer}.`, leaving];
  return [
    `A lethal hit ${down.limbo ? "sends you to limbo" : "downs you"}${timer}.`,
    down.crawl_percent > 0 && "You can crawl.",
    down.last_stand && "You can fire a sidearm.",
    down.max_per_life > 0 && `After ${counted(down.max_per_life, "down")}, the next kills.`,
    leaving,
  ];
}

/** @type {Sentences} */
function rescue({ rules: { down, revive, medical, player }, briefing, status }) {
  if (!down.enabled) return [];
  if (revive.by === "nobody") return ["Nobody can be revived."];
  const who = revive.by === "anyone" ? "Anyone" : "A teammate";
  const className = status?.class ?? player.class;
  const cast = briefing.classes[className]?.revive;
  const item = revive.item ? `, which uses a ${spaced(revive.item)}` : "";
  return [
    medical.enabled &&
      `Hold ${keyName("help")} to treat the unconscious until they wake. A panel says what they need.`,
    down.gravestone && `${who} can dig up your gravestone to bring you back.`,
    revive.channel_seconds > 0 &&
      `${who} can revive you by holding ${keyName("help")} for ${revive.channel_seconds} s${item}.`,
    cast
      ? `A ${spaced(className)} revives in ${cast.seconds} s from ${cast.range} m, once in ${cast.cooldown_seconds} s.`
      : false,
    revive.helpers > 1 && `Up to ${revive.helpers} can share a revive, to make it quicker.`,
    down.drag_percent > 0 && `Hold ${keyName("haul")} to drag the downed to cover.`,
  ];
}

/** @type {Sentences} */
function gettingUp({ rules: { down, self_revive, second_chance } }) {
  const { charges, item } = self_revive;
  return [
    down.enabled &&
      charges > 0 &&
      `With a ${spaced(item)} you can get up alone, ${charges === 1 ? "once" : `${charges} times`}.`,
    second_chance.charges > 0 &&
      `You survive ${counted(second_chance.charges, "lethal hit")} in each life.`,
  ];
}

/** @type {Sentences} */
function dangers({ rules: { down, finisher, medical, combat, pin }, briefing }) {
  const canBeFinished = down.enabled && !medical.enabled;
  return [
    canBeFinished &&
      finisher.by_npcs &&
      !finisher.by_players &&
      "Horned enemies finish the downed. A hit stops them.",
    canBeFinished && finisher.by_players && `Hold ${keyName("haul")} to finish a downed enemy.`,
    canBeFinished && down.health > 0 && "The downed can be shot dead.",
    Object.values(briefing.npcs).some((kind) => kind.pins) &&
      `Some enemies pin. Hurt them${pin.free_seconds > 0 ? `, or hold ${keyName("help")} beside their victim` : ""}.`,
    combat.friendly_fire && "Friendly fire is on.",
  ];
}

/** @type {Sentences} */
function dying({ rules: { death } }) {
  /** @type {Record<string, string>} */
  const comebacks = {
    timer:
      death.respawn_seconds > 0
        ? `The dead return after ${death.respawn_seconds} s.`
        : "The dead return at once.",
    never: "The dead do not return.",
    beacon: "A teammate can call the dead back at a pad.",
    duel: "The dead duel for their return.",
  };
  return [
    comebacks[death.respawn],
    death.item_loss_percent > 0 && `A death costs ${death.item_loss_percent}% of each stack.`,
  ];
}

/** @type {Sentences} */
function losing({ rules: { round, lives, scaling, wipe, medical } }) {
  if (!round.enabled) return [];
  return [
    round.last_team && "The last team left wins.",
    scaling.lives.length > 0
      ? "The team shares a pool of lives, set by its size."
      : lives.shared > 0 && `The team shares ${counted(lives.shared, "life", "lives")}.`,
    medical.enabled
      ? `The round fails if all stay out for ${wipe.grace_seconds} s.`
      : `A team is out when all are ${wipe.when_all_down ? "down" : "dead"}.`,
  ];
}

/** @type {Sentences} */
function limits({ rules: { round, ring } }) {
  if (!round.enabled) return [];
  return [
    ring.phases.length > 0 && "A ring closes in. It hurts all outside it, even the downed.",
    round.limit_seconds > 0 && `The time limit is ${minutes(round.limit_seconds)}.`,
  ];
}
