// Drives the HTML report in headless Chromium. PLIMSOLL and CHROMIUM name the programs, if they are not the usual ones.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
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

const periodic = (name, image, fields) => ({
  name, interval: '24h', decorate: true, spec: { containers: [{ image, command: ['make'] }] }, ...fields,
});

let folder, address, browser, page, complaints;

before(async () => {
  folder = mkdtempSync(join(tmpdir(), 'plimsoll-'));
  cpSync(join(root, 'fixtures/report'), folder, { recursive: true });
  const periodics = [
    periodic('markup', MARKUP, { annotations: { description: MARKUP }, [MARKUP]: 'an unknown field' }),
    ...Array.from({ length: CROWD }, (_, n) => periodic(`crowd-${1000 + n}`, 'registry.example/ci/crowd:v1', { cluster: 'crowded' })),
  ];
  writeFileSync(join(folder, 'jobs/more.yaml'), JSON.stringify({ periodics }, null, 1));
  const file = join(folder, 'report.html');
  writeFileSync(file, execFileSync(plimsoll, ['report', folder, '--format', 'html'], { maxBuffer: Infinity }));
  address = pathToFileURL(file).href;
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
  page.on('request', request => request.url().startsWith(address) || complaints.push(`asked for ${request.url()}`));
  await page.goto(address);
});

afterEach(async () => {
  await page.close();
  assert.deepEqual(complaints, []);
});

const heading = name => page.getByRole('heading', { level: 1, name, exact: true }).waitFor();
const card = name => page.locator('.card', { has: page.getByRole('heading', { name, exact: true }) });
const names = selector => page.locator(`${selector} .name`).allTextContents();

async function open(query, name = query) {
  await page.getByRole('searchbox', { name: 'Search' }).fill(query);
  await page.locator('.results li a').first().click();
  await heading(name);
}

test('the overview sets things against their limits', async () => {
  await heading('prow.example');
  assert.match(await card('Queues').innerText(), /gpu\s+1 for 2 slots/);
  assert.match(await card('Clusters').innerText(), /default\s+5\s+4\+ of 16\s+8 GiB\+ of 6 GiB/);
  assert.match(await card('Builds').innerText(), /ci\/app\s+1 deleted with it, 0 left/);
  assert.match(await card('ConfigMaps').innerText(), /job-config[^%]+ KiB, [\d.]+%/);
  assert.match(await card('Unused').innerText(), /preset-old-cloud=true/);
  await page.getByRole('link', { name: /^03:00: 1 by cron/ }).click();
  await heading('Started by cron in the hour from 03:00 UTC');
  assert.deepEqual(await names('.results'), ['train']);
});

test('a finding leads to its job', async () => {
  await card('Findings').getByRole('link', { name: 'unreachable-limit' }).click();
  await heading('unreachable-limit');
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
  assert.ok(await page.locator('main *').count() < 500);
  await box.getByRole('button', { name: 'Next page' }).click();
  assert.equal((await names('.dependents'))[0], 'crowd-1012');
  await box.getByRole('searchbox').fill('crowd-4321');
  await box.getByRole('link').click();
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
