// The browser's storage. It may be full, or turned off; what it will not take is then held until the page is closed.

function guarded(name) {
  const refused = new Map();
  const attempt = (use) => {
    try {
      return use(window[name]);
    } catch {
      return null;
    }
  };
  const remove = (key) => {
    refused.delete(key);
    attempt((area) => area.removeItem(key));
  };
  return {
    get: (key) => refused.get(key) ?? attempt((area) => area.getItem(key)),
    keys: () => [...refused.keys(), ...(attempt(Object.keys) ?? [])],
    remove,
    set(key, text) {
      try {
        window[name].setItem(key, text);
        refused.delete(key);
      } catch {
        remove(key); // Or a reload would bring back an older value.
        refused.set(key, text);
      }
    },
  };
}

export const onDevice = guarded("localStorage");
export const inTab = guarded("sessionStorage");
