// What only a job's view has: its secrets and its containers.

/** All of them, also through presets and decoration. @param {Item} job */
function secretsCard(job) {
  /** @type {(Link & {via?: Item})[]} */
  const links = linksOf(job, 'dependencies').flatMap(link => (
    link.item.kind === 'preset' ? linksOf(link.item, 'dependencies').map(further => ({ ...further, via: link.item })) : [link]
  ));
  const secrets = links.filter(link => link.item.kind === 'secret');
  /** @type {Column<Link & {via?: Item}>[]} */
  const columns = [
    itemColumn('Secret', link => link.item),
    textColumn('How', ({ kind }) => (kind === 'decorated-with' ? "only Prow's own containers" : words(kind))),
    itemColumn('Through', link => link.via),
    placeColumn('Written at', link => link),
  ];
  const content = secrets.length ? table('secrets', secrets, columns, 12) : html('p', { class: 'terms' }, 'It gets none.');
  return card('Secrets', data.focus?.uses.length ? 'only those that the report was narrowed to' : '', content);
}

/** Only in a report that names the job. @param {Container} container @param {number} index */
function containerCard({ image, command, variables }, index) {
  /** @type {Column<Container['variables'][number]>[]} */
  const columns = [
    { title: 'Variable', kind: 'name', value: ({ name }) => name },
    { title: 'Value', kind: 'text', value: ({ value, from }) => value ?? (from ? `(${from})` : '') },
    placeColumn('Written at', variable => variable),
  ];
  return card('Container', image, html('pre', {}, command.join('\n') || 'The command is that of the image.'),
    variables.length > 0 && table(`variables-${index}`, variables, columns, 15));
}
