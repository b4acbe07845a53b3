// The typed rows that would be loaded, under controls for each column's name, type and spelling.

import { $, element } from "./common.js";
import { BLOCK } from "./grid.js";

const TYPE_NAMES = {
  integer: "whole number",
  float: "approximate number",
  timestamp: "date and time",
  timestamptz: "date, time and zone",
  boolean: "yes or no",
};
const ORDERS = { dmy: "day first", mdy: "month first", ymd: "year first" };
const MARKS = { ".": "1,234.5", ",": "1.234,5" };
const NUMBERS = ["integer", "decimal", "float"];

export function showColumns(view, left, setColumn) {
  if (!view.table) return $("#typed").replaceChildren(element("p", { className: "empty" }, "No rows would be loaded."));
  const focused = document.activeElement.closest("#typed [aria-label]")?.ariaLabel;
  const headings = shown(view, left).map((column, at) => heading(column, at, setColumn));
  const head = element("thead", {}, element("tr", {}, element("th", {}, element("code", {}, "_row")), ...headings));
  $("#typed").replaceChildren(element("table", {}, head, element("tbody")));
  [...$("#typed").querySelectorAll("[aria-label]")].find((each) => each.ariaLabel === focused)?.focus();
}

export function showTyped(view, left, rows) {
  const columns = shown(view, left);
  const cell = (value, at) => {
    const align = NUMBERS.includes(columns[at].type) ? "number" : "";
    return element("td", { className: value === null ? `null ${align}` : align }, value ?? "null");
  };
  const line = ({ row, cells }) => element("tr", {}, element("th", { className: "number" }, row), ...cells.map(cell));
  $("#typed tbody")?.replaceChildren(...rows.map(line));
}

const shown = (view, left) => view.columns.slice(left - 1, left - 1 + BLOCK);

function heading(column, at, setColumn) {
  if (!column.position) return element("th", {}, element("code", {}, column.name));
  const name = element("input", {
    value: column.name,
    size: column.name.length + 2,
    title: column.title,
    ariaLabel: `Name of ${column.key}`,
    onchange: () => setColumn(column.key, { name: name.value.trim() || column.key }),
  });
  name.setAttribute("list", "names");
  if (at === 0) name.dataset.key = "c";

  const choice = (field, label, options) => {
    const all = Object.entries(column[field] ? options : { "": label, ...options });
    const select = element(
      "select",
      { ariaLabel: `${label} of ${column.key}` },
      ...all.map(([value, text]) => new Option(text, value)),
    );
    select.value = column[field] ?? "";
    select.onchange = () => setColumn(column.key, { [field]: select.value });
    return select;
  };
  const types = Object.fromEntries([...$("#types").options].map(({ value }) => [value, TYPE_NAMES[value] ?? value]));
  return element(
    "th",
    {},
    name,
    choice("type", "Type", types),
    column.date_order && choice("date_order", "Date order", ORDERS),
    column.decimal && choice("decimal", "Decimal mark", MARKS),
    column.unit && element("span", { className: "quiet" }, ` ${column.unit}`),
  );
}
