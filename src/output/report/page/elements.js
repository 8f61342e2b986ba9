// Words, numbers and the elements that several views use. Strings only ever become text nodes.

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

const numberFormat = new Intl.NumberFormat('en', { maximumFractionDigits: 1 });

/** @param {number} value */
const number = value => numberFormat.format(value);

/** @param {string} name A kind of node or edge. */
const words = name => name.replaceAll('-', ' ');

/** @param {number} count @param {string} noun */
const plural = (count, noun) => (count === 1 ? noun : noun.replace(/ss$/, 'sse').replace(/y$/, 'ie') + 's');

/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${number(count)} ${plural(count, noun)}`;

/** @param {number} size */
function bytes(size) {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];
  const power = Math.min(Math.floor(Math.log2(Math.max(size, 1)) / 10), units.length - 1);
  return `${number(size / 1024 ** power)} ${units[power]}`;
}

/** @param {number} hour */
const clock = hour => `${String(hour).padStart(2, '0')}:00`;

/** @param {Record<string, string>} parameters */
const address = parameters => `#${String(new URLSearchParams(parameters)).replaceAll('%2F', '/')}`;

/** @param {Item} item @param {...(Child | Child[])} children */
const itemLink = (item, ...children) =>
  html('a', { href: address({ node: item.id }) }, ...(children.length ? children : [item.name]));

/** @param {Item} item */
const badge = item => html('span', { class: 'badge', 'data-kind': item.kind }, item.type ?? words(item.kind));

/** A file and line. When space is short, the folders give way first. @param {At} at */
function place({ file, line }) {
  if (!file) return html('span', { class: 'place' });
  const cut = file.lastIndexOf('/') + 1;
  return html('span', { class: 'place', title: `${file}:${line}` },
    html('span', { class: 'folders' }, file.slice(0, cut)), html('span', {}, file.slice(cut)), `:${line}`);
}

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

/** Each list's page and filter, so that going back finds it as it was left. @type {Map<string, {page: number, filter: string}>} */
const listStates = new Map();

/**
 * A list of any length at a fixed cost: one page of rows, and controls if there are more.
 * @template T
 * @param {string} name Tells the list from the others of its view.
 * @param {T[]} values
 * @param {{size: number, row: (value: T) => Element, text?: (value: T) => string, shown?: (values: T[], rows: Element[]) => void}} how
 *   With `text`, the list can be filtered.
 */
function pagedList(name, values, { size, row, text, shown }) {
  const key = `${location.hash} ${name}`;
  const state = listStates.get(key) ?? { page: 0, filter: '' };
  listStates.set(key, state);

  const rows = html('ul', { class: 'rows' });
  const range = html('span', { class: 'range', 'aria-live': 'polite' });
  const previous = html('button', { type: 'button', 'aria-label': 'Previous page' }, '‹');
  const next = html('button', { type: 'button', 'aria-label': 'Next page' }, '›');
  const filter = html('input', { type: 'search', placeholder: 'Filter', 'aria-label': 'Filter', value: state.filter });

  /** @param {number} wanted */
  function turnTo(wanted) {
    const terms = termsOf(state.filter);
    const kept = text && terms.length ? values.filter(value => hasTerms(text(value), terms)) : values;
    const last = Math.max(Math.ceil(kept.length / size) - 1, 0);
    state.page = Math.min(Math.max(wanted, 0), last);
    const first = state.page * size;
    const page = kept.slice(first, first + size);
    rows.replaceChildren(...page.map(row));
    range.textContent = kept.length ? `${number(first + 1)}–${number(first + page.length)} of ${number(kept.length)}` : 'no match';
    // A button that is really disabled would lose the keyboard's focus.
    previous.setAttribute('aria-disabled', String(state.page === 0));
    next.setAttribute('aria-disabled', String(state.page === last));
    shown?.(page, [...rows.children]);
  }

  previous.onclick = () => turnTo(state.page - 1);
  next.onclick = () => turnTo(state.page + 1);
  filter.oninput = () => {
    state.filter = filter.value;
    turnTo(0);
  };
  turnTo(state.page);
  return [values.length > size && html('div', { class: 'pager' }, text && filter, range, previous, next), rows];
}

/** @param {Finding[]} findings @param {number} size */
function findingList(findings, size) {
  /** @param {Finding} finding */
  function row(finding) {
    const item = itemsById.get(finding.node ?? '');
    return html('li', { class: 'finding' },
      html('span', { class: `severity ${finding.severity}` }, finding.severity),
      html('div', {},
        html('p', {}, prose(finding.message)),
        finding.help && html('p', { class: 'quiet' }, prose(finding.help)),
        html('p', { class: 'trail' }, html('span', {}, finding.rule), place(finding), item && itemLink(item))));
  }
  /** @param {Finding} finding */
  const text = ({ severity, rule, message, file, node }) => [severity, rule, message, file, node].join(' ');
  return pagedList('findings', findings, { size, row, text });
}
