// Describes the whole HUD for one frame.

import { wayOutOfHarm } from "../game/ring.js";
import { peril } from "../game/timers.js";
import { centrePanel } from "./centre.js";
import { chatLog } from "./chat.js";
import { h } from "./dom.js";
import { downedPanel } from "./downed.js";
import { kitPanel } from "./kit.js";
import { markerLayer } from "./markers.js";
import { minimap } from "./minimap.js";
import { missionPanel } from "./mission.js";
import { patientPanel } from "./patient.js";
import { rulesCard } from "./rules.js";
import { squadPanel } from "./squad.js";
import { summaryPanel } from "./summary.js";
import { watchingPanel } from "./watching.js";
import { key, rounded } from "./widgets.js";

/**
 * @typedef {object} Hud All that the HUD is worked out from.
 * @property {import("../game/view.js").View} view
 * @property {import("../game/camera.js").Camera} camera
 * @property {import("../render/lens.js").Lens} lens
 * @property {import("../controls/input.js").Input} input
 * @property {import("../controls/actions.js").Actions} actions
 * @property {import("./news.js").News} news
 * @property {number} heartbeat From 1 on a beat to 0 just before the next.
 * @property {boolean} isStalled
 * @property {boolean} hasNoPicture
 * @property {boolean} isChatting
 * @property {boolean} showsRules
 * @property {boolean} hintsAtKeys Whether to say where the keys are listed, without the rules.
 * @property {boolean} wantsClick Whether the page needs a click before it may have the mouse.
 * @property {string | null} figures
 */

/** @param {Hud} hud */
export function describeHud(hud) {
  const { view, news } = hud;
  const summary = summaryPanel(view);
  const headline = news.headline.shown().at(0);
  const banner = news.banner.shown().at(0);
  const play = summary
    ? []
    : [
        markerLayer(hud),
        centrePanel(hud),
        downedPanel(hud),
        watchingPanel(hud),
        kitPanel(hud),
        patientPanel(hud),
      ];
  return [
    tints(hud),
    h(".play", {}, play),
    squadPanel(view),
    missionPanel(view, hud.isStalled),
    h(
      "section.side",
      {},
      minimap(hud),
      hud.showsRules &&
        h(
          ".rules",
          {},
          rulesCard(view),
          h(
            "p.keys",
            {},
            h("span", {}, key("rules"), "Hide"),
            h("span", {}, key("menu"), "Keys and settings"),
          ),
        ),
      hud.hintsAtKeys &&
        !hud.showsRules &&
        h("p.chip.hint", {}, key("rules"), "Rules", key("menu"), "Keys and settings"),
      h(
        "ul.feed",
        { role: "log" },
        news.feed.shown().map(({ text, tone }) => h("li", { class: tone }, text)),
      ),
    ),
    chatLog(hud),
    summary,
    h(
      "section.announcements",
      { role: "status", class: summary ? "over-summary" : "" },
      banner && h("p.proclamation", { "--left": rounded(banner.left) }, h("bdi", {}, banner.text)),
      headline &&
        !summary &&
        h(
          ".headline",
          { class: headline.tone, "--left": rounded(headline.left) },
          h("h2", {}, headline.text),
          h("p", {}, headline.detail),
        ),
    ),
    hud.hasNoPicture
      ? h("p.click.chip", {}, "The browser has stopped the graphics. Reload if they do not return.")
      : hud.wantsClick && !summary && h("p.click.chip", {}, "Click to look around"),
    hud.figures && h("p.figures.chip", {}, hud.figures),
  ];
}

/**
 * Tints at the edge of the screen. Each shows what a sound says, for players who do not hear it.
 * @param {Hud} hud
 */
function tints({ view, news, heartbeat }) {
  const spent = peril(view);
  const hurt = news.hurts.shown(0.5).at(-1);
  const sting = news.sting.shown().at(0);
  return h(
    ".tints",
    {},
    spent !== null &&
      h(".tint.fading", {
        "--strength": rounded(0.45 + 0.35 * spent),
        "--beat": rounded(heartbeat),
      }),
    wayOutOfHarm(view) && h(".tint.outside"),
    hurt && h(".tint.hit", { "--strength": rounded(0.6 * hurt.left) }),
    sting && h(".tint.sting", { "--strength": rounded(sting.left) }),
  );
}
