/** @import { Attributes, Child } from "./dom.js" */
import { sentenceOf } from "../api/http.js";
import { recall } from "../storage.js";
import { fill, h } from "./dom.js";

/**
 * @param {string} label
 * @param {Child[]} control
 */
export const field = (label, ...control) =>
  h("label", { class: "field" }, h("span", {}, label), ...control);

/** @type {(label: string, name: string, value?: string | null, more?: Attributes) => HTMLElement} */
export const textField = (label, name, value, more) =>
  field(label, h("input", { name, value, ...more }));

/**
 * @param {string} label
 * @param {Attributes} attributes
 */
export const checkbox = (label, attributes) =>
  h("label", { class: "check" }, h("input", { type: "checkbox", ...attributes }), label);

/**
 * @param {string} name
 * @param {string[][]} options Pairs of value and label.
 * @param {unknown} chosen
 */
export const select = (name, options, chosen) =>
  h(
    "select",
    { name },
    ...options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );

/**
 * Radio buttons, drawn as a row of choices. The first is taken when `chosen` is none of them.
 * @param {string} legend
 * @param {string} name
 * @param {[string, ...Child[]][]} options Each a value, then its label.
 * @param {unknown} chosen
 */
export function choices(legend, name, options, chosen) {
  const taken = options.find(([value]) => value === chosen) ?? options[0];
  const labels = options.map(([value, ...label]) => {
    const radio = h("input", { type: "radio", name, value, checked: value === taken[0] });
    return h("label", {}, radio, ...label);
  });
  const row = h("div", { class: "choices", "data-name": name }, ...labels);
  return h("fieldset", {}, h("legend", {}, legend), row);
}

/**
 * Radio buttons, one to a line, for a choice that has no safe default. None is taken, and one must be.
 * @type {(legend: string, name: string, options: [string, ...Child[]][]) => HTMLElement}
 */
export function openChoices(legend, name, options) {
  const group = choices(legend, name, options, null);
  group.classList.add("open-choices");
  for (const radio of group.querySelectorAll("input"))
    [radio.defaultChecked, radio.required] = [false, true];
  return group;
}

export const nameInput = () =>
  h("input", {
    name: "name",
    maxlength: 100,
    placeholder: "Optional",
    autocomplete: "nickname",
    value: recall("name", ""),
  });

/**
 * A form's text fields, trimmed. Pasted tabs and line breaks count as spaces.
 * @param {HTMLFormElement} form
 * @returns {Record<string, string>}
 */
export function valuesOf(form) {
  /** @param {FormDataEntryValue} value */
  const tidy = (value) =>
    String(value)
      .replace(/\p{Cc}+/gu, " ")
      .trim();
  return Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, tidy(value)]));
}

/**
 * A group with `data-when="name=one,other"` is disabled while that field has another value, which
 * hides it and keeps it from being validated.
 * @param {HTMLFormElement} form
 */
export function showWhatApplies(form) {
  for (const group of form.querySelectorAll("fieldset")) {
    const [name, wanted] = group.dataset.when?.split("=") ?? [];
    if (name) group.disabled = !wanted.split(",").includes(valuesOf(form)[name]);
  }
}

/**
 * Runs what a button stands for: once at a time, with any refusal written into `refusal`.
 * @param {HTMLButtonElement} button
 * @param {Element} refusal
 * @param {() => Promise<unknown>} work
 */
export async function attempt(button, refusal, work) {
  if (button.ariaBusy) return;
  button.ariaBusy = "true";
  fill(refusal);
  try {
    await work();
  } catch (error) {
    fill(refusal, sentenceOf(error));
  }
  button.ariaBusy = null;
}

/**
 * @param {HTMLFormElement} form
 * @param {(event: SubmitEvent) => unknown} handle
 */
export function onSubmit(form, handle) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    handle(event);
  });
  return form;
}

/**
 * A button that does its work once, however it is clicked.
 * @param {string} label
 * @param {Element} refusal
 * @param {() => Promise<unknown>} work
 * @param {Attributes} [attributes]
 */
export function actionButton(label, refusal, work, attributes) {
  const button = h("button", attributes, label);
  button.addEventListener("click", ({ detail }) => detail < 2 && attempt(button, refusal, work));
  return button;
}
