// The server sends this in place of any module that a tab from another version asks for.

// At most once a second, in case two versions answer in turn behind one address.
setTimeout(() => location.reload(), 1000 - performance.now());
// Whoever imported it waits until the tab has reloaded.
await new Promise(() => {});
