// The HUD is described afresh on every frame, and `patch` changes only what differs on the page.
// Text becomes text nodes, so nothing that a player writes is ever read as markup.

/**
 * @typedef {Record<string, string | number | undefined>} Props Attributes, and CSS variables.
 * @typedef {{ tag: string, props: Props, children: Item[] }} Described
 * @typedef {Described | string} Item
 * @typedef {Item | number | false | null | undefined} Child One that is not there keeps its place.
 */

const SVG_TAGS = new Set(["svg", "path", "rect", "circle"]);

/** @type {WeakMap<Node, Item>} What each node shows at present. */
const shown = new WeakMap();

/**
 * @param {string} selector A tag and its classes, such as "li.row.down".
 * @param {Props} props
 * @param {(Child | Child[])[]} children
 * @returns {Described}
 */
export function h(selector, props = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const className = [...classes, props.class].filter(Boolean).join(" ");
  return {
    tag: tag || "div",
    props: { ...props, class: className || undefined },
    children: children.flat().map(itemOf),
  };
}

/** @type {(child: Child) => Item} */
const itemOf = (child) => (typeof child === "number" ? String(child) : child || "");

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function patch(parent, children) {
  const nodes = parent.childNodes;
  children.map(itemOf).forEach((item, at) => {
    let node = nodes[at];
    let before = node && shown.get(node);
    if (before === undefined || tagOf(before) !== tagOf(item)) {
      const fresh = create(item);
      if (node) node.replaceWith(fresh);
      else parent.append(fresh);
      [node, before] = [fresh, undefined];
    }
    if (typeof item !== "string") update(/** @type {HTMLElement} */ (node), item, before);
    else if (item !== before) node.textContent = item;
    shown.set(node, item);
  });
  while (nodes.length > children.length) parent.lastChild?.remove();
}

/** @type {(item: Item) => string | null} */
const tagOf = (item) => (typeof item === "string" ? null : item.tag);

/** @param {Item} item */
function create(item) {
  if (typeof item === "string") return document.createTextNode("");
  if (!SVG_TAGS.has(item.tag)) return document.createElement(item.tag);
  return document.createElementNS("http://www.w3.org/2000/svg", item.tag);
}

/**
 * @param {HTMLElement} element
 * @param {Described} item
 * @param {Item | undefined} before
 */
function update(element, item, before) {
  const old = typeof before === "object" ? before.props : {};
  for (const name of Object.keys({ ...old, ...item.props })) {
    const value = item.props[name];
    if (value === old[name]) continue;
    if (name.startsWith("--")) element.style.setProperty(name, String(value ?? ""));
    else if (value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, String(value));
  }
  patch(element, item.children);
}

/**
 * An element of index.html.
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new TypeError(`the page has no ${type.name} #${id}`);
  return element;
}
