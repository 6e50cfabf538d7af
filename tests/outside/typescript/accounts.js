// Accounts, tokens, OAuth and administration.
/** @import { Schemas } from "./calls.js" */
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { admin, anyone, baseUrl, byId, caller, ok, signUp } from "./calls.js";

/** @param {string} name */
const byName = (name) => ({ params: { path: { name } } });

export async function aScopedTokenIsMadeRenamedAndRevoked() {
  const [first, password] = [await signUp("Tess"), "a long walk by the river"];
  await ok(first.PUT("/v1/accounts/{name}/password", { ...byName("Tess"), body: { password } }));
  const signedIn = await ok(anyone.POST("/v1/tokens", { body: { name: "Tess", password } }));
  const tess = caller(signedIn.token);
  // @ts-expect-error No scope is called so.
  assert.equal((await tess.POST("/v1/tokens", { body: { scopes: ["raed"] } })).error?.status, 400);
  const made = await ok(tess.POST("/v1/tokens", { body: { scopes: ["read"] } }));
  const [at, reader] = [byId(made.id), caller(made.token)];
  assert.equal((await ok(reader.GET("/v1/me"))).name, "Tess");
  assert.equal((await reader.POST("/v1/tokens")).error?.code, "missing_scope");

  const token = await ok(tess.PATCH("/v1/tokens/{id}", { ...at, body: { label: "Wall" } }));
  assert.deepEqual([token.label, token.scopes], ["Wall", ["read"]]);
  assert((await ok(tess.GET("/v1/tokens"))).tokens.some(({ id }) => id === made.id));
  await ok(tess.DELETE("/v1/tokens/{id}", at));
  assert.equal((await reader.GET("/v1/me")).error?.status, 401);
}

export async function aUserApprovesAClient() {
  const [user, code_verifier] = [await signUp("Olive"), "v".repeat(43)];
  const client = { client_id: "Bridge", redirect_uri: "http://127.0.0.1/done" };
  const query = new URLSearchParams({
    ...client,
    response_type: "code",
    scope: "play",
    code_challenge_method: "S256",
    code_challenge: createHash("sha256").update(code_verifier).digest("base64url"),
  });
  const body = { query: query.toString() };
  const consent = await ok(user.POST("/v1/authorizations/preview", { body }));
  assert.equal(consent.client_id, "Bridge");
  assert.deepEqual(consent.scopes.map(({ name }) => name).sort(), ["play", "read"]);
  const { redirect_to } = await ok(user.POST("/v1/authorizations", { body }));

  // The exchange is not an operation of the document, which has only the type of its answer.
  const code = new URL(redirect_to).searchParams.get("code") ?? "";
  const answer = await fetch(`${baseUrl}/api/token`, {
    method: "POST",
    body: new URLSearchParams({ ...client, grant_type: "authorization_code", code, code_verifier }),
  });
  /** @type {Schemas["AccessToken"]} */
  const token = await answer.json();
  assert.equal((await ok(caller(token.access_token).GET("/v1/me"))).name, "Olive");
}

export async function anAdminFindsRenamesAndErasesAnAccount() {
  await signUp("Grase");
  const { accounts } = await ok(admin.GET("/v1/accounts", { params: { query: { q: "Grase" } } }));
  const body = { name: "Grace", display_name: "Grace Hopper", suspended: true };
  const changed = await ok(
    admin.PATCH("/v1/accounts/{name}", { ...byName(accounts[0].name), body }),
  );
  assert.deepEqual([changed.name, changed.suspended], ["Grace", true]);
  const grace = byName("Grace");
  assert.deepEqual(await ok(admin.GET("/v1/accounts/{name}", grace)), changed);
  const { display_names } = await ok(
    admin.GET("/v1/display-names", { params: { query: { accounts: "Grace" } } }),
  );
  assert.equal(display_names.Grace, "Grace Hopper");
  assert.equal((await ok(admin.GET("/v1/admin/log"))).entries[0].account, "Grace");
  const params = { ...grace.params, query: { erase: true } };
  await ok(admin.DELETE("/v1/accounts/{name}", { params }));
  assert.equal((await anyone.GET("/v1/accounts/{name}", grace)).error?.status, 404);
}
