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
 * }} Item A node of the graph.
 * @typedef {At & {rule: string, severity: string, message: string, help: ?string, node: ?string}} Finding
 * @typedef {{name: string, cluster: string, namespace: string, files: number, bytes: number}} ConfigMap
 * @typedef {{
 *   instance: ?string, focus?: {jobs: string[], uses: string[]}, max_concurrency: ?number,
 *   periodic_starts: {cron: number[], interval: number[]}, config_maps: ConfigMap[], config_map_limit: number,
 *   unused: {certain: boolean, nodes: string[]}, findings: Finding[],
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
