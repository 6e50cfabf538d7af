/** @import { Login } from "../storage.js" */
import { hasCode, json, Problem } from "../api/http.js";
import { recall, setLogin } from "../storage.js";
import { withKey } from "../ui/api-key.js";
import { fill, h, notice } from "../ui/dom.js";
import { attempt, choices, field, onSubmit, textField, valuesOf } from "../ui/fields.js";
import { deviceName } from "./device.js";

/** @type {(name: string, password: string) => Promise<Login>} */
async function signIn(name, password) {
  try {
    const { token } = await json("/tokens", { body: { name, password, label: deviceName() } });
    return { ...(await json("/me", { bearer: token })), token };
  } catch (error) {
    throw hasCode(error, "unauthorized")
      ? new Problem(401, "wrong", "The name or the password is wrong.")
      : error;
  }
}

/** @type {typeof signIn} */
const signUp = (name, password) =>
  withKey(() =>
    json("/accounts", {
      body: { name, password, token_label: deviceName() },
      bearer: recall("key", ""),
    }),
  );

/** @type {(name: string, password: string, setup_code: string) => Promise<Login>} */
const signUpAsAdmin = (name, password, setup_code) =>
  json("/accounts", { body: { name, password, setup_code, token_label: deviceName() } });

/**
 * @param {string} then The screen to go on to.
 * @param {string} [setupCode] With it, a new account is the server's first admin.
 * @param {string} [suggestedName]
 */
export function signInForm(then, setupCode, suggestedName) {
  const password = h("input", { type: "password", name: "password", required: true });
  const [refusal, advice, submit] = [
    notice(),
    h("p", { class: "muted" }),
    h("button", { class: "primary large" }),
  ];
  const form = h(
    "form",
    { class: "card stack" },
    choices(
      "Account",
      "mode",
      [
        ["in", "I have one"],
        ["up", "I am new"],
      ],
      setupCode ? "up" : "in",
    ),
    textField("Name", "name", suggestedName, {
      required: true,
      autocomplete: "username",
      autocapitalize: "off",
      spellcheck: "false",
    }),
    field("Password", password),
    advice,
    refusal,
    submit,
  );
  const isNew = () => valuesOf(form).mode === "up";
  function showMode() {
    password.autocomplete = isNew() ? "new-password" : "current-password";
    fill(submit, !isNew() ? "Sign in" : setupCode ? "Make the admin" : "Sign up");
    fill(
      advice,
      isNew()
        ? "A name has 2 to 30 letters, digits, _ or -. A password has 8 characters or more, and is neither a common one nor the name."
        : "If you have forgotten your password, whoever runs this server can reset it.",
    );
  }
  form.addEventListener("change", showMode);
  showMode();
  async function enter() {
    const typed = valuesOf(form).name;
    const isFirstAdmin = setupCode && isNew();
    const { name, token, admin } = await (isFirstAdmin
      ? signUpAsAdmin(typed, password.value, setupCode)
      : (isNew() ? signUp : signIn)(typed, password.value));
    history.replaceState(null, "", isFirstAdmin ? "#/admin" : `#${then}`);
    setLogin({ name, token, admin });
  }
  return onSubmit(form, () => attempt(submit, refusal, enter));
}
