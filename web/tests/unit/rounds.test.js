import assert from "node:assert/strict";
import { test } from "node:test";
import { watchable } from "../../play/game/camera.js";
import { bestHelp } from "../../play/game/offers.js";
import { survivors } from "../../play/game/survivors.js";
import { View } from "../../play/game/view.js";
import { classText, lobbyText } from "../../play/hud/lobby.js";
import { News } from "../../play/hud/news.js";
import { minutes, refusalText } from "../../play/hud/words.js";
import { TEAM_COLOURS, teamColour } from "../../play/render/outfits.js";

test("the lobby says what it waits for, and when the round starts once that is known", () => {
  const view = new View(false);
  view.receive({ is: "Round", value: { why: "the lobby needs 1 more player" } });
  const text = (lobby) => Object.values(lobbyText(view, lobby)).join("|");
  assert.equal(text({ starts: null, players: 1, needed: 2 }), "The lobby needs 1 more player|");
  assert.equal(text({ starts: 1300 }), "Waiting for everyone to be ready|Starts within 1:05");
  assert.match(text({ starts: 50, counting_down: true }), /\|Starting in 3$/);
});

test("a class is described by what it carries and what it can do", () => {
  const loadout = [
    { item: "machine_gun", count: 1 },
    { item: "bandage", count: 4 },
  ];
  const text = classText({ loadout, revive: { range: 12 } });
  assert.equal(text, "Machine gun, 4 × bandage. Revives from 12 m.");
  assert.equal(classText({ loadout: [], revive: null }), "The usual kit.");
});

test("a clock reads zero only when no time is left", () => {
  assert.deepEqual([0, 0.05, 59.5, 480].map(minutes), ["0:00", "0:01", "1:00", "8:00"]);
});

test("the downed and those who duel are still in the round", () => {
  const card = (team, state, duel = null) => ({ team, state, duel });
  const cards = [card("a", "alive"), card("a", "downed"), card("b", "dead", 7), card("c", "dead")];
  assert.deepEqual(survivors(cards), { players: 3, teams: 2 });
});

test("eight teams wear eight colours, whether or not they are named for them", () => {
  for (const teams of [[...TEAM_COLOURS.keys()], [..."abcdefgh"]]) {
    const view = new View(true);
    teams.forEach((team, id) => view.receive({ is: "Player", value: { id, team } }));
    assert.equal(new Set(teams.map((team) => teamColour(view, team))).size, 8);
  }
});

/** The view of player 0, who is dead. Player 1 is their teammate, and 2 and 3 are of other teams. */
function viewOfTheDead(teammate) {
  const view = new View(false);
  view.receive({ is: "Status", value: { id: 0 } });
  const mate = { comeback: { is: "Never" } };
  const cards = [
    { team: "players", state: "dead", mate },
    { team: "players", state: teammate, mate: teammate === "dead" ? mate : {} },
    { team: "red", state: "alive" },
    { team: "blue", state: "downed" },
  ];
  cards.forEach((card, id) => view.receive({ is: "Player", value: { id, online: true, ...card } }));
  return view;
}

test("the dead watch other teams only once their own is out", () => {
  const [playing, out] = [viewOfTheDead("alive"), viewOfTheDead("dead")];
  playing.receive({ is: "Following", value: 1 });
  assert.deepEqual(watchable(playing), [1]);
  assert.deepEqual(watchable(out), [], "the server has shown them nobody yet");
  out.receive({ is: "Following", value: 2 });
  assert.deepEqual(watchable(out), [2, 3]);
});

test("the one team of a co-op game is not called by its name", () => {
  const news = new News();
  const wiped = (team) => ({ is: "wiped", value: { team, reason: "all_dead" } });
  news.hear(viewOfTheDead("dead"), wiped("players"));
  news.hear(new View(true), wiped("players"));
  news.hear(new View(true), wiped("red"));
  const lines = news.feed.shown().map(({ text }) => text);
  assert.deepEqual(lines, ["Your team is out", "The team is out", "Team red is out"]);
});

test("an offer that a script refuses is shown with the script's reason, if it gave one", () => {
  const view = new View(false);
  const offer = { target: 1, kind: "treat", refusal: "not_allowed", reason: "Medics only" };
  view.receive({ is: "Offers", value: [offer] });
  assert.equal(bestHelp(view, 1, true), offer);
  assert.equal(refusalText(offer.refusal, offer), "Medics only");
  assert.equal(refusalText(offer.refusal, { reason: null }), "The rules do not allow that");
});
