// The columns that several tables have.

/**
 * @template T
 * @param {string} title @param {string} unit @param {(row: T) => number | undefined} amount @param {(amount: number) => string} format
 * @returns {Column<T>}
 */
const amountColumn = (title, unit, amount, format) => ({
  title, unit, value: row => amount(row) ?? '', cell: row => { const value = amount(row); return value === undefined ? '' : format(value); },
});

/** @template T @param {string} title @param {(row: T) => string | undefined} text @returns {Column<T>} */
const textColumn = (title, text) => ({ title, kind: 'plain', value: row => text(row) ?? '' });

/** @template T @param {string} title @param {(row: T) => Item | undefined} itemOf @returns {Column<T>} */
const itemColumn = (title, itemOf) => ({
  title,
  kind: 'name',
  value: row => { const item = itemOf(row); return item ? label(item) : ''; },
  cell: row => { const item = itemOf(row); return item && itemLink(item); },
});

/** @template T @param {(row: T) => Item} itemOf @returns {Column<T>} */
const kindColumn = itemOf => ({ title: 'Kind', value: row => itemOf(row).type ?? itemOf(row).kind, cell: row => badge(itemOf(row)) });

/** @template T @param {string} title @param {(row: T) => At} atOf @returns {Column<T>} */
const placeColumn = (title, atOf) => ({ title, kind: 'at', value: row => fileAndLine(atOf(row)), cell: row => place(atOf(row)) });

/** For nodes of any kind. @template T @param {(row: T) => Item} itemOf @returns {Column<T>[]} */
const nodeColumns = itemOf => [
  itemColumn('Name', itemOf),
  kindColumn(itemOf),
  textColumn('Repository', row => itemOf(row).repo),
  textColumn('Cluster', row => itemOf(row).cluster),
  amountColumn('CPUs', '', row => itemOf(row).cores, number),
  amountColumn('Memory', 'bytes', row => itemOf(row).bytes, bytes),
  amountColumn('Timeout', 'seconds', row => itemOf(row).timeout, lengthOfTime),
];

/** @param {Item} item */
const itself = item => item;
