// The items that the number keys choose among.

/** @import { View } from "./view.js" */

/**
 * An item keeps its slot for as long as it is carried, so that its key means the same all through a
 * fight. One that has gone leaves a gap, which the next new item fills.
 * @param {(string | null)[]} before
 * @param {View} view
 */
export function arrangeBelt(before, view) {
  const carried = beltItems(view);
  const added = carried.filter((item) => !before.includes(item));
  const slots = before.map((item) => (item && carried.includes(item) ? item : added.shift()));
  return [...slots, ...added].map((item) => item ?? null);
}

/**
 * Each item once, but for worn armour and for ammunition, which is shown with its weapon.
 * @param {View} view
 */
function beltItems(view) {
  const { items } = view.briefing;
  const ammunition = new Set(Object.values(items).map((item) => item.weapon?.ammo));
  const stacks = (view.status?.inventory ?? []).filter(({ item, equipped }) => {
    const isWorn = equipped && items[item]?.armour;
    return !isWorn && (items[item]?.weapon || !ammunition.has(item));
  });
  return [...new Set(stacks.map((stack) => stack.item))];
}
