// The table's page. The reviewer's choices and changes are a draft, which the server turns into what is shown.

import { $, complain, counted, element, leave, post, readAhead, reveal } from "./common.js";
import { ask, askRepair, askTable } from "./dialogs.js";
import { BLOCK, Grid } from "./grid.js";
import { showColumns, showTyped } from "./typed.js";

const DELIMITERS = { comma: ",", semicolon: ";", tab: "\t", pipe: "|", spaces: " +", none: "" };

const main = $("#review");
const subject = { table: Number(main.dataset.table), version: Number(main.dataset.version) };
const grid = new Grid($("#grid"), { onScroll: followGrid, onOpen: repair });
const earlier = [];
let view;
let doubted;
let typing;

// Steps run one after another, so that keys pressed in a hurry each act on the result of the last.
let steps = Promise.resolve();
let waiting = 0;
let failures = 0;

function step(work) {
  const before = failures;
  main.ariaBusy = Boolean(++waiting);
  steps = steps
    // What was typed ahead of a step that failed would act on something that the reviewer did not mean.
    .then(() => failures === before && work())
    .catch((error) => (failures++, complain(error), view && show().catch(complain)))
    .finally(() => (main.ariaBusy = Boolean(--waiting)));
}

const change = (alter, edit) => step(() => load(alter(structuredClone(view.draft)), edit));

async function load(draft, edit, remember = true) {
  const next = await post("preview", { ...subject, draft, edit });
  if (view && remember) earlier.push(view.draft);
  const opening = next.part !== view?.part;
  if ($("#pictures")) $("#pictures").hidden = !next.isOwn;
  view = next;
  await show(opening);
}

// Other rows or another dialect raise other doubts, so earlier choices lapse.
const reshape = (corrections) =>
  change((draft) => ({ ...draft, choices: {}, corrections: { ...draft.corrections, ...corrections } }));

function setColumn(key, hint) {
  change((draft) => {
    const columns = ((draft.corrections ??= {}).columns ??= {});
    columns[key] = { ...columns[key], ...hint };
    return draft;
  });
}

async function show(opening) {
  const alternatives = view.doubts.length || main.dataset.state !== "held" ? [] : view.alternatives.slice(0, 1);
  doubted = {
    rows: new Set([...view.doubts, ...alternatives].flatMap((each) => each.rows)),
    columns: new Set(view.doubts.map((doubt) => doubt.column)),
    column: view.doubts[0]?.column,
  };
  showQuestions();
  showFile();
  showVerdict();
  showColumns(view, grid.left, setColumn);
  const { draft } = view;
  const row = opening && ([...doubted.rows][0] ?? view.table?.top ?? 1);
  await grid.show(view, doubted, (first) => post("rows", { ...subject, draft, first, left: grid.left }), row);
  clearTimeout(typing);
  await loadTyped();
  const at = view.columns.findIndex((column) => doubted.column && column.position === doubted.column);
  if (opening && at >= 0) reveal($("#typed"), $("#typed thead tr").cells[at + 1]);
}

function followGrid() {
  clearTimeout(typing);
  typing = setTimeout(() => loadTyped().catch(complain), 120);
}

async function loadTyped() {
  const asked = view;
  const first = Math.max(grid.top, Math.min(grid.cursor - 2, grid.top + 40));
  const rows = await post("typed", { ...subject, draft: view.draft, first, left: grid.left });
  if (asked === view) showTyped(view, grid.left, rows);
}

function showQuestions() {
  let count = 0;
  const option = (name, label, checked, onchange, note) => {
    const input = element("input", { type: "radio", name, checked, onchange });
    if (++count < 10) input.dataset.key = count;
    const key = count < 10 && element("kbd", {}, count);
    return element(
      "label",
      { className: "option" },
      input,
      element("span", {}, label),
      note && element("small", {}, note),
      key,
    );
  };
  const choose = (doubt, choice) => () =>
    change((draft) => ({ ...draft, choices: { ...draft.choices, [doubt]: choice } }));
  const doubts = () =>
    view.doubts.map((doubt, at) =>
      element(
        "fieldset",
        {},
        element("legend", { className: "question" }, doubt.message),
        ...doubt.options.map((label, index) =>
          option(`doubt${at}`, label, index === (view.draft.choices?.[at] ?? 0), choose(at, index)),
        ),
      ),
    );

  const layouts = view.draft.corrections?.layouts;
  const alternatives = view.alternatives.filter((each) => each.probability >= 0.005 || main.dataset.cause === "layout");
  const take = (alternative) => () => {
    change((draft) => ({ part: draft.part, corrections: { ...draft.corrections, layouts: alternative?.layouts } }));
    if (alternative?.rows.length) step(() => grid.goTo(alternative.rows[0]));
  };
  const share = ({ probability }) => (probability < 0.01 ? "<1%" : `${Math.round(100 * probability)}%`);
  const readings = () =>
    alternatives.length
      ? [
          element(
            "fieldset",
            {},
            main.dataset.cause !== "layout" && element("legend", { className: "quiet" }, "Other ways to read the rows"),
            option("alternative", "The rows are right as first marked", !layouts, take()),
            ...alternatives.map((each) => option("alternative", each.label, each.chosen, take(each), share(each))),
          ),
        ]
      : [];
  const questions = main.dataset.cause === "layout" ? [...readings(), ...doubts()] : [...doubts(), ...readings()];
  const focused = document.activeElement.closest("#doubts input")?.name;
  $("#doubts").replaceChildren(...questions);
  if (focused) $(`#doubts [name=${focused}]:checked`)?.focus();
  $("#changes").hidden = !view.changes.length;
  $("#changes ul").replaceChildren(...view.changes.map((text) => element("li", {}, text)));
}

