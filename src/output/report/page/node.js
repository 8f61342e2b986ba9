// One node: its facts, its findings and its graph.

/** @param {string} id @returns {View} */
function nodeView(id) {
  const item = itemsById.get(id);
  if (!item) {
    const content = [html('header', { class: 'heading' }, html('h1', {}, 'Not in this report'),
      html('p', { class: 'trail' }, html('code', {}, id), html('a', { href: address({ q: id.slice(id.indexOf('/') + 1) }) }, 'Search for the name')))];
    return { title: 'Not in this report', content };
  }
  const findings = data.findings.filter(finding => finding.node === id || (item.kind === 'file' && finding.file === item.name));
  const facts = factsOf(item).filter(([, value]) => value).map(([name, value]) => html('div', {}, html('dt', {}, name), html('dd', {}, value)));
  const content = [
    html('header', { class: 'heading' },
      html('p', { class: 'trail' }, html('a', { href: '#' }, 'Overview'), '/', html('a', { href: address({ q: '', kind: item.kind }) }, plural(2, words(item.kind)))),
      html('h1', {}, item.name),
      html('p', { class: 'trail' }, badge(item), place(item)),
      item.description && html('p', { class: 'quiet' }, item.description)),
    facts.length > 0 && html('dl', { class: 'facts' }, facts),
    findings.length > 0 && card('Findings', '', findingList(findings, 3)),
    drawing(item),
  ];
  return { title: item.id, content };
}

/** @param {Item} item @returns {[string, Child | Child[]][]} */
function factsOf(item) {
  /** @param {string[] | undefined} texts */
  const codes = texts => texts?.map(text => html('code', {}, text));
  /** @param {string[] | undefined} ids */
  const links = ids => ids && (ids.length ? ids.flatMap(id => itemsById.get(id) ?? []).map(each => itemLink(each)) : 'none');
  return [
    ['Runs', item.runs && prose(item.runs)],
    ['On branches', codes(item.branches)],
    ['Not on branches', codes(item.skip_branches)],
    ['Concurrent runs', item.max_concurrency ? `at most ${number(item.max_concurrency)}` : null],
    ['Jobs with the same name', jobsWithSameName(item)],
    ['Jobs', item.kind !== 'job' && usage(item)],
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
  const jobs = jobsUsing(item);
  const types = [...groupBy(jobs, job => job.type ?? '')].sort(([, a], [, b]) => b.length - a.length).map(([type, some]) => counted(some.length, type));
  return types.length > 1 ? `${number(jobs.length)}: ${types.join(', ')}` : types[0];
}
