// A list as text for a spreadsheet.

/** A spreadsheet would take these for a formula, a number or a date. */
const NOT_PLAIN_TEXT = /^\s*[=+\-@＝＋－＠]|^[\t\r\n]|^[\d.][\d\s.,:/eE%-]*$/;

/** @param {string | number} value @param {string} separator */
function spreadsheetCell(value, separator) {
  if (typeof value === 'number') return String(value);
  const text = NOT_PLAIN_TEXT.test(value) ? `'${value}` : value;
  // Some spreadsheets also split at a semicolon.
  return /["\r\n\t;]/.test(text) || text.includes(separator) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** @param {(string | number)[][]} rows @param {string} separator */
const spreadsheet = (rows, separator) =>
  rows.map(row => `${row.map(value => spreadsheetCell(value, separator)).join(separator)}\r\n`).join('');

/** The clipboard API is absent from a page that is served without TLS. @param {(string | number)[][]} rows */
function copyRows(rows) {
  document.addEventListener('copy', event => {
    event.clipboardData?.setData('text/plain', spreadsheet(rows, '\t'));
    event.preventDefault();
  }, { once: true });
  return document.execCommand('copy');
}

/** @param {string} name @param {(string | number)[][]} rows */
function downloadRows(name, rows) {
  // Without the byte order mark, Excel does not read UTF-8.
  const href = URL.createObjectURL(new Blob(['\ufeff', spreadsheet(rows, ',')], { type: 'text/csv' }));
  html('a', { href, download: `${name}.csv` }).click();
  URL.revokeObjectURL(href);
}
