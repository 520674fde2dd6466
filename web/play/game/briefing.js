// The world's rules and content, as the server explains them on joining.

/**
 * @typedef {{ speed: number, range: number, blast_radius: number | null }} Shot
 * @typedef {object} Weapon
 * @property {number} cooldown_seconds
 * @property {string | null} ammo
 * @property {boolean} sidearm
 * @property {boolean} suppresses
 * @property {Shot | null} shot
 *
 * @typedef {object} Item
 * @property {number | null} durability
 * @property {Weapon | null} weapon
 * @property {object | null} armour
 * @property {{ stops_bleeding: boolean, blood: object?, resilience: object? } | null} treatment
 * @property {{ seconds: number } | null} revive
 *
 * @typedef {{ health: number, speed: number, finisher: boolean, pins: boolean, weapon: Weapon | null }} Npc
 * @typedef {{ seconds: number, range: number, cooldown_seconds: number }} Cast
 * @typedef {{ revive: Cast | null, loadout: { item: string, count: number }[] }} Class
 *
 * @typedef {object} Briefing
 * @property {string} world
 * @property {number} border
 * @property {[number, number, number]} spawn
 * @property {{ name: string, phases: string[] }[]} stages
 * @property {{ width: number, height: number, eyes: number }} body
 * @property {Record<string, Record<string, any>>} rules By group and key, as in defaults.toml.
 * @property {Record<string, Item>} items
 * @property {Record<string, Npc>} npcs
 * @property {Record<string, Class>} classes
 * @property {string[]} itemNames A snapshot names an item by its place in this list.
 * @property {string[]} npcNames
 */

/**
 * @param {string} json
 * @returns {Briefing}
 */
export function readBriefing(json) {
  const briefing = JSON.parse(json);
  return {
    ...briefing,
    itemNames: Object.keys(briefing.items).sort(),
    npcNames: Object.keys(briefing.npcs).sort(),
  };
}

/** @param {Briefing["rules"]} rules */
export function hasLobby({ round }) {
  const waits = round.min_players > 0 || round.ready_seconds > 0 || round.countdown_seconds > 0;
  return round.enabled && waits;
}
