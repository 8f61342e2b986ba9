// What blocks a merge.

/** @param {Branches} group */
const branchNames = ({ branches = [], examples = [] }) => [...branches, ...examples].map((name, index) => (index === branches.length ? `others like ${name}` : name)).join(', ');

/** @param {Blocker} blocker */
const blockerText = ({ tide, github }) => [tide && `Tide: ${tide}`, github && 'GitHub: required'].filter(Boolean).join('; ');

/** @param {Blocker} blocker */
const isAlwaysRequired = ({ tide, github = false }) => github || tide === 'required';

/** @param {string[]} ids */
function queryList(ids) {
  const queries = ids.flatMap(id => itemsById.get(id) ?? []);
  /** @param {Item} query */
  const terms = query => html('li', {}, itemLink(query, `Query ${query.name}`), ' asks for ', prose(query.asks?.join('; ') || 'nothing more'));
  const lead = ids.length === 0 ? 'No Tide query covers this, so Tide merges nothing here.'
    : `A pull request must meet ${ids.length > 1 ? `one of ${ids.length} Tide queries` : 'one Tide query'}.`;
  return html('div', { class: 'terms' }, html('p', {}, lead), html('ul', {}, queries.map(terms)));
}

/** For one group of branches at a time. @param {Item} repo */
function mergingCard({ merging = [] }) {
  if (!merging.length) return null;
  const body = html('div');
  /** @param {Branches} group */
  const firstName = ({ branches = [], examples = [] }) => [...branches, ...examples][0];
  /** @param {?string} name */
  const groupOf = name => merging.find(({ branches = [], examples = [] }) => [...branches, ...examples].includes(name ?? ''));
  /** @type {Column<Blocker>[]} */
  const columns = [
    { title: 'Context', kind: 'name', value: ({ context }) => context },
    textColumn('Tide', ({ tide }) => tide),
    textColumn('GitHub', ({ github }) => (github ? 'required' : '')),
    itemColumn('Job', ({ job }) => itemsById.get(job ?? '')),
  ];
  const draw = () => {
    const chosen = groupOf(currentParameters().get('branch')) ?? groupOf('main') ?? groupOf('master') ?? merging[0];
    tabs.forEach((tab, index) => tab.setAttribute('aria-pressed', String(merging[index] === chosen)));
    body.replaceChildren();
    fill(body, {}, [
      queryList(chosen.queries),
      chosen.contexts.length > 0 ? table('contexts', chosen.contexts.toSorted((a, b) => Number(isAlwaysRequired(b)) - Number(isAlwaysRequired(a))), columns, 15) : html('p', { class: 'terms' }, 'No context is required by name.'),
      html('p', { class: 'legend' }, html('span', { class: 'notes' }, prose(chosen.notes?.join(' ') ?? ''))),
    ]);
  };
  const tabs = merging.map(group => button(branchNames(group), { title: branchNames(group) }, () => {
    remember({ branch: firstName(group), 'contexts.page': '', 'contexts.filter': '' });
    draw();
  }));
  draw();
  return card('What blocks a merge', 'by branch', html('div', { class: 'pager measures' }, tabs), body);
}

/** Where a presubmit stands in the way of a merge, or nothing if that is not known. @param {Item} job @returns {Child | Child[]} */
function blockedBranches(job) {
  const repo = job.type === 'presubmit' ? itemsById.get(`repo/${job.repo}`) : undefined;
  if (!repo?.merging) return null;
  const lines = repo.merging.flatMap(group => group.contexts.filter(blocker => blocker.job === job.id).map(blocker => {
    const branch = group.branches?.[0] ?? group.examples?.[0] ?? '';
    return html('p', {}, html('a', { href: address({ node: repo.id, branch }) }, branchNames(group)), ` (${blockerText(blocker)})`);
  }));
  return lines.length ? lines : 'no: it is not required on any branch';
}
