// Completes a question from the example bank as it is typed.

import { el } from "./render.js";

/**
 * @param {HTMLInputElement} input
 * @param {HTMLElement} list
 * @param {(typed: string) => Promise<{question: string, state: string}[]>} lookUp
 * @returns {() => void} hides the list
 */
export function complete(input, list, lookUp) {
  /** @type {string[]} */
  let questions = [];
  let chosen = -1;

  /** @param {{question: string, state: string}[]} found */
  function show(found) {
    questions = found.map((f) => f.question);
    chosen = -1;
    list.replaceChildren(...found.map((f) => el("li", {
      role: "option",
      onmousedown: (event) => {
        event.preventDefault(); // the input keeps the focus
        input.value = f.question;
        show([]);
      },
    }, f.question, el("span", { className: `tag ${f.state}` }, f.state))));
    list.hidden = found.length === 0;
    input.ariaExpanded = String(!list.hidden);
  }

  input.addEventListener("input", async () => {
    const typed = input.value;
    const found = typed.trim().length < 2 ? [] : await lookUp(typed).catch(() => []);
    if (input.value === typed) show(found);
  });
  input.addEventListener("blur", () => show([]));
  input.addEventListener("keydown", (event) => {
    if (event.key === "Escape") show([]);
    if (list.hidden || (event.key !== "ArrowDown" && event.key !== "ArrowUp")) return;
    event.preventDefault();
    chosen = event.key === "ArrowDown" ? (chosen + 1) % questions.length : (chosen <= 0 ? questions.length : chosen) - 1;
    input.value = questions[chosen];
    [...list.children].forEach((item, i) => { item.ariaSelected = String(i === chosen); });
  });
  return () => show([]);
}
