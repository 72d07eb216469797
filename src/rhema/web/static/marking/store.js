// One question's answers, synchronised with the server. A change shows at once, is saved in order,
// and is taken off the page again if it could not be saved.

import { guardLeaving, json, t, tell } from "../page.js";

const pickMarking = ({ mark, ticked_criteria, comment, part, revision }) => ({ mark, ticked_criteria, comment, part, revision });
const pickGrade = ({ suggestion, confidence, label, reason, criterion_ids, met_ids, highlights }) =>
  ({ suggestion, confidence, label, reason, criterion_ids, met_ids, highlights });

export class AnswerStore {
  /** By position: what the page shows. */
  answers = new Map();
  /** By position: the marking that the server has acknowledged. */
  #saved = new Map();
  /** The ids of this tab's changes, which outlast a reload. */
  #history;
  #queue = Promise.resolve();
  #pendingCount = 0;
  #sentCount = 0;
  #failureCount = 0;
  #hasShownFailure = false;
  #refreshing = null;
  #isOutdated = false;

  constructor(url, state, onChange, onSchemeExtended) {
    Object.assign(this, { url, onChange, onSchemeExtended, revision: state.revision, canTick: state.can_tick });
    this.#history = JSON.parse(sessionStorage.getItem(url) ?? "[]");
    for (const answer of state.answers) this.answers.set(answer.position, answer);
    this.#applyState(state, true);
    guardLeaving(() => this.isSaving);
  }

  get canUndo() {
    return this.#history.length + this.#pendingCount > 0;
  }

  get isSaving() {
    return this.#pendingCount > 0;
  }

  /** Wait for all changes so far, and return whether they were saved. */
  async flush() {
    const failureCount = this.#failureCount;
    await this.#queue;
    return failureCount === this.#failureCount;
  }

  /** Resolve to each answer's revision once this tab's changes so far are saved, for `save` to be based on. */
  captureRevisions() {
    return this.#queue.then(() => new Map([...this.#saved].map(([position, { revision }]) => [position, revision])));
  }

  /**
   * Each edit has a position, and any of mark, ticked_criteria, comment and part.
   * Resolves to the change's id, or to undefined if it was not saved.
   */
  save(edits, { isBulk = false, revisions } = {}) {
    if (!edits.length) return Promise.resolve();
    const suggestions = edits.map((edit) => (isBulk ? null : this.answers.get(edit.position).suggestion));
    for (const edit of edits) {
      const answer = this.answers.get(edit.position);
      if ("mark" in edit) answer.ticked_criteria = null;
      else if (edit.ticked_criteria) answer.mark ??= answer.suggestion; // Until the server has added them up.
      Object.assign(answer, edit);
    }
    return this.#enqueue(async () => {
      const baseRevisions = await revisions;
      const body = edits.map((edit, index) => ({
        ...edit,
        suggested: suggestions[index],
        revision: baseRevisions?.get(edit.position) ?? this.#saved.get(edit.position).revision,
        ...(isBulk && { is_accepted: true }),
      }));
      try {
        const saved = await json("POST", `${this.url}/changes?revision=${this.revision}`, body);
        for (const marking of saved.markings) this.#setMarking(marking, this.#pendingCount === 1);
        this.#history.push(saved.change);
        if (saved.is_scheme_extended) this.onSchemeExtended(edits[0].position);
        return saved.change;
      } catch (error) {
        for (const { position } of edits) Object.assign(this.answers.get(position), this.#saved.get(position));
        throw error;
      }
    });
  }

  /**
   * Take back this tab's last change, provided that it is the one that `expected` resolves to, if given.
   * Resolves to the positions of its answers.
   */
  undo(expected) {
    return this.#enqueue(async () => {
      const change = this.#history.at(-1);
      if (!change || (expected && (await expected) !== change)) return [];
      // The entry stays unless the server has applied or refused it, so that it can be tried again.
      const restored = await json("POST", `${this.url}/undo`, { change }).catch((error) => {
        if (error.code === "quiz.cannot_undo") this.#history.pop();
        throw error;
      });
      this.#history.pop();
      for (const marking of restored) this.#setMarking(marking, true);
      return restored.map((marking) => marking.position);
    });
  }

  /** Fetch the suggestions, and what other tabs have marked. One request is under way at a time. */
  refresh() {
    this.#isOutdated = true;
    return (this.#refreshing ??= this.#fetchWhileOutdated().finally(() => (this.#refreshing = null)));
  }

  async #fetchWhileOutdated() {
    while (this.#isOutdated) {
      this.#isOutdated = false;
      const [sentCount, wasIdle] = [this.#sentCount, !this.#pendingCount];
      const state = await json("GET", this.url).catch(() => null); // The next change reports a lost server.
      if (!state) return;
      if (state.min_marking_revision > this.revision) return tell(t("question_outdated"));
      // Markings are taken over only if none of this tab's changes can have crossed with them.
      this.#applyState(state, wasIdle && sentCount === this.#sentCount);
      this.onChange();
    }
  }

  #applyState({ answers, agreed, compared, criteria }, withMarkings) {
    Object.assign(this, { agreed, compared, criteria: { ...this.criteria, ...criteria } });
    for (const answer of answers.filter(({ position }) => this.answers.has(position))) {
      Object.assign(this.answers.get(answer.position), pickGrade(answer));
      if (withMarkings) this.#setMarking(answer, true);
    }
  }

  #setMarking(marking, isShown) {
    this.#saved.set(marking.position, pickMarking(marking));
    if (isShown) Object.assign(this.answers.get(marking.position) ?? {}, pickMarking(marking));
  }

  #enqueue(task) {
    this.#pendingCount++;
    this.#sentCount++;
    document.body.dataset.saved = false;
    this.onChange();
    return (this.#queue = this.#queue.then(() => this.#runTask(task)));
  }

  async #runTask(task) {
    try {
      const result = await task();
      if (this.#hasShownFailure) tell("");
      this.#hasShownFailure = false;
      return result;
    } catch (error) {
      this.#failureCount++;
      this.#hasShownFailure = error.status !== 409; // A conflict stays up, even if the next change is saved.
      tell(t("not_saved", { cause: error.message }));
    } finally {
      this.#pendingCount--;
      sessionStorage.setItem(this.url, JSON.stringify(this.#history));
      document.body.dataset.saved = !this.#pendingCount;
      this.onChange();
      this.refresh();
    }
  }
}
