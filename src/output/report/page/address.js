// The address, which holds all of the page's state: the view, each list's filter, order and page, and the theme.

const currentParameters = () => new URLSearchParams(location.hash.slice(1));

/** @param {URLSearchParams} parameters */
const hashOf = parameters => `#${String(parameters).replaceAll('%2F', '/')}`;

/** The address of another view. Only the theme is carried over. @param {Record<string, string>} parameters */
function address(parameters) {
  const theme = currentParameters().get('theme');
  return hashOf(new URLSearchParams({ ...parameters, ...(theme && { theme }) }));
}

/** Changes the present view's state, without a step in the history. @param {Record<string, string>} changes */
function remember(changes) {
  const parameters = currentParameters();
  for (const [name, value] of Object.entries(changes)) {
    if (value) parameters.set(name, value);
    else parameters.delete(name);
  }
  history.replaceState(history.state, '', hashOf(parameters));
}
