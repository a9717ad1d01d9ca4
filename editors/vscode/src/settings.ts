/** VS Code's settings, as the server takes them. */

import * as vscode from "vscode";

export const SECTION = "dafnyBinding";
export const OFFICIAL_SECTION = "dafny";

const OFFICIAL_EXTENSION = "dafny-lang.ide-vscode";

/** In an untrusted workspace, VS Code leaves out the workspace's values of the settings that name a program. */
export function serverSettings(): Record<string, unknown> {
  const settings = vscode.workspace.getConfiguration(SECTION);
  const alone = vscode.extensions.getExtension(OFFICIAL_EXTENSION) === undefined;
  const shows = (name: string): boolean => {
    const value = settings.get<unknown>(name);
    return value === "auto" ? alone : value === "on" || value === true;
  };
  return {
    verify: settings.get("verify"),
    dafnyPath: settings.get("dafnyPath"),
    officialDafny: alone ? null : officialDafny(),
    warmDafny: settings.get("warmDafny"),
    trusted: vscode.workspace.isTrusted,
    showSyntaxErrors: shows("showSyntaxErrors"),
    showVerificationErrors: shows("showVerificationErrors"),
    runContracts: settings.get("runContracts"),
    seed: settings.get("seed"),
    budget: settings.get("budget"),
  };
}

/** The Dafny that the official extension runs. Its path names a program, so it counts only in a trusted workspace. */
function officialDafny(): [string, string] {
  const settings = vscode.workspace.getConfiguration(OFFICIAL_SECTION);
  const path = vscode.workspace.isTrusted ? settings.get("cliPath") : settings.inspect("cliPath")?.globalValue;
  return [String(settings.get("version") ?? "latest stable release"), String(path ?? "")];
}

export function serverPath(): string {
  return String(vscode.workspace.getConfiguration(SECTION).get("serverPath") ?? "").trim();
}
