// Numbers, amounts and names as text.

const numberFormat = new Intl.NumberFormat('en', { maximumFractionDigits: 1 });
const fineFormat = new Intl.NumberFormat('en', { maximumFractionDigits: 3 });

/** @param {number} value */
const number = value => (value < 1 ? fineFormat : numberFormat).format(value < 1000 ? value : Math.round(value));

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

/** @param {number} seconds */
function lengthOfTime(seconds) {
  const parts = [[Math.floor(seconds / 3600), 'h'], [Math.floor(seconds / 60) % 60, 'm'], [seconds < 3600 ? seconds % 60 : 0, 's']];
  return parts.filter(([count]) => count).map(part => part.join('')).join('') || '0s';
}

/** @param {At} at */
const fileAndLine = ({ file, line }) => (file ? `${file}:${line}` : '');

/** A Tide query has only a number for a name. @param {Item} item */
const label = ({ name, asks }) => (asks ? `Query ${name}: ${asks[0]?.replaceAll('`', '') ?? 'any pull request'}` : name);
