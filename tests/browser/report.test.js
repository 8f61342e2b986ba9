// Drives the HTML report in headless Chromium. PLIMSOLL and CHROMIUM name the programs, if they are not the usual ones.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { appendFileSync, cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { after, afterEach, before, beforeEach, test } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

const root = fileURLToPath(new URL('../..', import.meta.url));
const plimsoll = process.env.PLIMSOLL ?? join(root, 'target/debug/plimsoll');
const executablePath = process.env.CHROMIUM ?? process.env.PATH.split(delimiter).map(folder => join(folder, 'chromium')).find(existsSync);

const MARKUP = `</script><script>document.title='ran'</script><img src=x onerror="document.title='ran'"><b>&lt;{{data}}<!--`;
const CROWD = 4000;
const PRESETS = Array.from({ length: 14 }, (_, n) => `preset-key-${10 + n}`);

const periodic = (name, image, fields) => ({
  name, interval: '24h', decorate: true, spec: { containers: [{ image, command: ['make'] }] }, ...fields,
});

let folder, address, browser, page, complaints;

function writePage(name, ...flags) {
  const file = join(folder, name);
  writeFileSync(file, execFileSync(plimsoll, ['report', folder, '--format', 'html', ...flags], { maxBuffer: Infinity }));
  return pathToFileURL(file).href;
}

