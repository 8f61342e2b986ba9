// The first view: the instance against its limits.

/** @returns {View} */
function overviewView() {
  const title = data.instance ?? 'Prow configuration';
  const limit = data.max_concurrency && `plank runs at most ${counted(data.max_concurrency, 'job')} at once`;
  const content = [
    html('header', { class: 'heading' }, html('p', { class: 'eyebrow' }, 'Dependency report'), html('h1', {}, title), focusNote()),
    totals(),
    html('div', { class: 'cards' },
      clusterCard(limit || ''),
      queueCard(),
      loadCard(simulation?.total),
      heaviestCard(() => true),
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
  return links.length > 0 && html('p', { class: 'trail' }, 'Narrowed to', links, 'Clusters, queues and load are those of the whole project; other counts are of what is shown.');
}

function totals() {
  const kinds = ['job', 'repo', 'preset', 'secret', 'service-account', 'image', 'build', 'dashboard', 'file'];
  return html('nav', { class: 'totals', 'aria-label': 'Browse by kind' }, kinds.map(kind => {
    const count = itemsByKind.get(kind)?.length ?? 0;
    return count > 0 && html('a', { href: address({ q: '', kind }), 'data-kind': kind },
      html('strong', {}, number(count)), html('span', {}, plural(count, words(kind)), data.focus && ' shown'));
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

/** @param {string} title @param {'cpu' | 'memory'} resource @returns {Column<Item>} */
function peakColumn(title, resource) {
  const format = resource === 'cpu' ? number : bytes;
  /** @param {Item} pool */
  function cell(pool) {
    const { peak = 0, limit } = poolOf(pool)?.[resource] ?? {};
    return limit === undefined ? peak > 0 && format(peak) : gauge(peak, limit, `${format(peak)} of ${format(limit)}`);
  }
  return { title, unit: resource === 'cpu' ? '' : 'bytes', value: pool => poolOf(pool)?.[resource].peak ?? '', cell };
}

/** @param {string} aside */
function clusterCard(aside) {
  const clusters = [...itemsByKind.get('cluster') ?? []].sort((a, b) => jobTotal(b) - jobTotal(a));
  /** @type {Column<Item>[]} */
  const columns = [itemColumn('Name', itself), amountColumn('Jobs', '', jobTotal, number), peakColumn('Peak CPUs', 'cpu'), peakColumn('Peak memory', 'memory')];
  const legend = simulation ? `Peaks are of the ${loadSource()}.` : `There are no peaks: ${data.load.Err}.`;
  return clusters.length > 0 && card('Clusters', aside, table('clusters', clusters, columns, 8), html('p', { class: 'legend' }, legend));
}

/** The fullest first. */
function queueCard() {
  /** A closed queue with any job is fuller than all others. @param {Item} queue */
  const jobsPerSlot = queue => ((queue.capacity ?? 0) < 0 ? 0 : jobTotal(queue) / (queue.capacity || 0.001));
  /** @param {Item} queue */
  function jobs(queue) {
    const [total, capacity] = [jobTotal(queue), queue.capacity ?? -1];
    if (capacity < 0) return `${number(total)}, ${capacityText(queue)}`;
    return fill(gauge(total, capacity, `${number(total)} for ${counted(capacity, 'slot')}`), { class: 'gauge waiting' }, []);
  }
  const queues = [...itemsByKind.get('queue') ?? []].sort((a, b) => jobsPerSlot(b) - jobsPerSlot(a));
  /** @type {Column<Item>[]} */
  const columns = [
    itemColumn('Name', itself),
    { title: 'Jobs', unit: '', kind: 'measure', value: jobTotal, cell: jobs },
    amountColumn('Slots', '', ({ capacity = -1 }) => (capacity < 0 ? undefined : capacity), number),
    amountColumn('Longest wait', 'seconds', queue => poolOf(queue)?.longest_wait || undefined, lengthOfTime),
    peakColumn('Peak CPUs', 'cpu'),
  ];
  return queues.length > 0 && card('Queues', 'the fullest first', table('queues', queues, columns, 8));
}

function startsCard() {
  const { cron, interval } = data.periodic_starts;
  const sums = cron.map((starts, hour) => starts + interval[hour]);
  const most = Math.max(...sums);
  if (most === 0) return null;
  /** @param {number} starts */
  const roughly = starts => number(starts < 10 ? starts : Math.round(starts));
  const bars = sums.map((sum, hour) => {
    const title = `${clock(hour)} UTC: ${number(cron[hour])} by cron, ${number(interval[hour])} by interval`;
    const bar = html('a', { href: address({ q: '', hour: String(hour) }), title, 'aria-label': title },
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
  /** @type {Column<ConfigMap>[]} */
  const columns = [
    { title: 'Name', kind: 'name', value: map => map.name },
    textColumn('In', map => `${map.cluster}/${map.namespace}`),
    amountColumn('Files', '', map => map.files, number),
    { title: 'Size', unit: 'bytes', value: map => map.bytes, cell: map => gauge(map.bytes, limit, `${bytes(map.bytes)}, ${number(Math.round(1000 * map.bytes / limit) / 10)}%`) },
  ];
  const maps = [...data.config_maps].sort((a, b) => b.bytes - a.bytes);
  return maps.length > 0 && card('ConfigMaps', `each holds at most ${bytes(limit)}`, table('maps', maps, columns, 6));
}

function buildCard() {
  /** @type {Column<Item>[]} */
  const columns = [
    itemColumn('Name', itself),
    amountColumn('Deleted with it', '', build => build.deleted_with_it?.length, number),
    amountColumn('Left behind', '', build => build.left_behind?.length, number),
  ];
  const builds = [...itemsByKind.get('build') ?? []].sort((a, b) => (b.deleted_with_it?.length ?? 0) - (a.deleted_with_it?.length ?? 0));
  return builds.length > 0 && card('Builds', 'what happens to their BuildRuns on deletion', table('builds', builds, columns, 8));
}

function unusedCard() {
  const items = data.unused.nodes.flatMap(id => itemsById.get(id) ?? []);
  const [title, aside] = data.unused.certain ? ['Unused', 'no job depends on these'] : ['Not used here', 'jobs not shown, such as in-repo ones, may use these'];
  return items.length > 0 && card(title, aside, table('unused', items, [...nodeColumns(itself), placeColumn('At', itself)], 8));
}
