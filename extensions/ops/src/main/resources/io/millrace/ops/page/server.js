const PATIENCE_MILLIS = 6000;

/** Never throws: a server that does not answer gives the code 0. */
export async function get(path, reviver) {
  const token = sessionStorage.getItem('token');
  try {
    const headers = token ? { Authorization: `Bearer ${token}` } : {};
    const response = await fetch(path, { headers, signal: AbortSignal.timeout(PATIENCE_MILLIS) });
    return { code: response.status, body: JSON.parse(await response.text(), reviver) };
  } catch {
    return { code: 0, body: { error: 'The server does not answer' } };
  }
}
