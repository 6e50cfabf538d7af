import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

/** The binary named by PLYBOARD_BIN, serving from a fresh database in a temporary folder. */
export class Server {
  static async start(settings = {}) {
    assert(process.env.PLYBOARD_BIN, "Set PLYBOARD_BIN to the path of a plyboard binary.");
    const server = new Server();
    server.folder = await mkdtemp(join(tmpdir(), "plyboard-browser-"));
    server.settings = settings;
    await server.launch();
    return server;
  }

  /** After a `kill`, comes back on the same port and database. */
  async launch() {
    const address = this.url ? new URL(this.url).host : "127.0.0.1:0";
    this.process = spawn(resolve(process.env.PLYBOARD_BIN), {
      cwd: this.folder,
      env: { PATH: process.env.PATH, PLYBOARD_LISTEN: address, ...this.settings },
    });
    let log = "";
    this.process.stderr.on("data", (chunk) => (log += chunk));
    this.output = "";
    this.process.stdout.on("data", (chunk) => (this.output += chunk));
    const lines = createInterface(this.process.stdout)[Symbol.asyncIterator]();
    await once(this.process, "spawn");
    for await (const line of lines) {
      this.url = line.match(/listening on (\S+)/)?.[1];
      if (this.url) return;
    }
    assert.fail(`The server did not start:\n${log}`);
  }

  /** The link that a server with no admin prints. */
  async setupLink() {
    const printed = () => this.output.match(/(\S+code=\w+)\s/)?.[1];
    while (!printed()) await once(this.process.stdout.resume(), "data");
    return printed();
  }

  async kill() {
    if (this.process.kill("SIGKILL")) await once(this.process, "exit");
  }

  async stop() {
    await this.kill();
    await rm(this.folder, { recursive: true });
  }

  /** Calls the API as another client would. A body makes it a POST. */
  async call(path, body, token, method = body ? "POST" : "GET") {
    const response = await fetch(`${this.url}/v1${path}`, {
      method,
      body: typeof body === "string" ? body : JSON.stringify(body),
      headers: token ? { Authorization: `Bearer ${token}` } : {},
    });
    assert(response.ok, `${path}: ${await response.clone().text()}`);
    return response.json();
  }

  async notations(id) {
    return (await this.call(`/games/${id}/moves`)).moves.map((move) => move.notation);
  }
}
