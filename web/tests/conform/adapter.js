// The players' page without its screen, as a COMMAND for `secondwind-sim conform`.
//
// node --experimental-websocket --import ./tests/unit/setup.js tests/conform/adapter.js

import { createInterface } from "node:readline";
import { circleAt } from "../../play/game/ring.js";
import { Session } from "../../play/game/session.js";
import { BLOCK } from "../../play/game/terrain.js";

const BLOCK_NAMES = new Map(Object.entries(BLOCK).map(([name, number]) => [number, name]));

/** One connection, and what its session has handed over so far. */
class Connection {
  controls = { x: 0, z: 0, jump: false, sprint: false, yaw: 0, pitch: 0 };
  closed = null;
  outcomes = [];
  events = [];
  notices = [];
  matchCode = null;

  constructor({ address, name, secret, display_name, spectate, match_code, ticket }) {
    globalThis.location = new URL(address.replace("ws:", "http:"));
    const profile = {
      display_name,
      spectate,
      match_code,
      world: null,
      private: false,
      ticket,
      holds_lobby: false,
      avoid: [],
    };
    this.session = new Session(
      { name, secret: [...Buffer.from(secret, "hex")], profile },
      {
        controls: () => this.controls,
        onMessage: ({ is, value }) => {
          if (is === "Event") this.events.push(value.event.is);
          if (is === "Notice") this.notices.push(value);
          if (is === "Match") this.matchCode = value;
        },
        onCue() {},
        onSnapshot() {},
        onClose: ({ why }) => (this.closed = why),
      },
    );
  }

  request(request) {
    const place = this.outcomes.push(null) - 1;
    this.session.request(request, ({ is, value }) => {
      this.outcomes[place] = [is.toLowerCase(), value].join(" ").trim();
    });
  }

  report(cells) {
    const { view } = this.session;
    if (!view.isReady) return { closed: this.closed, playing: false };
    const { status, briefing } = view;
    const player = ({ id, name, state, team }) => [
      name,
      { state, team, display_name: view.label(id) },
    ];
    const entity = ({ entity: { id, look, kind, pos, stance } }) => {
      const names = { npc: briefing.npcNames, item: briefing.itemNames }[look];
      return [id, { look, kind: names?.[kind], position: pos, stance }];
    };
    const offer = ({ target, kind, refusal, advised }) => ({ target, kind, refusal, advised });
    return {
      closed: this.closed,
      playing: !this.closed,
      tick: view.tick,
      input: view.prediction.batch().newest,
      position: view.position,
      health: status?.health,
      items: Object.fromEntries(
        status?.inventory.map(({ item }) => [item, view.countOf(item)]) ?? [],
      ),
      seconds_left: status?.page?.seconds_left,
      players: Object.fromEntries([...view.cards.values()].map(player)),
      entities: Object.fromEntries([...view.tracks.values()].map(entity)),
      blocks: cells.map((cell) => BLOCK_NAMES.get(view.terrain.blockAt(...cell))),
      outcomes: this.outcomes,
      events: this.events,
      notices: this.notices,
      offers: view.offers.map(offer),
      following: view.following,
      lobby_players: view.lobby?.players,
      ring_radius: view.ring && circleAt(view.ring, view.tick).radius,
      match_code: this.matchCode,
    };
  }
}

function requestOf(written) {
  if (typeof written === "string") return { is: written };
  const [[is, value]] = Object.entries(written);
  return { is, value };
}

console.log(JSON.stringify({ adapter: 1, lacks: ["quic"] }));
let connection;
for await (const line of createInterface({ input: process.stdin })) {
  const action = JSON.parse(line);
  if (action.do === "connect" || action.do === "quit") connection?.session.leave();
  if (action.do === "connect") connection = new Connection(action);
  if (action.do === "hold") connection.controls = action.controls;
  if (action.do === "request") connection.request(requestOf(action.request));
  if (action.do === "report") console.log(JSON.stringify(connection.report(action.cells)));
  if (action.do === "take_offer") {
    const { offers } = connection.session.view;
    connection.request(offers.find((it) => it.target === action.target && it.advised).request);
  }
}
process.exit();
