export const PASSWORD = " a long secret ";

/** Signs `in` or `up` at the account's screen. */
export async function signIn(visitor, name, mode) {
  await visitor.open("/#/account");
  await visitor.page.getByLabel(mode === "up" ? "I am new" : "I have one").check();
  await visitor.page.getByLabel("Name", { exact: true }).fill(name);
  await visitor.page.getByLabel("Password").fill(PASSWORD);
  await visitor.press(`Sign ${mode}`);
  await visitor.seesHeadline("Quick pairing");
  return visitor;
}

export const tokenOf = ({ page }) =>
  page.evaluate(() => JSON.parse(localStorage["plyboard.login"]).token);
