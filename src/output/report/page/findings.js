// Errors and warnings.

/** @template T @param {(row: T) => Finding} findingOf @returns {Column<T>} */
const severityColumn = findingOf => ({
  title: 'Level', value: row => findingOf(row).severity, cell: row => html('span', { class: `severity ${findingOf(row).severity}` }, findingOf(row).severity),
});

/** @param {string} rule */
const ruleLink = rule => html('a', { href: address({ rule }) }, rule);

/** @param {Finding[]} findings @param {number} size */
function findingTable(findings, size) {
  /** @type {Column<Finding>[]} */
  const columns = [
    severityColumn(finding => finding),
    { title: 'Rule', value: ({ rule }) => rule, cell: ({ rule }) => ruleLink(rule) },
    {
      title: 'Message',
      kind: 'text',
      value: ({ message }) => message,
      cell: ({ message, help }) => [html('p', {}, prose(message)), help && html('p', { class: 'quiet' }, prose(help))],
    },
    itemColumn('In', ({ node }) => itemsById.get(node ?? '')),
    placeColumn('At', finding => finding),
  ];
  return table('findings', findings, columns, size);
}

function findingsCard() {
  const counts = [...groupBy(data.findings, finding => finding.severity)].map(([severity, found]) => counted(found.length, severity));
  if (!counts.length) return card('Findings', '', html('p', { class: 'nothing' }, `No errors or warnings${data.focus ? ' in what is shown' : ''}.`));
  const rules = [...groupBy(data.findings, finding => finding.rule).values()]
    .sort((a, b) => a[0].severity.localeCompare(b[0].severity) || b.length - a.length);
  /** @type {Column<Finding[]>[]} */
  const columns = [
    severityColumn(([first]) => first),
    { title: 'Rule', kind: 'name', value: ([{ rule }]) => rule, cell: ([{ rule }]) => ruleLink(rule) },
    amountColumn('Findings', '', found => found.length, number),
  ];
  return card('Findings', html('a', { href: address({ rule: '' }) }, counts.join(', ')), table('rules', rules, columns, 8));
}

/** The findings of one rule, or of all. @param {string} rule @returns {View} */
function findingsView(rule) {
  const findings = data.findings.filter(finding => !rule || finding.rule === rule);
  const title = rule || 'Findings';
  const explanation = Object.hasOwn(data.rules, rule) && html('p', { class: 'explanation' }, prose(data.rules[rule]));
  return { title, content: [heading(title, explanation), card(counted(findings.length, 'finding'), '', findingTable(findings, 25))] };
}
