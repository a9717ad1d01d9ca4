/** Drives the packaged extension in a real workbench: `make test-vscode`. SCREENSHOT names a picture to take. */

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");

const { openWorkbench, write } = require("./workbench.cjs");

const MAX = fs.readFileSync(path.join(__dirname, "max.dfy"), "utf8");
const BROKEN = "method M() returns (r: int) { }\nmethod Broken( {\n";

/** Starts the real server, and leaves a line beside itself each time. */
const LAUNCHER = `#!/bin/sh\necho started >> "$0.log"\nexec "${process.env.SERVER}" "$@"\n`;

/** Stands in for the official extension: its id, its language, and a grammar that makes every line one token. */
const OFFICIAL = {
  "package.json": {
    publisher: "dafny-lang",
    name: "ide-vscode",
    version: "3.5.4",
    engines: { vscode: "^1.68.0" },
    contributes: {
      languages: [{ id: "dafny", extensions: [".dfy", ".dfyi"] }],
      grammars: [{ language: "dafny", scopeName: "text.dfy.dafny", path: "./grammar.json" }],
    },
  },
  "grammar.json": { scopeName: "text.dfy.dafny", patterns: [{ name: "comment", match: ".+" }] },
};

function starts(launcher) {
  return fs.existsSync(`${launcher}.log`) ? fs.readFileSync(`${launcher}.log`, "utf8").trim().split("\n").length : 0;
}

test("alone: a diagnostic, its quick fix, and a restart", async (t) => {
  const files = { "max.dfy": MAX, ".venv/bin/dafny-binding": LAUNCHER };
  const { page, workspace, status, openFile, runCommand, line } = await openWorkbench(t, { files });
  write(workspace, { "max.spec.dfy": MAX.slice(0, MAX.indexOf("method")) });
  await openFile("max.dfy");
  await page.locator(".squiggly-warning").first().waitFor();
  await status.getByText("0/1 bound · verified").waitFor();
  await page.locator(".codelens-decoration", { hasText: /verified\s·\sunbound\s·\sweak/ }).waitFor();

  await runCommand("View: Toggle Primary Side Bar Visibility");
  await runCommand("View: Focus Problems");
  await page.getByText("verified but unbound: postcondition references no spec predicate").waitFor();
  await line("ensures forall").getByText("ensures").click();
  await page.keyboard.press("Control+.");
  const fix = page.locator(".action-widget .monaco-list-row.action").first();
  assert.match(await fix.innerText(), /ensures IsMax\(s, m\)/);
  if (process.env.SCREENSHOT) {
    await page.screenshot({ path: process.env.SCREENSHOT });
  }
  await page.keyboard.press("Enter");
  await line("ensures IsMax(s, m)").waitFor();
  await page.locator(".squiggly-warning, .squiggly-info").first().waitFor({ state: "detached" });
  await status.getByText("1/1 bound · verified").waitFor();

  await runCommand("Dafny Binding: Restart Server");
  await page.keyboard.press("Control+End");
  await page.keyboard.type("lemma 1");
  await page.locator(".squiggly-error").first().waitFor();
  assert.equal(starts(path.join(workspace, ".venv/bin/dafny-binding")), 2);
});

test("beside the official extension: no repeated errors, and settings apply at once", async (t) => {
  const settings = { "dafnyBinding.serverPath": "tools/server", "dafnyBinding.verify": "never" };
  const files = { "broken.dfy": BROKEN, "tools/server": LAUNCHER, ".vscode/settings.json": settings };
  const { page, workspace, status, openFile, runCommand, line } = await openWorkbench(t, { files, extension: OFFICIAL });
  await openFile("broken.dfy");
  await page.locator(".squiggly-warning").waitFor();
  assert.equal(await page.locator(".squiggly-error").count(), 0);
  const coloured = line("returns").locator('span[class^="mtk"]:not(.mtk1)');
  await coloured.filter({ hasText: /method\sM\(\)\sreturns/ }).waitFor();

  await status.getByText("not verified").waitFor();
  await runCommand("Dafny Binding: Verify This File");
  await status.getByText("rejected").waitFor();
  assert.equal(await page.locator(".squiggly-error").count(), 0);

  write(workspace, { ".vscode/settings.json": { ...settings, "dafnyBinding.showSyntaxErrors": "on" } });
  await page.locator(".squiggly-error").first().waitFor();
  assert.equal(starts(path.join(workspace, "tools/server")), 1);
});

test("in an untrusted workspace: advice on installing, and none of its programs is started", async (t) => {
  const programs = [".venv/bin/dafny-binding", "tools/server", "tools/dafny"];
  const files = { "max.dfy": MAX, ...Object.fromEntries(programs.map((name) => [name, LAUNCHER])) };
  const { page, home, workspace, status, openFile } = await openWorkbench(t, { files, trusted: false });
  write(workspace, {
    ".vscode/settings.json": {
      "dafnyBinding.serverPath": path.join(workspace, "tools/server"),
      "dafnyBinding.dafnyPath": path.join(workspace, "tools/dafny"),
    },
  });
  await page.reload();
  await page.locator(".statusbar").getByText("Restricted Mode").waitFor();
  await openFile("max.dfy");
  await page.locator(".notification-toast").getByText(/Trust this workspace.*pipx install/).waitFor();

  write(home, { ".local/bin/dafny-binding": LAUNCHER });
  await page.getByRole("button", { name: "Try Again" }).click();
  await status.getByText("0/1 bound · verified").waitFor();
  assert.deepEqual(programs.filter((name) => starts(path.join(workspace, name))), []);
});