function showFile() {
  const { rows, width, dialect } = view.grid;
  $("#size").textContent = `${counted(rows, "row")}, ${counted(width, "column")}`;
  for (const label of document.querySelectorAll(".dialect")) label.hidden = !dialect;
  // As placeholders, since a browser offers only those suggestions that match a field's value.
  const delimiter =
    Object.keys(DELIMITERS).find((name) => DELIMITERS[name] === dialect?.delimiter) ?? dialect?.delimiter;
  Object.assign($("#encoding"), { value: "", placeholder: dialect?.encoding });
  Object.assign($("#delimiter"), { value: "", placeholder: delimiter });

  if (grid.left > width) grid.left = 1;
  const lefts = Array.from({ length: Math.ceil(width / BLOCK) }, (_, at) => at * BLOCK + 1);
  offer(
    $("#left"),
    lefts.map((left) => new Option(`${left} to ${Math.min(width, left + BLOCK - 1)}`, left)),
    grid.left,
  );
  offer(
    $("#part"),
    view.parts.map((name) => new Option(name, name)),
    view.part,
  );

  const { table, tables, columns } = view;
  $("#outcome").textContent = table ? `${counted(table.rowCount, "row")}, ${counted(columns.length, "column")}` : "";
  const tab = ({ number, first, last }) => {
    const onclick = () => change((draft) => ({ ...draft, number, choices: {} }));
    return element("button", { ariaPressed: number === table.number, onclick }, `Rows ${first} to ${last}`);
  };
  $("#tabs").replaceChildren(
    ...(view.draft.corrections?.layouts && tables.length > 1 ? tables.slice(0, 12).map(tab) : []),
  );
}

function offer(select, options, value) {
  select.replaceChildren(...options);
  select.value = value;
  select.parentElement.hidden = options.length < 2;
}

function showVerdict() {
  if (!$("#accept")) return;
  const { columns, ...ofRows } = view.draft.corrections ?? {};
  const undecided = ["held", "rejected"].includes(main.dataset.state);
  $("#accept span").textContent = view.changes.length ? "Accept with changes" : "Accept";
  $("#accept").disabled = !(view.changes.length || (view.table && undecided && view.isOwn));
  if ($("#accept-all")) $("#accept-all").disabled = !view.table || !view.isOwn || Object.keys(ofRows).length > 0;
}

function decide(button, reject, remember) {
  step(async () => {
    if (button.disabled) return;
    const alike = Number(button.dataset.alike) || undefined;
    const draft = reject ? { part: view?.part } : view.draft;
    const { decisions, also, next } = await post("decide", { ...subject, draft, reject, remember, alike });
    const settled = decisions.length > 1 ? counted(decisions.length, "table") : $("h1").textContent;
    const more = also && decisions.length === 1 ? ` That settled ${counted(also, "more table")}.` : "";
    const message =
      next === subject.table
        ? "Recorded. This table has one more question."
        : `${reject ? "Rejected" : "Accepted"} ${settled}.${more}`;
    const onward = main.dataset.state !== "held" ? `/feeds/${main.dataset.feed}` : next ? `/tables/${next}` : "/";
    earlier.length = 0;
    leave(onward, message, { undo: decisions, back: `/next/${subject.table - 1}` });
    await new Promise(() => {});
  });
}

function repair() {
  step(async () => {
    const row = grid.cursor;
    const cells = await post("row", { ...subject, draft: view.draft, first: row });
    askRepair(row, cells, view).then((repaired) => {
      if (repaired !== undefined) reshape({ repairs: { ...view.draft.corrections?.repairs, [row]: repaired } });
    });
  });
}

const on = (selector, type, listener) => $(selector)?.addEventListener(type, (event) => listener(event.currentTarget));

for (const button of document.querySelectorAll("[data-edit]")) {
  button.onclick = () => change((draft) => draft, { verb: button.dataset.edit, ...grid.selection });
}
on("#repair", "click", repair);
on("#add", "click", () => askTable(grid.selection, view).then((edit) => edit && change((draft) => draft, edit)));
on("#back", "click", () => step(() => earlier.length && load(earlier.pop(), undefined, false)));
on("#goto", "change", (field) => (grid.goTo(field.valueAsNumber || 1), (field.value = ""), grid.box.focus()));
on("#left", "change", (select) => ((grid.left = Number(select.value)), step(show)));
on("#part", "change", ({ value }) => change(() => ({ part: value })));
on("#encoding", "change", ({ value }) => (value && reshape({ encoding: value.trim() }), grid.box.focus()));
on(
  "#delimiter",
  "change",
  ({ value }) => (value && reshape({ delimiter: DELIMITERS[value.toLowerCase()] ?? value.replace("\\t", "\t") }), grid.box.focus()),
);
on("#accept", "click", (button) => decide(button, false, $("#remember").checked));
on("#accept-all", "click", (button) => decide(button, false, $("#remember").checked));
on("#reject", "click", (button) => decide(button, true, false));
on("#reject-all", "click", (button) => ask($("#reject-dialog")).then((yes) => yes && decide(button, true, true)));

document.addEventListener("keydown", (event) => {
  if (event.key !== "." || event.target.matches("input, textarea") || !doubted?.rows.size) return;
  const rows = [...doubted.rows].sort((one, other) => one - other);
  grid.goTo(rows.find((row) => row > grid.cursor) ?? rows[0]);
});
window.addEventListener("beforeunload", (event) => earlier.length && view.changes.length && event.preventDefault());

grid.box.focus();
step(() => load({}).then(readAhead));
