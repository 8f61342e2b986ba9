// The elements that several views use. Strings only ever become text nodes.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} E
 * @param {E} element @param {Attributes} attributes @param {(Child | Child[])[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag @param {Attributes} attributes @param {...(Child | Child[])} children
 */
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/** @param {string} tag @param {Attributes} attributes @param {...(Child | Child[])} children */
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** @param {Item} item @param {...(Child | Child[])} children */
const itemLink = (item, ...children) =>
  html('a', { href: address({ node: item.id }) }, ...(children.length ? children : [label(item)]));

/** @param {Item} item */
const badge = item => html('span', { class: 'badge', 'data-kind': item.kind }, item.type ?? words(item.kind));

/** A file and line, as one piece of text. When space is short, its start gives way. @param {At} at */
const place = at => html('span', { class: 'place', title: fileAndLine(at) }, html('bdi', {}, fileAndLine(at)));

/** Shows text in backticks as code. @param {string} text @returns {Child[]} */
const prose = text => text.split(/`([^`]*)`/).map((part, index) => (index % 2 ? html('code', {}, part) : part));

/** @param {string} title @param {Child} aside @param {...(Child | Child[])} children */
const card = (title, aside, ...children) =>
  html('section', { class: 'card' }, html('header', {}, html('h2', {}, title), html('p', {}, aside)), ...children);

/** A bar on which a line marks the limit. @param {number} value @param {number} limit @param {string} caption */
function gauge(value, limit, caption) {
  const level = value > limit ? 'over' : value > 0.9 * limit ? 'near' : 'under';
  const bar = html('span', { class: `bar marked ${level}`, 'aria-hidden': 'true' });
  const scale = Math.max(value, limit) || 1;
  bar.style.setProperty('--value', String(value / scale));
  bar.style.setProperty('--limit', String(limit / scale));
  return html('span', { class: 'gauge' }, html('span', {}, caption), bar);
}

/** @param {string} title @param {...(Child | Child[])} below */
const heading = (title, ...below) =>
  html('header', { class: 'heading' }, html('p', { class: 'trail' }, html('a', { href: address({}) }, 'Overview')), html('h1', {}, title), ...below);
