/** The status bar item: how many components of the active file are bound, and what Dafny said. */

import * as vscode from "vscode";

/** The parameters of the server's notification `dafnyBinding/status`. */
export interface FileStatus {
  uri: string;
  components: number;
  bound: number;
  verifier: string;
  reason: string;
}

const VERIFIER: Record<string, string> = {
  running: "$(sync~spin) verifying",
  accepted: "verified",
  rejected: "rejected",
  timeout: "timed out",
  unavailable: "no Dafny",
};

export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  private readonly files = new Map<string, FileStatus>();
  private problem: string | undefined;
  private readonly subscriptions = [
    this.item,
    vscode.window.onDidChangeActiveTextEditor(() => this.render()),
    // A change of language closes a document and opens it again.
    vscode.workspace.onDidOpenTextDocument(() => this.render()),
    vscode.workspace.onDidCloseTextDocument((document) => this.files.delete(document.uri.toString())),
  ];

  /** The server is starting, or has stopped for this reason. */
  reset(problem?: string): void {
    this.files.clear();
    this.problem = problem;
    this.render();
  }

  update(status: FileStatus): void {
    this.files.set(status.uri, status);
    this.render();
  }

  dispose(): void {
    this.subscriptions.forEach((subscription) => subscription.dispose());
  }

  private render(): void {
    const document = vscode.window.activeTextEditor?.document;
    const status = document && this.files.get(document.uri.toString());
    const item = this.item;
    item.name = "Dafny Binding";
    if (document?.languageId === "dafny" && this.problem) {
      item.text = "$(error) Dafny Binding";
      item.tooltip = `${this.problem}\nClick to restart the server.`;
      item.command = "dafnyBinding.restart";
    } else if (status) {
      const icon = status.bound === status.components ? "$(link)" : "$(warning)";
      item.text = `${icon} ${status.bound}/${status.components} bound · ${VERIFIER[status.verifier] ?? "not verified"}`;
      item.tooltip = [
        `Bound to the spec, and not hollow: ${status.bound} of ${status.components}.`,
        status.reason,
        "Click to run Dafny.",
      ]
        .filter(Boolean)
        .join("\n");
      item.command = "dafnyBinding.verify";
    } else {
      item.hide();
      return;
    }
    item.show();
  }
}
