// A node between what depends on it and what it depends on. Neighbours that are linked alike share one box, which
// shows a page of them; so the drawing has the same size for ten jobs as for ten thousand.

/** @typedef {{inner: Element, box: HTMLElement, side: Side}} Wire `inner` is the end that is nearer to the node. */

/** @param {Link[]} links */
function likeLinks(links) {
  const groups = [...groupBy(links, link => `${link.kind} ${link.item.kind}`).values()];
  /** What every job has comes last. @param {Link[]} group */
  const weight = ([{ kind }]) => ['decorated-with', 'reports', 'defined-in'].indexOf(kind);
  return groups.sort((a, b) => weight(a) - weight(b));
}

/** The folders of the file that is named all over the view are left out. @param {Link} link @param {Item} centre */
function neighbourRow({ item, ...at }, centre) {
  const name = html('span', { class: 'name' }, label(item), appliesToAll(item) && html('span', { class: 'quiet' }, ' for every job'));
  return html('li', {}, itemLink(item, name, place(at.file === centre.file ? { ...at, file: at.file?.split('/').pop() } : at)));
}

/**
 * @param {Link[]} group @param {Side} side @param {string} name Tells the box from the others of its view.
 * @param {{size: number, row: (link: Link) => Element, whole: string, shown?: (links: Link[], rows: Element[], box: Element) => void}} how
 *   `whole` is the address of the same links as a table.
 */
function neighbourBox(group, side, name, { size, row, whole, shown }) {
  const [{ kind, item }] = group;
  const hasPluralSubject = side === 'dependents' && group.length > 1;
  const verb = html('span', { class: 'verb' }, hasPluralSubject ? words(kind).replace(/^(\w+)s\b/, '$1') : words(kind));
  const noun = html('span', {}, group.length > 1 ? counted(group.length, words(item.kind)) : words(item.kind));
  const [title, rows] = [html('h3', {}, side === 'dependencies' ? [verb, noun] : [noun, verb]), html('ul', { class: 'rows' })];
  if (group.length > 1) title.append(html('a', { href: whole }, 'table'));
  /** @param {Link[]} page */
  function show(page) {
    rows.replaceChildren(...page.map(row));
    shown?.(page, [...rows.children], title);
  }
  /** @param {Link} link */
  const text = link => [label(link.item), link.item.type, link.item.repo, link.file].join(' ');
  const { controls } = pager(`${name}.${kind}.${item.kind}`, { values: () => group, text, size, show });
  return html('section', { class: 'box', 'data-kind': item.kind }, title, controls.length > 0 && html('div', { class: 'pager' }, controls), rows);
}

/** @param {Item} item @param {Side} side */
const furtherLinks = (item, side) => linksOf(item, side).filter(({ kind }) => kind !== 'defined-in');

/** A node's neighbours on one side, and theirs. @param {Item} item @param {Side} side @returns {View} */
function neighboursView(item, side) {
  const near = linksOf(item, side);
  const far = near.flatMap(via => furtherLinks(via.item, side).map(link => ({ ...link, via: via.item })));
  const kind = currentParameters().get('kind');
  /** @type {(Link & {via?: Item})[]} */
  const links = [...near, ...far].filter(link => !kind || link.item.kind === kind);
  /** @type {Column<Link & {via?: Item}>[]} */
  const columns = [
    ...nodeColumns((/** @type {Link} */ link) => link.item),
    textColumn('How', link => words(link.kind)),
    itemColumn('Through', link => link.via),
    placeColumn('Written at', link => link),
  ];
  const title = `${side === 'dependencies' ? 'Dependencies' : 'Users'} of ${label(item)}`;
  const content = [
    heading(title, html('p', { class: 'trail' }, badge(item), itemLink(item))),
    card(plural(2, words(kind ?? 'node')), '', table('links', links, columns, 50)),
  ];
  return { title, content };
}

/**
 * The columns of one side: the node's neighbours, then theirs. Those of the neighbours on other pages share boxes.
 * @param {Item} item @param {Element} centre @param {Side} side @param {() => void} changed
 */
