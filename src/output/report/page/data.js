// The report's data, with the links of each node. The page's scripts are joined into one, and share their names.

/**
 * @typedef {{file?: string, line?: number}} At
 * @typedef {{presubmits: number, postsubmits: number, periodics: number}} JobCounts
 * @typedef {{demand: number, available?: number, limited_by?: string}} Load
 * @typedef {At & {
 *   id: string, kind: string, name: string,
 *   type?: string, repo?: string, cluster?: string, max_concurrency?: number, runs?: string, description?: string,
 *   branches?: string[], skip_branches?: string[], start_hours?: number[],
 *   variables?: string[], volumes?: string[], tolerations?: string[],
 *   jobs?: JobCounts, capacity?: number, cpu?: Load, memory?: Load, unlimited_jobs?: number,
 *   deleted_with_it?: string[], left_behind?: string[],
 *   cores?: number, bytes?: number, timeout?: number, containers?: Container[], jobs_in_project?: number,
 *   merging?: Branches[], asks?: string[], covers?: string[],
 * }} Item A node of the graph.
 * @typedef {{image: string, command: string[], variables: (At & {name: string, value?: string, from?: string})[]}} Container
 * @typedef {{context: string, job?: string, tide?: string, github?: boolean}} Blocker
 * @typedef {{branches?: string[], examples?: string[], queries: string[], contexts: Blocker[], notes?: string[]}} Branches
 * @typedef {{usual: number, p95: number, peak: number, peak_at: number, limit?: number, over_time: number[]}} Level
 * @typedef {{
 *   runs: number, delayed: number, longest_wait: number, never_started: number, jobs_without_requests: number,
 *   running: Level, waiting: Level, cpu: Level, memory: Level,
 * }} Pool
 * @typedef {[number, string, number, number, number, number, number]} JobLoad `PackedLoad` in `html.rs`.
 * @typedef {{
 *   source: string, method: string, from: number, until: number, step: number, total: Pool,
 *   clusters: Record<string, Pool>, queues: Record<string, Pool>, jobs: JobLoad[], left_out: string[],
 * }} Simulation
 * @typedef {At & {rule: string, severity: string, message: string, help: ?string, node: ?string}} Finding
 * @typedef {{name: string, cluster: string, namespace: string, files: number, bytes: number}} ConfigMap
 * @typedef {{
 *   instance: ?string, focus?: {jobs: string[], uses: string[]}, max_concurrency: ?number,
 *   periodic_starts: {cron: number[], interval: number[]}, config_maps: ConfigMap[], config_map_limit: number,
 *   unused: {certain: boolean, nodes: string[]}, findings: Finding[], rules: Record<string, string>,
 *   load: {Ok?: Simulation, Err?: string},
 *   nodes: Item[], files: string[], edges: [number, number, string, number, number][],
 * }} PageData
 * @typedef {At & {kind: string, item: Item}} Link An edge, and the node at its other end.
 * @typedef {'dependencies' | 'dependents'} Side
 */

/** @type {PageData} */
const data = JSON.parse(document.getElementById('data')?.textContent ?? '');
const itemsById = new Map(data.nodes.map(item => [item.id, item]));
const itemsByKind = groupBy(data.nodes, item => item.kind);
const unusedIds = new Set(data.unused.nodes);

const edgesBySide = {
  dependencies: groupBy(data.edges, ([from]) => data.nodes[from]),
  dependents: groupBy(data.edges, ([, to]) => data.nodes[to]),
};

/** @param {Item} item @param {Side} side @returns {Link[]} */
function linksOf(item, side) {
  return (edgesBySide[side].get(item) ?? []).map(([from, to, kind, file, line]) => (
    { kind, item: data.nodes[side === 'dependencies' ? to : from], file: data.files[file], line }
  ));
}

/** The jobs that depend on a node, also through others. @param {Item} item @returns {Item[]} */
function jobsUsing(item) {
  const reached = new Set([item]);
  for (const each of reached) linksOf(each, 'dependents').forEach(link => reached.add(link.item));
  return [...reached].filter(each => each.kind === 'job');
}

/** How many of the project's jobs use a node. A repository counts only its own, not those that clone it. @param {Item} item */
function jobCount(item) {
  if (['job', 'tide-query', 'dashboard-group'].includes(item.kind) || item.kind.includes('build')) return undefined;
  if (item.kind === 'repo') return data.focus ? undefined : linksOf(item, 'dependents').filter(link => link.kind === 'tests').length;
  return item.jobs_in_project ?? jobsUsing(item).length;
}

/** @template T, K @param {T[]} values @param {(value: T) => K} keyOf @returns {Map<K, T[]>} */
function groupBy(values, keyOf) {
  const groups = new Map();
  for (const value of values) {
    const key = keyOf(value);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(value);
  }
  return groups;
}

/** @param {Item} pool */
const jobTotal = ({ jobs }) => (jobs ? jobs.presubmits + jobs.postsubmits + jobs.periodics : 0);

/** Whether it is a preset without labels. @param {Item} item */
const appliesToAll = ({ id }) => /^preset\/\*(#\d+)?$/.test(id);

/** @param {string} query */
const termsOf = query => query.toLowerCase().split(/\s+/).filter(Boolean);

/** @param {string} text @param {string[]} terms */
const hasTerms = (text, terms) => terms.every(term => text.toLowerCase().includes(term));
