// One node: its facts, its findings and its graph.

/** @param {string} id @returns {View} */
function nodeView(id) {
  const item = itemsById.get(id);
  if (!item) {
    const content = [html('header', { class: 'heading' }, html('h1', {}, 'Not in this report'),
      html('p', { class: 'trail' }, html('code', {}, id), html('a', { href: address({ q: id.slice(id.indexOf('/') + 1) }) }, 'Search for the name')))];
    return { title: 'Not in this report', content };
  }
  const side = currentParameters().get('side');
  if (side === 'dependencies' || side === 'dependents') return neighboursView(item, side);
  const findings = data.findings.filter(finding => finding.node === id || (item.kind === 'file' && finding.file === item.name));
  const facts = factsOf(item).filter(([, value]) => value).map(([name, value]) => html('div', {}, html('dt', {}, name), html('dd', {}, value)));
  const content = [
    html('header', { class: 'heading' },
      html('p', { class: 'trail' }, html('a', { href: address({}) }, 'Overview'), '/', html('a', { href: address({ q: '', kind: item.kind }) }, plural(2, words(item.kind)))),
      html('h1', {}, item.asks ? `Tide query ${item.name}` : item.name),
      html('p', { class: 'trail' }, badge(item), place(item)),
      item.description && html('p', { class: 'quiet' }, item.description)),
    facts.length > 0 && html('dl', { class: 'facts' }, facts),
    findings.length > 0 && card('Findings', '', findingTable(findings, 5)),
    mergingCard(item),
    item.kind === 'job' && secretsCard(item),
    ...item.containers?.map(containerCard) ?? [],
    loadCard(poolOf(item)),
    drawing(item),
    usersCard(item),
    item.kind === 'cluster' && heaviestCard(job => job.cluster === item.name),
  ];
  return { title: item.id, content };
}

/** @param {Item} item @returns {[string, Child | Child[]][]} */
function factsOf(item) {
  /** @param {string[] | undefined} texts */
  const codes = texts => texts?.map(text => html('code', {}, text));
  /** @param {string[]} texts */
  const lines = texts => texts.map(text => html('p', {}, prose(text)));
  /** @param {string[] | undefined} ids */
  const links = ids => ids && (ids.length ? ids.flatMap(id => itemsById.get(id) ?? []).map(each => itemLink(each)) : 'none');
  return [
    ['Runs', item.runs && prose(item.runs)],
    ['Its pod requests', item.timeout !== undefined && `${item.cores ? number(item.cores) : 'no'} CPU, ${item.bytes ? bytes(item.bytes) : 'no memory'}`],
    ['Timeout', item.timeout !== undefined && lengthOfTime(item.timeout)],
    ['Blocks merges', blockedBranches(item)],
    ['Asks for', item.asks && (item.asks.length ? lines(item.asks) : 'nothing: any pull request meets it')],
    ['Covers', item.covers && lines(item.covers)],
    ['On branches', codes(item.branches)],
    ['Not on branches', codes(item.skip_branches)],
    ['Concurrent runs', item.max_concurrency ? `at most ${number(item.max_concurrency)}` : null],
    ['Jobs with the same name', jobsWithSameName(item)],
    ['Jobs', item.kind !== 'job' && usage(item)],
    ['Jobs that only clone it', item.kind === 'repo' && !data.focus && typesOf(linksOf(item, 'dependents').filter(link => link.kind === 'clones').map(link => link.item).filter(job => !isOwnJob(job, item)))],
    ['Variables', codes(item.variables)],
    ['Volumes', codes(item.volumes)],
    ['Tolerates', codes(item.tolerations)],
    ['Capacity', item.kind === 'queue' && capacityText(item)],
    ['CPUs at worst', item.cpu && loadGauge(item, 'cpu')],
    ['Memory at worst', item.memory && loadGauge(item, 'memory')],
    ['Counted as one run', item.unlimited_jobs ? `${counted(item.unlimited_jobs, 'job')} with no limit` : null],
    ['BuildRuns deleted with it', links(item.deleted_with_it)],
    ['BuildRuns left behind', links(item.left_behind)],
  ];
}

/** @param {Item} job */
function jobsWithSameName(job) {
  const others = data.nodes.filter(other => other.type && job.type && other.name === job.name && other !== job);
  /** @param {Item} other */
  const difference = other => [other.type !== job.type && other.type, other.repo !== job.repo && other.repo, other.branches?.join(', ')];
  return others.length > 0 && others.map(other => itemLink(other, difference(other).filter(Boolean).join(' ') || 'other branches'));
}

/** @param {Item} item */
function usage(item) {
  if (unusedIds.has(item.id)) return data.unused.certain ? 'none: it is unused' : 'none here; jobs not shown, such as in-repo ones, may use it';
  if (data.focus) return item.jobs_in_project !== undefined && `${number(item.jobs_in_project)} in the project${item.kind === 'repo' ? ' test or clone it' : ''}, ${number(jobsUsing(item).length)} shown`;
  return typesOf(jobsUsing(item).filter(job => item.kind !== 'repo' || isOwnJob(job, item)));
}

/** @param {Item} job @param {Item} repo */
const isOwnJob = (job, repo) => job.type !== 'periodic' && job.repo === repo.name;

/** @param {Item[]} jobs */
function typesOf(jobs) {
  const distinct = [...new Set(jobs)];
  const types = [...groupBy(distinct, job => job.type ?? '')].sort(([, a], [, b]) => b.length - a.length).map(([type, some]) => counted(some.length, type));
  return types.length > 1 ? `${number(distinct.length)}: ${types.join(', ')}` : types[0];
}

/** The jobs that use it in any way, the heaviest first. @param {Item} item */
function usersCard(item) {
  const jobs = item.kind === 'job' ? [] : jobsUsing(item).sort((a, b) => (b.cores ?? 0) - (a.cores ?? 0));
  const aside = data.focus ? 'only those that the report was narrowed to' : item.kind === 'repo' ? 'that test or clone it' : '';
  return jobs.length > 1 && card('Jobs', aside, table('jobs', jobs, [...nodeColumns(itself), placeColumn('Defined at', itself)], 25));
}
