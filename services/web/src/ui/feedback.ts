/** Things that happen outside the page's own layout: passing messages, the clipboard and downloads. */

export function toast(message: string) {
  document.querySelector('.toast')?.remove();
  const element = Object.assign(document.createElement('div'), {
    className: 'toast',
    popover: 'manual',
    role: 'status',
  });
  document.body.append(element);
  element.showPopover();
  element.textContent = message;
  setTimeout(() => element.remove(), 2500 + message.length * 40);
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** Starts work that has no place of its own to show a failure. */
export function attempt(work: Promise<unknown>, done?: string) {
  work.then(
    () => done && toast(done),
    (error) => toast(messageOf(error)),
  );
}

export function copy(text: string, what: string) {
  // Browsers keep the clipboard from pages that are served over plain HTTP, except on loopback.
  if (isSecureContext) attempt(navigator.clipboard.writeText(text), `${what} copied`);
  else prompt(`${what} to copy`, text);
}

export function save(name: string, content: Blob) {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
