/** A real VS Code workbench: code-server with the packaged extension, in Chromium. */

const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { chromium } = require("playwright-core");

const CODE_SERVER = path.join(process.env.REAL_EDITORS, "share/code-server/out/node/entry.js");
const QUIET_CHROMIUM = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
const SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.fontSize": 15,
  "editor.minimap.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.enableExperiments": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

/** Writes files below a folder. One that starts with `#!` is executable. */
function write(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const text = typeof content === "string" ? content : JSON.stringify(content);
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  }
}

function folders() {
  return process.env.PATH.split(path.delimiter).filter(Boolean);
}

/**
 * Opens a workspace that holds `files`, until the test ends. No `dafny-binding` is on its PATH. `extension` holds the
 * files of one more extension to install.
 */
async function openWorkbench(test, { files, trusted = true, extension }) {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "workbench-"));
  const workspace = path.join(home, "project");
  let server, browser;
  test.after(async () => {
    await browser?.close();
    if (server?.exitCode === null) {
      process.kill(-server.pid, "SIGKILL");
      await once(server, "exit");
    }
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 10 });
  });
  write(workspace, files);
  write(home, { "data/User/settings.json": SETTINGS });
  if (extension) {
    const { publisher, name, version } = extension["package.json"];
    write(path.join(home, "data/extensions", `${publisher}.${name}-${version}`), extension);
  }

  const PATH = folders().filter((folder) => !fs.existsSync(path.join(folder, "dafny-binding")));
  const forDafny = Object.entries(process.env).filter(([name]) => /^(DAFNY|DOTNET|Z3|LD_LIBRARY_PATH)/.test(name));
  const env = { ...Object.fromEntries(forDafny), HOME: home, PATH: PATH.join(path.delimiter), EXTENSIONS_GALLERY: "{}" };
  const common = [CODE_SERVER, "--user-data-dir", path.join(home, "data")];
  execFileSync(process.execPath, [...common, "--install-extension", process.env.VSIX], { env });
  const flags = ["--bind-addr=127.0.0.1:0", "--auth=none", "--disable-telemetry", "--disable-update-check"];
  server = spawn(process.execPath, [...common, ...flags, ...(trusted ? ["--disable-workspace-trust"] : [])], {
    env,
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const address = new Promise((resolve, reject) => {
    server.stdout.on("data", (line) => {
      const found = /http:\/\/127\.0\.0\.1:\d+/.exec(line);
      if (found) resolve(found[0]);
    });
    server.on("exit", (status) => reject(new Error(`code-server ended with status ${status}`)));
  });

  const executablePath = process.env.CHROMIUM ?? folders().map((f) => path.join(f, "chromium")).find(fs.existsSync);
  if (!executablePath) {
    throw new Error("Install chromium, or set CHROMIUM to the browser's path.");
  }
  browser = await chromium.launch({ executablePath, args: QUIET_CHROMIUM });
  const page = await browser.newPage({
    viewport: { width: 1200, height: 690 },
    deviceScaleFactor: process.env.SCREENSHOT ? 2 : 1,
  });
  page.setDefaultTimeout(45_000);
  const origin = await address;
  await page.route((url) => url.protocol.startsWith("http") && url.origin !== origin, (route) => route.abort());
  await page.goto(`${origin}/?folder=${encodeURIComponent(workspace)}`);

  return {
    page,
    home,
    workspace,
    status: page.locator('[id="dafny-binding.dafny-binding.status"]'),

    /** A file that is opened by its URL gets no squiggles, so this goes through the Explorer. */
    async openFile(name) {
      await page.getByRole("treeitem", { name }).dblclick();
      await page.locator(".view-line").first().waitFor();
    },

    async runCommand(title) {
      await page.keyboard.press("F1");
      await page.locator(".quick-input-box input").fill(`>${title}`);
      await page.locator(".quick-input-list .monaco-list-row", { hasText: title }).first().click();
    },

    /** The lines of the editor are drawn with no-break spaces. */
    line(text) {
      return page.locator(".view-line", { hasText: new RegExp(text.replace(/[()|]/g, "\\$&").replace(/ /g, "\\s")) });
    },
  };
}

module.exports = { openWorkbench, write };