function drawSide(item, centre, side, changed) {
  const groups = likeLinks(linksOf(item, side));
  const near = side === 'dependencies' ? 'Depends on' : 'Used by';
  /** @param {Link} link */
  const plainRow = link => neighbourRow(link, item);
  const farBoxes = html('div', { class: 'boxes' });
  const farColumn = html('div', { class: `column far ${side}` }, html('h2', {}, `${near}, indirectly`), farBoxes);
  /** @type {Wire[][]} */
  const farWires = groups.map(() => []);

  /** @param {Link[]} links */
  const whole = ([link]) => address({ node: item.id, side, kind: link.item.kind });

  const nearBoxes = groups.map((group, position) => {
    /** @param {Link[]} page @param {Element[]} rows @param {Element} title */
    function shown(page, rows, title) {
      /** @param {Link[]} further @param {Element} inner @param {string} name */
      const wires = (further, inner, name) => likeLinks(further).map(links => (
        { inner, side, box: neighbourBox(links, side, name, { size: page.length > 2 ? 4 : 8, row: plainRow, whole: whole(links) }) }
      ));
      const ofOthers = group.filter(link => !page.includes(link)).flatMap(link => furtherLinks(link.item, side));
      farWires[position] = [
        ...wires([...new Map(ofOthers.map(link => [`${link.kind} ${link.item.id}`, link])).values()], title, `${side}.${position}`),
        ...page.flatMap((link, index) => wires(furtherLinks(link.item, side), rows[index], link.item.id)),
      ];
      farBoxes.replaceChildren(...farWires.flat().map(wire => wire.box));
      farColumn.hidden = !farBoxes.hasChildNodes();
      changed();
    }
    return neighbourBox(group, side, side, { size: groups.length > 2 ? 8 : 12, row: plainRow, whole: whole(group), shown });
  });

  const nearColumn = html('div', { class: `column ${side}` }, html('h2', {}, near), html('div', { class: 'boxes' }, nearBoxes));
  return {
    columns: groups.length ? [nearColumn, farColumn] : [],
    nearWires: nearBoxes.map(box => ({ inner: centre, box, side })),
    farWires: () => farWires.flat(),
  };
}

/** @param {Element} element */
function middleOf(element) {
  const { top, height } = element.getBoundingClientRect();
  return top + height / 2;
}

/** @param {Element} box */
const port = box => box.querySelector('h3') ?? box;

/** Moves an element down, never up, until its `part` is at this height. @param {HTMLElement} element @param {Element} part @param {number} y */
function lower(element, part, y) {
  element.style.marginTop = '0';
  element.style.marginTop = `${Math.max(Math.round(y - middleOf(part)), 0)}px`;
}

/** An arrow from what depends to what it depends on. @param {Wire} wire @param {DOMRect} origin */
function drawWire({ inner, box, side }, origin) {
  const ends = [inner, port(box)].map(end => end.getBoundingClientRect());
  const [from, to] = side === 'dependencies' ? ends : ends.reverse();
  const [x1, y1] = [from.right - origin.left + 1, from.top + from.height / 2 - origin.top];
  const [x2, y2] = [to.left - origin.left - 2, to.top + to.height / 2 - origin.top];
  const middle = (x1 + x2 - 8) / 2;
  return svg('g', { 'data-kind': box.getAttribute('data-kind') ?? '' },
    svg('path', { d: `M${x1} ${y1}C${middle} ${y1} ${middle} ${y2} ${x2 - 8} ${y2}` }),
    svg('path', { class: 'head', d: `M${x2} ${y2}l-8 -4v8z` }),
    svg('circle', { cx: x1, cy: y1, r: 3 }));
}

/** @param {Item} item */
function drawing(item) {
  const centre = html('div', { class: 'centre', 'data-kind': item.kind }, badge(item), html('strong', {}, label(item)), place(item));
  const canvas = svg('svg', { class: 'wires', 'aria-hidden': 'true' });
  const later = () => void requestAnimationFrame(rewire);
  const [left, right] = [drawSide(item, centre, 'dependents', later), drawSide(item, centre, 'dependencies', later)];
  const sheet = html('div', { class: 'sheet' }, canvas, left.columns.reverse(), html('div', { class: 'column middle' }, centre), right.columns);

  function rewire() {
    const [near, far] = [[...left.nearWires, ...right.nearWires], [...left.farWires(), ...right.farWires()]];
    const heights = near.map(wire => middleOf(port(wire.box)));
    // Amid its neighbours, but on the first screen.
    if (near.length) lower(centre, centre, Math.min((heights[0] + Math.max(...heights)) / 2, heights[0] + 260));
    far.forEach(({ inner, box }) => lower(box, port(box), middleOf(inner)));
    const origin = sheet.getBoundingClientRect();
    canvas.replaceChildren(...[...near, ...far].map(wire => drawWire(wire, origin)));
  }

  later();
  window.onresize = later;
  return html('section', { class: 'drawing', 'aria-label': 'Dependency graph' }, sheet);
}
