// Search results. With no words, this lists every node of a kind.

/** Exact names first, then those that hold the words; the shorter before the longer. @param {string} query */
function search(query) {
  const terms = termsOf(query);
  if (!terms.length) return data.nodes;
  const whole = terms.join(' ');
  /** @param {Item} item */
  const rank = ({ id, name }) => ([name.toLowerCase(), id.toLowerCase()].includes(whole) ? 0 : hasTerms(name, terms) ? 1 : 2);
  return data.nodes
    .filter(item => hasTerms(`${item.id} ${item.type ?? ''} ${item.repo ?? ''}`, terms))
    // A context mostly has its job's name, and the job is what is looked for.
    .map(item => ({ item, rank: rank(item) + (item.kind === 'context' ? 1.5 : 0) }))
    .sort((a, b) => a.rank - b.rank || a.item.name.length - b.item.name.length)
    .map(({ item }) => item);
}

/** @param {URLSearchParams} parameters @returns {View} */
function searchView(parameters) {
  const [query, kind, hour] = ['q', 'kind', 'hour'].map(name => parameters.get(name) ?? '');
  const found = search(query).filter(item => !hour || item.start_hours?.includes(Number(hour)));
  const byKind = groupBy(found, item => item.kind);
  const shown = kind ? byKind.get(kind) ?? [] : found;

  /** @param {string} wanted @param {string} text @param {number} count */
  const tab = (wanted, text, count) => html('a',
    { href: address({ q: query, ...(hour && { hour }), kind: wanted }), 'aria-current': String(wanted === kind), 'data-kind': wanted },
    text, html('span', {}, number(count)));
  const tabs = [...itemsByKind.keys()].filter(each => byKind.has(each) || each === kind)
    .map(each => tab(each, plural(2, words(each)), byKind.get(each)?.length ?? 0));

  const title = hour ? `Started by cron in the hour from ${clock(Number(hour))} UTC`
    : query.trim() ? `Results for “${query.trim()}”` : `All ${plural(2, words(kind || 'node'))}`;
  const content = [
    html('header', { class: 'heading' }, html('h1', {}, title)),
    html('nav', { class: 'tabs', 'aria-label': 'Kinds' }, tab('', 'all', found.length), tabs),
    html('section', { class: 'card results' },
      shown.length ? table('results', shown, resultColumns, 50) : html('p', { class: 'nothing' }, 'Nothing matches.')),
  ];
  return { title, content };
}

/** @type {Column<Item>[]} */
const resultColumns = [
  ...nodeColumns(itself),
  amountColumn('Jobs', '', jobCount, number),
  placeColumn('At', itself),
];
