// The typed rows that would be loaded, under controls for each column's name, type and spelling.

import { $, element } from "./common.js";
import { BLOCK } from "./grid.js";

const ORDERS = { dmy: "day first", mdy: "month first", ymd: "year first" };
const MARKS = { ".": "1,234.5", ",": "1.234,5" };
const NUMBERS = ["integer", "decimal", "float"];

// The headings that are on the page, by the column's position or name. They are updated and not made again, since the
// reviewer may be typing in one.
let headings = new Map();

// `setColumn` takes a column's position, a field and its value.
export function showColumns(view, left, setColumn) {
  if (!view.table) {
    headings.clear();
    return $("#typed").replaceChildren(element("p", { className: "empty" }, "No rows would be loaded."));
  }
  if (!$("#typed table")) {
    const head = element("thead", {}, element("tr", {}, element("th", {}, element("code", {}, "_row"))));
    $("#typed").replaceChildren(element("table", {}, head, element("tbody")));
  }
  const columns = new Map(shown(view, left).map((column) => [column.position ?? column.name, column]));
  for (const [id, { cell }] of headings) if (!columns.has(id)) cell.remove();
  headings = new Map([...columns].map(([id, column]) => [id, headings.get(id) ?? heading(column, setColumn)]));
  const row = $("#typed thead tr");
  [...headings].forEach(([id, { cell, update }], at) => {
    if (row.cells[at + 1] !== cell) row.insertBefore(cell, row.cells[at + 1] ?? null);
    update(columns.get(id), at === 0);
  });
}

export function showTyped(view, left, rows) {
  const columns = shown(view, left);
  const cell = (value, at) => {
    const align = NUMBERS.includes(columns[at].type) ? "number" : "";
    const title = value?.length > 30 ? value : "";
    return element("td", { className: value === null ? `null ${align}` : align, title }, value ?? "null");
  };
  const line = ({ row, cells }) => element("tr", {}, element("th", { className: "number" }, row), ...cells.map(cell));
  $("#typed tbody")?.replaceChildren(...rows.map(line));
}

const shown = (view, left) => view.columns.slice(left - 1, left - 1 + BLOCK);

// A column's header cell, and a function that brings it up to date.
function heading({ position, name: added }, setColumn) {
  if (!position) return { cell: element("th", {}, element("code", {}, added)), update() {} };
  let isTyping = false;
  const name = element("input", {
    oninput: () => (isTyping = true),
    onblur: () => (isTyping = false),
    onchange: () => ((isTyping = false), setColumn(position, "name", name.value)),
    onkeydown({ key }) {
      if (key === "Escape" && isTyping) name.value = name.defaultValue;
    },
  });
  name.setAttribute("list", "names");

  const choice = (field, label, options) => {
    const all = Object.entries({ "": label, ...options }).map(([value, text]) => new Option(text, value));
    all[0].disabled = all[0].hidden = true;
    const select = element("select", { onchange: () => setColumn(position, field, select.value) }, ...all);
    return { field, label, select };
  };
  const types = Object.fromEntries([...$("#types").options].map(({ value, text }) => [value, text]));
  const choices = [choice("type", "Type", types), choice("date_order", "Date order", ORDERS), choice("decimal", "Decimal mark", MARKS)];
  const unit = element("span", { className: "quiet" });

  function update(column, isFirst) {
    if (!isTyping && name.value !== column.name) name.value = column.name;
    if (name.defaultValue !== column.name) name.defaultValue = column.name;
    Object.assign(name, { size: column.name.length + 2, title: column.title, ariaLabel: `Name of ${column.key}` });
    name.dataset.key = isFirst ? "c" : "";
    for (const { field, label, select } of choices) {
      const hidden = field !== "type" && !column[field];
      Object.assign(select, { value: column[field] ?? "", hidden, ariaLabel: `${label} of ${column.key}` });
    }
    unit.textContent = column.unit ? ` ${column.unit}` : "";
  }
  return { cell: element("th", {}, name, ...choices.map(({ select }) => select), unit), update };
}