before(async () => {
  folder = mkdtempSync(join(tmpdir(), 'plimsoll-'));
  cpSync(join(root, 'fixtures/report'), folder, { recursive: true });
  const periodics = [
    periodic('markup', MARKUP, { annotations: { description: MARKUP }, [MARKUP]: 'an unknown field' }),
    ...Array.from({ length: CROWD }, (_, n) => periodic(`crowd-${1000 + n}`, 'registry.example/ci/crowd:v1', { cluster: 'crowded' })),
    periodic('many-presets', '=1+1', { labels: Object.fromEntries(PRESETS.map(name => [name, 'true'])), extra_refs: [{ org: 'org', repo: 'gated', base_ref: 'main' }] }),
  ];
  const presets = PRESETS.map(name => ({ labels: { [name]: 'true' }, volumes: [{ name, secret: { secretName: `of-${name}` } }] }));
  const presubmit = (name, fields) => ({ ...periodic(name, 'ci:v1', { always_run: true, ...fields }), interval: undefined });
  const presubmits = { 'org/gated': [presubmit('gate'), presubmit('old-gate', { branches: ['^old$'] }), presubmit('advice', { optional: true })] };
  writeFileSync(join(folder, 'jobs/more.yaml'), JSON.stringify({ periodics, presets, presubmits }, null, 1));
  appendFileSync(join(folder, 'config.yaml'), 'tide:\n  queries:\n  - {repos: [org/gated], labels: [ready], missingLabels: [hold]}\n');
  address = writePage('report.html');
  assert.ok(executablePath, 'chromium is not on PATH: install it, or set CHROMIUM');
  const args = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update', '--disable-sync'];
  browser = await chromium.launch({ executablePath, args });
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

beforeEach(async () => {
  page = await browser.newPage({ viewport: { width: 1400, height: 900 }, colorScheme: 'light' });
  complaints = [];
  page.on('pageerror', error => complaints.push(error.message));
  page.on('console', message => message.type() === 'error' && complaints.push(message.text()));
  page.on('request', request => request.url().startsWith(pathToFileURL(folder).href) || complaints.push(`asked for ${request.url()}`));
  await page.goto(address);
});

afterEach(async () => {
  await page.close();
  assert.deepEqual(complaints, []);
});

const heading = name => page.getByRole('heading', { level: 1, name, exact: true }).waitFor();
const card = name => page.locator('.card', { has: page.getByRole('heading', { name, exact: true }) });
const names = selector => page.locator(`${selector} .rows .name`).allTextContents();

async function open(query, name = query) {
  await page.getByRole('searchbox', { name: 'Search' }).fill(query);
  await page.locator('.results td a').first().click();
  await heading(name);
}

test('the overview sets things against their limits', async () => {
  await heading('prow.example');
  assert.match(await card('Queues').innerText(), /gpu\s+1 for 2 slots/);
  assert.match(await card('Clusters').innerText(), /default\s+9\s+4 of 16\s+8 GiB of 6 GiB/);
  assert.match(await card('Builds').innerText(), /ci\/app\s+1\s+0/);
  assert.match(await card('ConfigMaps').innerText(), /job-config[^%]+ KiB, [\d.]+%/);
  assert.match(await card('Unused').innerText(), /preset-old-cloud=true/);
  await page.getByRole('link', { name: /^03:00 UTC: 1 by cron/ }).click();
  await heading('Started by cron in the hour from 03:00 UTC');
  assert.deepEqual(await names('.results'), ['train']);
});

test('a finding leads to its job', async () => {
  await card('Findings').getByRole('link', { name: 'unreachable-limit' }).click();
  await heading('unreachable-limit');
  assert.match(await page.locator('.explanation').innerText(), /max_concurrency/);
  await page.getByRole('link', { name: 'train' }).click();
  await heading('train');
  assert.match(await card('Findings').innerText(), /the queue gpu has a capacity of 2/);
});

test('search, open a node, follow an edge, and go back', async () => {
  await open('publ', 'publish');
  assert.deepEqual(await names('.far.dependencies'), ['registry-login']);
  await page.locator('.wires g').first().waitFor();
  assert.equal(await page.locator('.wires g').count(), await page.locator('.box').count());
  const secret = page.locator('.far.dependencies li a');
  assert.match(await secret.textContent(), /jobs\/presets\.yaml:7$/);

  await secret.click();
  await heading('registry-login');
  assert.deepEqual((await names('.dependents')).sort(), ['preset-registry=true', 'publish', 'train']);

  await page.goBack();
  await heading('publish');
  await page.goBack();
  await heading('Results for “publ”');
  await page.goBack();
  await heading('prow.example');
});

test('the keyboard alone gets there', async () => {
  await page.keyboard.press('/');
  await page.keyboard.type('preset-registry');
  await page.keyboard.press('Enter');
  await heading('preset-registry=true');
  for (const key of ['ArrowDown', 'ArrowRight', 'Enter']) await page.keyboard.press(key);
  await heading('registry-login');
  await page.goBack();
  await heading('preset-registry=true');
  assert.equal(await page.locator(':focus .name').textContent(), 'registry-login');
});

test('markup in a job stays text', async () => {
  const assertInert = async () => {
    assert.equal(await page.locator('main :is(img, b, script)').count(), 0);
    assert.notEqual(await page.title(), 'ran');
  };
  await open('markup');
  assert.equal(await page.locator('.heading .quiet').textContent(), MARKUP);
  assert.ok((await card('Findings').textContent()).includes(MARKUP));
  await assertInert();
  await page.locator('.box li a', { hasText: MARKUP }).click();
  await heading(MARKUP);
  await page.reload();
  await heading(MARKUP);
  await assertInert();
  await page.getByRole('searchbox', { name: 'Search' }).fill('<img src=x');
  assert.deepEqual(await names('.results'), [MARKUP]);
  await assertInert();
});

test('thousands of dependents are paged, and can be filtered', async () => {
  await open('crowded');
  const box = page.locator('.dependents .box');
  assert.match(await box.innerText(), /1–12 of 4,000/);
  assert.ok(await page.locator('main *').count() < 1500);
  await box.getByRole('button', { name: 'Next page' }).click();
  assert.equal((await names('.dependents'))[0], 'crowd-1012');
  await box.getByRole('searchbox').fill('crowd-4321');
  await box.locator('li a').click();
  await heading('crowd-4321');
  await page.goBack();
  await heading('crowded');
  assert.deepEqual(await names('.dependents'), ['crowd-4321']);
});

test('the page follows the system into dark mode, and the switch overrides it', async () => {
  const isDark = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor.match(/\d+/g).every(part => part < 64));
  assert.equal(await isDark(), false);
  await page.emulateMedia({ colorScheme: 'dark' });
  assert.equal(await isDark(), true);
  await page.getByRole('button', { name: 'Switch between light and dark' }).click();
  assert.equal(await isDark(), false);
});

test('an address of a node that is gone says so', async () => {
  await page.goto(`${address}#node=job/%E0gone`);
  await heading('Not in this report');
});

const visit = async (hash, name) => {
  await page.goto(`${address}#${hash}`);
  await heading(name);
};
const fact = name => page.locator('.facts div', { has: page.getByText(name, { exact: true }) }).locator('dd').innerText();
const firstCells = within => within.locator('td:first-child').allTextContents();

test('a repository says what blocks a merge on each branch, and a query what it asks', async () => {
  await visit('node=repo/org/gated', 'org/gated');
  const merging = card('What blocks a merge');
  assert.deepEqual([await fact('Jobs'), await fact('Jobs that only clone it')], ['3 presubmits', '1 periodic']);
  assert.deepEqual(await firstCells(merging), ['gate']);
  await merging.getByRole('button', { name: 'old', exact: true }).click();
  await page.reload();
  assert.deepEqual(await firstCells(merging), ['gate', 'old-gate']);
  await merging.getByRole('link', { name: 'Query 1' }).click();
  await heading('Tide query 1');
  assert.match(await fact('Asks for'), /the labels ready\s+none of the labels hold/);
  await visit('node=job/old-gate', 'old-gate');
  assert.match(await fact('Blocks merges'), /^old \(Tide: required/);
  await visit('node=job/advice', 'advice');
  assert.match(await fact('Blocks merges'), /^no/);
});

test('a job shows its weight and every secret, also of presets on later pages', async () => {
  await visit('node=job/train', 'train');
  assert.match(await fact('Its pod requests'), /^[\d.]+ CPU, [\d.]+ GiB$/);
  assert.match(await fact('Runs'), /UTC/);
  await visit('node=job/many-presets&secrets.page=all', 'many-presets');
  assert.deepEqual((await firstCells(card('Secrets'))).filter(name => name.startsWith('of-')), PRESETS.map(name => `of-${name}`));
  assert.match(await page.locator('.far.dependencies').innerText(), /6 secrets/);
});

test("a list's order, filter and page are in the address, and nowhere else", async () => {
  await visit('node=cluster/crowded', 'crowded');
  const jobs = card('Jobs');
  await jobs.getByRole('searchbox').fill('crowd-20');
  for (const name of ['Name', 'Name', 'Next page']) await jobs.getByRole('button', { name: new RegExp(`^${name}`) }).click();
  await page.reload();
  assert.equal((await firstCells(jobs))[0], 'crowd-2074');
  await jobs.getByRole('button', { name: 'All' }).click();
  assert.equal((await firstCells(jobs)).length, 100);
  await open('crowded');
  assert.equal((await firstCells(jobs))[0], 'crowd-1000');
  await visit('node=cluster/default&jobs.sort=-CPUs', 'default');
  assert.equal((await firstCells(jobs))[0], 'train');
});

test('a search forgets the hour, the kind and the page of the last one', async () => {
  for (const hash of ['q=&hour=3', 'q=&kind=secret', 'q=crowd&results.page=3']) {
    await page.goto(`${address}#${hash}`);
    await open('crowd-1', 'crowd-1000');
  }
});

test('a list is copied and downloaded whole, as text that stays text', async () => {
  await visit('q=&kind=image', 'All images');
  const download = page.waitForEvent('download');
  await page.getByRole('button', { name: 'CSV' }).click();
  const csv = readFileSync(await (await download).path(), 'utf8');
  assert.match(csv, /^\ufeffName,Kind,Jobs,At\r\n/);
  assert.match(csv, /\n'=1\+1,image,1,/);
  assert.ok(csv.includes(`"${MARKUP.replaceAll('"', '""')}"`));

  await visit('node=cluster/crowded', 'crowded');
  await page.evaluate(() => addEventListener('copy', event => (window.copied = event.clipboardData.getData('text/plain'))));
  await card('Jobs').getByRole('button', { name: 'Copy' }).click();
  const rows = (await page.evaluate(() => window.copied)).trimEnd().split('\r\n');
  assert.equal(rows.length, CROWD + 1);
  assert.match(rows[1], /^crowd-1000\tperiodic\tcrowded\t/);
});

test('a box of the drawing opens as a table', async () => {
  await visit('node=job/many-presets', 'many-presets');
  await page.locator('.far .box').getByRole('link', { name: 'table' }).click();
  await heading('Dependencies of many-presets');
  assert.match(await page.locator('tbody').innerText(), /of-preset-key-23\s+secret\s+mounts\s+preset-key-23=true/);
});

test('the load is plotted over time, and the fullest queue comes first', async () => {
  await visit('node=cluster/crowded', 'crowded');
  await card('Load over time').getByRole('button', { name: 'Running' }).click();
  await page.reload();
  assert.equal(await page.locator('.plot rect').count(), 168);
  assert.match(await page.locator('.plot figcaption').innerText(), /^peak [\d,]+ \(Mon 00:00 UTC\)/);
  await visit('', 'prow.example');
  const fullness = (await card('Queues').locator('.gauge.waiting').allInnerTexts()).map(text => text.match(/\d+/g).reduce((jobs, slots) => jobs / slots));
  assert.ok(fullness.length > 1);
  assert.deepEqual(fullness, fullness.toSorted((a, b) => b - a));
});

test('a narrowed page does not pass its counts off as whole', async () => {
  await page.goto(`${writePage('narrow.html', '--job', 'crowd-1000')}#node=cluster/crowded`);
  assert.equal(await fact('Jobs'), '4,000 in the project, 1 shown');
  await page.getByRole('link', { name: 'Overview' }).first().click();
  assert.match(await page.locator('.totals').innerText(), /1\s+job shown/);
});

test('on a phone nothing is off screen, and a place is copied as one line', async () => {
  await page.setViewportSize({ width: 390, height: 800 });
  for (const [hash, name] of [['', 'prow.example'], ['node=repo/org/gated', 'org/gated'], ['node=job/train', 'train']]) {
    await visit(hash, name);
    const outside = await page.locator('main :is(dd, td, .box, button)').evaluateAll(all => all.filter(each => each.getBoundingClientRect().right > 390).map(each => each.textContent));
    assert.deepEqual(outside, []);
  }
  await page.locator('.heading .place').selectText();
  assert.match(await page.evaluate(() => String(getSelection())), /^jobs\/[\w.]+:\d+$/);
});
