/** VS Code's settings, as the server takes them. */

import * as vscode from "vscode";

export const SECTION = "dafnyBinding";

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
    trusted: vscode.workspace.isTrusted,
    showSyntaxErrors: shows("showSyntaxErrors"),
    showVerificationErrors: shows("showVerificationErrors"),
    runContracts: settings.get("runContracts"),
    seed: settings.get("seed"),
    budget: settings.get("budget"),
  };
}

export function serverPath(): string {
  return String(vscode.workspace.getConfiguration(SECTION).get("serverPath") ?? "").trim();
}
