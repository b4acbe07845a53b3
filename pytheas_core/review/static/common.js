// What every page uses. Text reaches the page only as text nodes, never as markup.

export const $ = (selector) => document.querySelector(selector);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

// Scroll a box sideways to a cell that is out of view.
export function reveal(box, cell) {
  if (cell && cell.offsetLeft + cell.offsetWidth > box.clientWidth)
    box.scrollLeft = cell.offsetLeft - box.clientWidth / 2;
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export async function post(name, body) {
  const request = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/api/${name}`, request).catch(() => {
    throw new Error("The review app does not answer. Check that it is still running.");
  });
  if (response.ok) return response.json();
  const problem = await response.json().catch(() => ({ error: "The review app failed. Its log says why." }));
  throw new Error(problem.error);
}

// Have the server read the table that is likely to be opened next. If that fails, opening it will say why.
export function readAhead() {
  const { upcoming, upcomingVersion } = document.body.dataset;
  if (upcoming) post("preview", { table: Number(upcoming), version: Number(upcomingVersion) }).catch(() => {});
}

let fading;

export function toast(message, { error = false, undo, back } = {}) {
  const box = $("#toast");
  box.replaceChildren(message);
  if (undo) {
    const button = element("button", { onclick: () => undoAndShow(undo, back) }, "Undo", element("kbd", {}, "u"));
    button.dataset.key = "u";
    box.append(button);
  }
  box.className = error ? "error" : "";
  box.hidden = false;
  clearTimeout(fading);
  fading = setTimeout(() => (box.hidden = true), 12000);
}

export const complain = (error) => toast(error.message, { error: true });

// Go to a page, and show a toast there.
export function leave(address, message, options) {
  sessionStorage.toast = JSON.stringify([message, options]);
  location.assign(address);
}

export function undoAndShow(decisions, address = location.pathname + location.search) {
  const message = "Undone. The next run brings the warehouse in line.";
  return post("undo", { decisions }).then(() => leave(address, message), complain);
}
