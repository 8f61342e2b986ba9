// The first view: the instance against its limits.

/** @returns {View} */
function overviewView() {
  const title = data.instance ?? 'Prow configuration';
  const limit = data.max_concurrency && `plank runs at most ${counted(data.max_concurrency, 'job')} at once`;
  const content = [
    html('header', { class: 'heading' }, html('p', { class: 'eyebrow' }, 'Dependency report'), html('h1', {}, title), focusNote()),
    totals(),
    html('div', { class: 'cards' },
      poolCard('cluster', 'Clusters', limit || ''),
      poolCard('queue', 'Queues', ''),
      startsCard(),
      configMapCard(),
      buildCard(),
      findingsCard(),
      unusedCard()),
  ];
  return { title, content };
}

function focusNote() {
  const ids = [...data.focus?.jobs ?? [], ...data.focus?.uses ?? []];
  const links = ids.flatMap(id => itemsById.get(id) ?? []).map(item => itemLink(item, item.id));
  return links.length > 0 && html('p', { class: 'trail' }, 'Narrowed to', links);
}

function totals() {
  const kinds = ['job', 'repo', 'preset', 'secret', 'service-account', 'image', 'build', 'dashboard', 'file'];
  return html('nav', { class: 'totals', 'aria-label': 'Browse by kind' }, kinds.map(kind => {
    const count = itemsByKind.get(kind)?.length ?? 0;
    return count > 0 && html('a', { href: address({ q: '', kind }), 'data-kind': kind },
      html('strong', {}, number(count)), html('span', {}, plural(count, words(kind))));
  }));
}

/** @param {Item} queue */
function capacityText({ capacity }) {
  if (capacity === undefined) return 'not defined';
  return capacity < 0 ? 'no limit' : capacity === 0 ? 'closed' : `${number(capacity)} at once`;
}

/** Worst-case demand, against what there is if that is known. @param {Item} pool @param {'cpu' | 'memory'} resource */
function loadGauge(pool, resource) {
  const [load, format] = [pool[resource], resource === 'cpu' ? number : bytes];
  if (!load || !(load.demand || load.available)) return html('span', { class: 'quiet' }, '–');
  const demand = format(load.demand) + (pool.unlimited_jobs && load.demand ? '+' : '');
  if (load.available === undefined) return html('span', {}, demand);
  return fill(gauge(load.demand, load.available, `${demand} of ${format(load.available)}`), { title: `limited by ${load.limited_by}` }, []);
}

/** @param {string} kind @param {string} title @param {string} aside */
function poolCard(kind, title, aside) {
  const pools = [...itemsByKind.get(kind) ?? []].sort((a, b) => jobTotal(b) - jobTotal(a));
  if (!pools.length) return null;

  /** @param {Item} pool */
  function jobs(pool) {
    const total = jobTotal(pool);
    if (pool.capacity !== undefined && pool.capacity >= 0) {
      return fill(gauge(total, pool.capacity, `${number(total)} for ${counted(pool.capacity, 'slot')}`), { class: 'gauge waiting' }, []);
    }
    const bar = html('span', { class: 'bar', 'aria-hidden': 'true' });
    bar.style.setProperty('--value', String(total / (jobTotal(pools[0]) || 1)));
    return html('span', { class: 'gauge' }, html('span', {}, number(total), kind === 'queue' && `, ${capacityText(pool)}`), bar);
  }

  /** @param {Item} pool */
  const row = pool => html('li', { class: 'pool' }, itemLink(pool), jobs(pool), loadGauge(pool, 'cpu'), loadGauge(pool, 'memory'));
  const columns = ['Name', 'Jobs', 'CPUs at worst', 'Memory at worst'].map(column => html('span', {}, column));
  const [pager, rows] = pagedList(kind, pools, { size: 8, row, text: pool => pool.name });
  return card(title, aside, pager, html('div', { class: 'pool columns' }, columns), rows,
    pools.some(pool => pool.unlimited_jobs) && html('p', { class: 'legend' }, '+ Some jobs have no limit, and are counted as one run each.'));
}

