/** Shortens an adapter's text, which may be megabytes long, and says how much is left out. */
export function clip(text: string, limit = 200): string {
  const clipped = `${text.slice(0, limit)}... (${text.length - limit} more characters)`;
  return clipped.length < text.length ? clipped : text;
}
