// Describes the parts of the lobby: what it waits for, who is in it, and what they may choose.

import { TEAM_COLOURS } from "../render/outfits.js";
import { h } from "./dom.js";
import { cssColour, icon, itemIcon } from "./widgets.js";
import { capital, counted, minutes, spaced } from "./words.js";

/** @import { Class } from "../game/briefing.js" */
/** @import { View } from "../game/view.js" */
/** @import { Lobby } from "../wire/types.js" */

/** @type {(view: View, lobby: Lobby) => Lobby["members"][number] | undefined} */
export const ownMember = (view, lobby) => lobby.members.find(({ id }) => id === view.me?.id);

/**
 * What the lobby waits for, and when the round starts.
 * @type {(view: View, lobby: Lobby) => { waitsFor: string, starts: string }}
 */
export function lobbyText(view, lobby) {
  if (lobby.starts === null) return { waitsFor: holdUp(view, lobby), starts: "" };
  const left = view.secondsUntil(lobby.starts);
  if (lobby.counting_down) {
    return { waitsFor: "The round is about to start", starts: `Starting in ${Math.ceil(left)}` };
  }
  return {
    waitsFor: lobby.awaited
      ? `Waiting for ${view.label(lobby.awaited)}, who made this match, to come back`
      : "Waiting for everyone to be ready",
    starts: `Starts within ${minutes(left)}`,
  };
}

/**
 * Why no start is in sight, and what to do about it.
 * @type {(view: View, lobby: Lobby) => string}
 */
function holdUp(view, { players, needed, members, awaited }) {
  const why = capital(view.round?.why ?? "");
  if (players < needed) return view.isMaker ? `${why}. Send the link, or add a bot` : why;
  const isOneTeam = players > 1 && members.every(({ team }) => team && team === members[0].team);
  const { last_team, fill_with_bots } = view.rules.round;
  if (isOneTeam && last_team && !fill_with_bots) {
    const orBot = view.isMaker ? ", or you can add a bot" : "";
    return `Everyone is in one team. Someone must choose another${orBot}`;
  }
  if (!awaited) return why;
  return awaited === view.me?.name
    ? "The match waits for you. Press Ready when your friends are here"
    : `Waiting for ${view.label(awaited)}, who made this match, to be ready`;
}

/**
 * How a round is won.
 * @param {View} view
 */
export function goalText({ briefing: { stages }, rules }) {
  const last = stages.at(-1)?.phases.at(-1);
  const route = stages.length > 1 ? `get through ${stages.map(({ name }) => name).join(", ")}` : "";
  const goals = [
    last && (route ? `${route}, and ${last}` : last),
    rules.round.last_team && "be the last team left",
  ];
  return `Goal: ${goals.filter(Boolean).join(", or ") || "stay alive"}.`;
}

/**
 * Only a team that is named for a colour is sure of it before the round starts.
 * @param {string} team
 */
function swatch(team) {
  const colour = TEAM_COLOURS.get(team);
  return colour !== undefined && h("i.swatch", { "--team": cssColour(colour) });
}

/**
 * The player comes first, so that they need not look for themselves in a crowd.
 * @param {View} view
 * @param {Lobby} lobby
 */
export function memberList(view, lobby) {
  const own = ownMember(view, lobby);
  const members = lobby.members.toSorted((a, b) => Number(b === own) - Number(a === own));
  const ready = members.filter((member) => member.ready).length;
  const unlisted = lobby.players - members.length;
  const inTeams = lobby.teams.length * (lobby.team_size ?? 0);
  const places = Math.min(view.rules.admission.places || Infinity, inTeams || Infinity);
  /** @type {(id: number) => boolean} */
  const isRemovable = (id) => view.isMaker && Boolean(view.cards.get(id)?.bot);
  const rows = members.map((member) =>
    h(
      "li",
      { "aria-current": member === own ? "true" : undefined },
      h(
        "span",
        {},
        h("bdi", {}, view.label(member.id)),
        member.sits_out && h("small.warn", {}, "sits out"),
      ),
      h("small", {}, member.team ? [swatch(member.team), spaced(member.team)] : []),
      h("small", {}, lobby.classes.length > 0 && member.class && spaced(member.class)),
      isRemovable(member.id)
        ? h("button", { name: "remove-bot", value: String(member.id) }, "Remove")
        : lobby.asks_ready &&
            (member.ready
              ? h("small.good", {}, icon("tick"), "ready")
              : h("small", {}, "not ready")),
    ),
  );
  return [
    h(
      "h2",
      {},
      counted(lobby.players, "player"),
      lobby.asks_ready && h("small", {}, ` ${ready} ready`),
    ),
    h("ul", {}, rows, unlisted > 0 && h("li", {}, `and ${unlisted} more`)),
    view.isMaker && lobby.players < places && botButtons(view, lobby),
    lobby.players > places &&
      h(
        "small",
        {},
        `A round has ${counted(places, "place")}. Whoever sits out watches, and goes first next time.`,
      ),
  ];
}

/**
 * A bot goes to the maker's own team, or to whichever the server finds for it.
 * @param {View} view
 * @param {Lobby} lobby
 */
function botButtons(view, lobby) {
  const team = ownMember(view, lobby)?.team;
  return h(
    "p.bots",
    {},
    h("button", { name: "add-bot", value: "" }, "Add a bot"),
    team && h("button", { name: "add-bot", value: team }, `Add a bot to ${spaced(team)}`),
  );
}

/**
 * A button's `name` and `value` say what it chooses. The empty team leaves that to the server.
 * @type {(name: string, value: string, isChosen: boolean) => Record<string, string>}
 */
const choice = (name, value, isChosen) => ({ name, value, "aria-pressed": String(isChosen) });

/**
 * @param {View} view
 * @param {Lobby} lobby
 */
export function teamChoice(view, lobby) {
  if (lobby.teams.length === 0) return null;
  const chosen = ownMember(view, lobby)?.team ?? null;
  const buttons = lobby.teams.map((team) => {
    const taken = lobby.members.filter((member) => member.team === team).length;
    return h(
      "button",
      choice("team", team, team === chosen),
      swatch(team),
      h("b", {}, capital(spaced(team))),
      h("small", {}, lobby.team_size === null ? taken : `${taken}/${lobby.team_size}`),
    );
  });
  const any = h("button", choice("team", "", chosen === null), h("b", {}, "Any team"));
  return h("fieldset.teams", {}, h("legend", {}, "Team"), any, buttons);
}

/**
 * @param {View} view
 * @param {Lobby} lobby
 */
export function classChoice(view, lobby) {
  if (lobby.classes.length === 0) return null;
  const buttons = lobby.classes.map((name) => {
    const kind = view.briefing.classes[name];
    const first = kind.loadout.at(0);
    return h(
      "button",
      choice("class", name, name === view.status?.class),
      h("b", {}, capital(spaced(name))),
      h("small", {}, classText(kind)),
      first && itemIcon(view.briefing, first.item),
    );
  });
  return h("fieldset.classes", {}, h("legend", {}, "Class"), buttons);
}

/**
 * What a class carries beyond what everyone does, and what it can do.
 * @param {Class} kind
 */
export function classText({ loadout, revive }) {
  const items = loadout.map(({ item, count }) => (count > 1 ? `${count} × ` : "") + spaced(item));
  const sentences = [
    items.length > 0 && `${capital(items.join(", "))}.`,
    revive && `Revives from ${revive.range} m.`,
  ];
  return sentences.filter(Boolean).join(" ") || "The usual kit.";
}
