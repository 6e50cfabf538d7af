/** It is missing on plain HTTP, and in some private windows. */
const worker = async () => {
  const registration = await navigator.serviceWorker?.getRegistration().catch(() => undefined);
  return registration?.active ? registration : undefined;
};

/** @type {Map<string, Notification>} Those shown with no service worker, by tag. */
const shown = new Map();

/**
 * Shows a notification, if the visitor has allowed them. One with the same tag is replaced.
 * @param {string} title
 * @param {{body: string, tag: string, address: string}} details A click leads to the address.
 */
export async function notify(title, { body, tag, address }) {
  if (globalThis.Notification?.permission !== "granted") return;
  const options = { body, tag, icon: "/static/icons/192.png", data: { address } };
  try {
    // A phone shows only those of a service worker.
    const registration = await worker();
    if (registration) return await registration.showNotification(title, options);
    const notification = new Notification(title, options);
    notification.addEventListener("click", () => {
      notification.close();
      focus();
      location.hash = address;
    });
    shown.set(tag, notification);
  } catch {
    // The page itself says the same.
  }
}

/** @param {string} tag */
export async function closeNotification(tag) {
  shown.get(tag)?.close();
  shown.delete(tag);
  const listed = await (await worker())?.getNotifications?.({ tag }).catch(() => []);
  for (const notification of listed ?? []) notification.close();
}
