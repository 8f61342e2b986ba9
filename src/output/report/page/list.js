// Lists of any length at a fixed cost: one page of rows, unless all are asked for.

/**
 * @template T
 * @typedef {{title: string, value: (row: T) => string | number, cell?: (row: T) => Child | Child[], unit?: string, kind?: string}} Column
 *   The value is what is filtered, sorted and exported, and a number is in the `unit`. The kind is the cells' class.
 */

const collator = new Intl.Collator('en', { numeric: true });

/** @param {string} text @param {Attributes} attributes @param {() => void} onclick */
const button = (text, attributes, onclick) => Object.assign(html('button', { type: 'button', ...attributes }, text), { onclick });

/**
 * The controls that filter and page a list. Its state is in the address, as `NAME.filter` and `NAME.page`.
 * @template T
 * @param {string} name Tells the list from the others of its view.
 * @param {{values: () => T[], text: (value: T) => string, size: number, show: (page: T[]) => void}} how
 */
function pager(name, { values, text, size, show }) {
  const [filterKey, pageKey] = [`${name}.filter`, `${name}.page`];
  const range = html('span', { class: 'range', 'aria-live': 'polite' });
  const filter = html('input', { type: 'search', placeholder: 'Filter', 'aria-label': 'Filter', value: currentParameters().get(filterKey) ?? '' });
  let [page, last] = [0, 0];
  /** @param {number} wanted */
  const turnTo = wanted => update({ [pageKey]: wanted > 0 ? String(Math.min(wanted, last) + 1) : '' });
  const previous = button('‹', { class: 'step', 'aria-label': 'Previous page' }, () => turnTo(page - 1));
  const next = button('›', { class: 'step', 'aria-label': 'Next page' }, () => turnTo(page + 1));
  const showsAll = () => currentParameters().get(pageKey) === 'all';
  const all = button('All', {}, () => update({ [pageKey]: showsAll() ? '' : 'all' }));

  function kept() {
    const terms = termsOf(filter.value);
    return terms.length ? values().filter(value => hasTerms(text(value), terms)) : values();
  }

  function refresh() {
    const matching = kept();
    const length = showsAll() ? matching.length || 1 : size;
    last = Math.max(Math.ceil(matching.length / length) - 1, 0);
    page = Math.min(Math.max((parseInt(currentParameters().get(pageKey) ?? '') || 1) - 1, 0), last);
    const shown = matching.slice(page * length, (page + 1) * length);
    range.textContent = shown.length ? `${number(page * length + 1)}–${number(page * length + shown.length)} of ${number(matching.length)}` : 'no match';
    // A button that is really disabled would lose the keyboard's focus.
    previous.setAttribute('aria-disabled', String(page === 0));
    next.setAttribute('aria-disabled', String(page === last));
    all.setAttribute('aria-pressed', String(showsAll()));
    show(shown);
  }

  /** Goes to the first page, unless the changes say otherwise. @param {Record<string, string>} changes */
  function update(changes) {
    remember({ [pageKey]: showsAll() ? 'all' : '', ...changes });
    refresh();
  }

  filter.oninput = () => update({ [filterKey]: filter.value });
  refresh();
  const isLong = values().length > size || filter.value !== '';
  return { controls: isLong ? [filter, range, previous, next] : [], all: isLong && all, kept, update };
}

/**
 * A table that can be filtered, sorted, seen whole, copied and downloaded. Its order is `NAME.sort` in the address.
 * @template T
 * @param {string} name @param {T[]} values @param {Column<T>[]} allColumns Those without any value are left out.
 * @param {number} size
 */
function table(name, values, allColumns, size) {
  const columns = allColumns.filter(column => values.some(value => column.value(value) !== ''));
  const sortKey = `${name}.sort`;
  /** @param {Column<T>} column */
  const direction = ({ title }) => [`-${title}`, '', title].indexOf(currentParameters().get(sortKey) ?? '') - 1;
  const sortingColumn = () => columns.find(column => Math.abs(direction(column)) === 1);

  function sorted() {
    const column = sortingColumn();
    if (!column) return values;
    const [sign, keyed] = [direction(column), values.map(value => ({ value, key: column.value(value) }))];
    keyed.sort(({ key: a }, { key: b }) => sign * (column.unit === undefined ? collator.compare(String(a), String(b)) : Number(a) - Number(b)));
    return keyed.map(({ value }) => value);
  }

  /** @param {Column<T>} column */
  const classOf = ({ unit, kind }) => kind ?? (unit === undefined ? '' : 'amount');
  /** @param {T} value */
  const row = value => html('tr', {}, columns.map(column =>
    html('td', { class: classOf(column), 'data-title': column.title }, column.cell ? column.cell(value) : String(column.value(value)))));
  const headers = columns.map(column => html('th', { class: classOf(column), scope: 'col' }, button(column.title, {}, () => {
    // Of amounts, the largest are wanted first.
    const descends = column === sortingColumn() ? direction(column) === 1 : column.unit !== undefined;
    list.update({ [sortKey]: `${descends ? '-' : ''}${column.title}` });
  })));
  const body = html('tbody', { class: 'rows' });

  /** @param {T[]} page */
  function show(page) {
    body.replaceChildren();
    fill(body, {}, [page.map(row)]);
    columns.forEach((column, index) => headers[index].setAttribute('aria-sort', ['descending', 'none', 'ascending'][direction(column) + 1] ?? 'none'));
  }

  const list = pager(name, { values: sorted, text: value => columns.map(column => column.value(value)).join(' '), size, show });
  const exported = () => [
    columns.map(({ title, unit }) => (unit ? `${title} (${unit})` : title)),
    ...list.kept().map(value => columns.map(column => column.value(value))),
  ];
  const copy = button('Copy', { title: 'Copy all matching rows' }, () => {
    copy.textContent = copyRows(exported()) ? 'Copied' : 'Not copied';
    setTimeout(() => (copy.textContent = 'Copy'), 1500);
  });
  const download = button('CSV', { title: 'Download all matching rows' }, () => downloadRows(name, exported()));
  return [
    html('div', { class: 'pager' }, list.controls, list.all, copy, download),
    html('div', { class: 'scroller' }, html('table', {}, html('thead', {}, html('tr', {}, headers)), body)),
  ];
}
