// The page's one model. No control keeps state: each sends an action here, and is drawn again from `view`.

import { complain, Offline, post } from "./common.js";

const RETRY_MILLISECONDS = 1500;

export class Draft {
  // What the server makes of the unsaved changes, which are its `draft`.
  view;
  #earlier = [];
  #steps = Promise.resolve();
  #waiting = 0;
  #failures = 0;
  #retry;

  // `subject` names the table. `draw` is called when no step is left, and `onBusy` with whether there is one.
  constructor(subject, { draw, onBusy }) {
    Object.assign(this, { subject, draw, onBusy });
  }

  get isBusy() {
    return this.#waiting > 0;
  }

  get canStepBack() {
    return this.#earlier.length > 0;
  }

  // Ask the server something about the table with its unsaved changes.
  call(name, more, view = this.view) {
    return post(name, { ...this.subject, draft: view?.draft, ...more });
  }

  // Steps run one after another, so that keys pressed in a hurry each act on the result of the last.
  step(work) {
    const before = this.#failures;
    this.#waiting++;
    this.onBusy(true);
    this.#steps = this.#steps
      // What was typed ahead of a step that failed would act on something that the reviewer did not mean.
      .then(() => this.#failures === before && work())
      .catch((error) => (this.#failures++, this.fail(error)))
      .then(() => this.#waiting === 1 && this.view && this.draw())
      .catch((error) => this.fail(error))
      .finally(() => this.onBusy(--this.#waiting > 0));
  }

  // Fetch the first view if there is none yet, and draw the page.
  open() {
    this.step(async () => (this.view ??= await this.call("preview")));
  }

  act(action) {
    if (this.view) this.step(() => this.#load({ action }, action.do !== "show"));
  }

  // `fields` gives, from the unsaved changes, the fields of them to replace.
  set(fields) {
    if (this.view) this.step(() => this.#load({ draft: { ...this.view.draft, ...fields(this.view.draft) } }, true));
  }

  stepBack() {
    this.step(async () => {
      if (!this.canStepBack) return;
      await this.#load({ draft: this.#earlier.at(-1) }, false);
      this.#earlier.pop();
    });
  }

  async #load(request, isUndoable) {
    const view = await this.call("preview", request);
    if (isUndoable && JSON.stringify(view.draft) !== JSON.stringify(this.view.draft)) this.#earlier.push(this.view.draft);
    this.view = view;
  }

  // Say what went wrong. If the app could not be reached, draw the page again once it can.
  fail(error) {
    complain(error);
    clearTimeout(this.#retry);
    if (error instanceof Offline) this.#retry = setTimeout(() => this.open(), RETRY_MILLISECONDS);
  }
}
