// The items that the number keys choose among.

/** @import { View } from "./view.js" */

/**
 * Each item once, but for worn armour and for ammunition, which is shown with its weapon.
 * @param {View} view
 */
export function beltOf(view) {
  const { items } = view.briefing;
  const ammunition = new Set(Object.values(items).map((item) => item.weapon?.ammo));
  const stacks = (view.status?.inventory ?? []).filter(({ item, equipped }) => {
    const isWorn = equipped && items[item]?.armour;
    return !isWorn && (items[item]?.weapon || !ammunition.has(item));
  });
  return [...new Set(stacks.map((stack) => stack.item))];
}
