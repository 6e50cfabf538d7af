import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { signIn, tokenOf } from "./support/accounts.js";
import { PHONE, stage } from "./support/browser.js";

const shared = stage({ PLYBOARD_WEBHOOK_NETWORKS: "127.0.0.1" });

test("the account's screen says why a webhook is off, switches it on and removes it", async (t) => {
  let status = 410;
  const receiver = createServer((_, response) => response.writeHead(status).end());
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  t.after(() => receiver.close().closeAllConnections());
  const host = `127.0.0.1:${Object(receiver.address()).port}`;

  const { server } = shared;
  const ada = await signIn(await shared.visit(null, PHONE), "Ada", "up");
  const own = await tokenOf(ada);
  const { token } = await server.call("/tokens", { label: "<b>Bridge</b>" }, own);
  const url = `http://${host}/${"long".repeat(40)}`;
  const { id } = await server.call("/webhooks", { url }, token);
  const state = () => server.call(`/webhooks/${id}`, undefined, own);
  await server.call("/challenges", { kind: "chess" }, own);
  while ((await state()).enabled) await ada.page.waitForTimeout(50);

  await ada.open("/#/account");
  await ada.sees("Made by “<b>Bridge</b>”");
  await ada.sees("Switched off. The receiver answered 410 Gone.");
  await ada.fitsTheScreen();
  status = 204;
  const delivered = once(receiver, "request");
  await ada.press("Switch on");
  await delivered;
  await ada.page.getByRole("button", { name: "Switch on" }).waitFor({ state: "detached" });

  await ada.press(`Remove the webhook to ${host}`);
  await ada.page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await ada.page.getByRole("heading", { name: "Webhooks" }).waitFor({ state: "hidden" });
  assert.deepEqual((await server.call("/webhooks", undefined, own)).webhooks, []);

  await server.call("/webhooks", { url }, token);
  await ada.page.reload();
  await ada.sees("Nothing has been sent yet.");
  await ada.page.getByRole("button", { name: /^Revoke .*Bridge/ }).click();
  await ada.page.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
  await ada.page.getByRole("heading", { name: "Webhooks" }).waitFor({ state: "hidden" });
});