function startsCard() {
  const { cron, interval } = data.periodic_starts;
  const sums = cron.map((starts, hour) => starts + interval[hour]);
  const most = Math.max(...sums);
  if (most === 0) return null;
  /** @param {number} starts */
  const roughly = starts => number(starts < 10 ? starts : Math.round(starts));
  const bars = sums.map((sum, hour) => {
    const label = `${clock(hour)}: ${number(cron[hour])} by cron, ${number(interval[hour])} by interval`;
    const bar = html('a', { href: address({ q: '', hour: String(hour) }), title: label, 'aria-label': label },
      html('span', { class: 'peak' }, hour === sums.indexOf(most) && roughly(sum)),
      html('span', { class: 'cron' }), html('span', { class: 'interval' }),
      html('span', { class: 'hour' }, hour % 3 === 0 && clock(hour)));
    bar.style.setProperty('--cron', String(cron[hour] / most));
    bar.style.setProperty('--interval', String(interval[hour] / most));
    return bar;
  });
  return card('Periodic starts by hour', `up to ${roughly(sums.reduce((a, b) => a + b))} on an average day, in UTC`,
    html('div', { class: 'hours' }, bars),
    html('p', { class: 'legend' }, html('span', { class: 'cron' }), 'by cron', html('span', { class: 'interval' }), 'by interval, spread evenly'));
}

function configMapCard() {
  const limit = data.config_map_limit;
  /** @param {ConfigMap} map */
  const row = map => html('li', { class: 'config-map' },
    html('p', {}, map.name, html('span', { class: 'quiet' }, ` ${map.cluster}/${map.namespace}, ${counted(map.files, 'file')}`)),
    gauge(map.bytes, limit, `${bytes(map.bytes)}, ${number(100 * map.bytes / limit)}%`));
  const maps = [...data.config_maps].sort((a, b) => b.bytes - a.bytes);
  return maps.length > 0 && card('ConfigMaps', `each holds at most ${bytes(limit)}`, pagedList('maps', maps, { size: 6, row }));
}

function buildCard() {
  /** @param {Item} build */
  const row = build => html('li', { class: 'entry' }, badge(build), itemLink(build),
    html('span', { class: 'quiet' }, `${number(build.deleted_with_it?.length ?? 0)} deleted with it, ${number(build.left_behind?.length ?? 0)} left`));
  const builds = [...itemsByKind.get('build') ?? []].sort((a, b) => (b.deleted_with_it?.length ?? 0) - (a.deleted_with_it?.length ?? 0));
  return builds.length > 0 && card('Builds', 'what happens to their BuildRuns on deletion', pagedList('builds', builds, { size: 8, row, text: build => build.name }));
}

function findingsCard() {
  const counts = [...groupBy(data.findings, finding => finding.severity)].map(([severity, found]) => counted(found.length, severity));
  if (!counts.length) return card('Findings', '', html('p', { class: 'nothing' }, 'No errors or warnings.'));
  /** @param {Finding[]} found */
  const row = found => html('li', { class: 'entry' },
    html('span', { class: `severity ${found[0].severity}` }, found[0].severity),
    html('p', {}, html('a', { href: address({ rule: found[0].rule }) }, found[0].rule), html('span', { class: 'quiet example' }, prose(found[0].message))),
    html('strong', {}, number(found.length)));
  const rules = [...groupBy(data.findings, finding => finding.rule).values()]
    .sort((a, b) => a[0].severity.localeCompare(b[0].severity) || b.length - a.length);
  return card('Findings', html('a', { href: address({ rule: '' }) }, counts.join(', ')), pagedList('rules', rules, { size: 6, row }));
}

/** The findings of one rule, or of all. @param {string} rule @returns {View} */
function findingsView(rule) {
  const findings = data.findings.filter(finding => !rule || finding.rule === rule);
  const title = rule || 'Findings';
  const content = [
    html('header', { class: 'heading' }, html('p', { class: 'trail' }, html('a', { href: '#' }, 'Overview')), html('h1', {}, title)),
    card(counted(findings.length, 'finding'), '', findingList(findings, 25)),
  ];
  return { title, content };
}

function unusedCard() {
  const items = data.unused.nodes.flatMap(id => itemsById.get(id) ?? []);
  /** @param {Item} item */
  const row = item => html('li', { class: 'entry' }, badge(item), itemLink(item), place(item));
  const [title, aside] = data.unused.certain ? ['Unused', 'no job depends on these'] : ['Not used here', 'jobs not shown, such as in-repo ones, may use these'];
  return items.length > 0 && card(title, aside, pagedList('unused', items, { size: 8, row, text: item => item.id }));
}
