// What the practice and projector pages share.

const byId = (id) => document.getElementById(id);

function download(name, type, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type }));
  link.download = name;
  link.click();
}

// A value that this browser keeps, and that its tabs share. `parse` throws on text that it cannot use,
// which is then left as it is. `redraw` is called when another tab changes the value.
function storeOf(key, parse, blank, redraw) {
  let kept = true; // after a failure, the value lives in this tab alone
  function attempt(action) {
    try {
      if (kept) action();
    } catch {
      kept = false;
    }
    if (!kept) byId("notice").textContent = "This browser's storage is blocked, full, or holds data that this page cannot read. Save your work to a file before you leave.";
    return kept;
  }
  const load = () => attempt(() => {
    const text = localStorage.getItem(key);
    store.value = text === null ? blank() : parse(text);
  });
  const save = () => attempt(() => localStorage.setItem(key, JSON.stringify(store.value)));
  // Both methods return whether the change was saved.
  const store = {
    value: blank(),
    change(edit) {
      load(); // a tab that slept has missed the news of other tabs
      edit(store.value);
      return save();
    },
    erase() {
      [kept, store.value] = [true, blank()];
      return save();
    },
  };
  addEventListener("storage", (event) => [key, null].includes(event.key) && load() && redraw());
  load();
  return store;
}
