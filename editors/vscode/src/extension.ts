/** Starts the language server and keeps it told of the settings. All analysis is the server's. */

import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  ExecuteCommandRequest,
  LanguageClient,
  State,
  type StaticFeature,
} from "vscode-languageclient/node";

import { locateServer } from "./locate";
import { OFFICIAL_SECTION, SECTION, serverPath, serverSettings } from "./settings";
import { StatusBar, type FileStatus } from "./status";

const NAME = "Dafny Binding";

const STATUS_FEATURE: StaticFeature = {
  fillClientCapabilities: (capabilities) => {
    capabilities.experimental = { dafnyBindingStatus: true };
  },
  initialize: () => {},
  getState: () => ({ kind: "static" }),
  clear: () => {},
};

class Connection {
  private client: LanguageClient | undefined;
  private turn: Promise<void> = Promise.resolve();

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
    private readonly status: StatusBar,
  ) {}

  restart(): Promise<void> {
    return this.inTurn(async () => {
      await this.stopClient();
      await this.startClient();
    });
  }

  stop(): Promise<void> {
    return this.inTurn(() => this.stopClient());
  }

  sendSettings(): Promise<void> {
    return this.inTurn(async () => {
      if (this.client?.isRunning()) {
        const settings = { [SECTION]: serverSettings() };
        await this.client.sendNotification(DidChangeConfigurationNotification.type, { settings });
      }
    });
  }

  async verify(document: vscode.TextDocument | undefined): Promise<void> {
    await this.turn;
    if (!this.client?.isRunning()) {
      await this.restart();
    }
    if (this.client?.isRunning() && document?.languageId === "dafny") {
      const uri = this.client.code2ProtocolConverter.asUri(document.uri);
      await this.client.sendRequest(ExecuteCommandRequest.type, {
        command: "dafnyBinding.verifyDocument",
        arguments: [uri],
      });
    }
  }

  /** Two restarts that overlapped would leave a server that nothing stops. */
  private inTurn(work: () => Promise<void>): Promise<void> {
    this.turn = this.turn.then(work).catch((error: unknown) => this.log.error(String(error)));
    return this.turn;
  }

  private async startClient(): Promise<void> {
    const trusted = vscode.workspace.isTrusted;
    const onDisk = (vscode.workspace.workspaceFolders ?? []).filter((folder) => folder.uri.scheme === "file");
    const folders = onDisk.map((folder) => folder.uri.fsPath);
    const located = locateServer({ setting: serverPath(), folders, trusted });
    if ("problem" in located) {
      void this.complain(located.problem);
      return;
    }
    this.log.info(`Starting ${located.program}`);
    this.status.reset();
    // The server resolves a relative dafnyPath against its working folder, so that must not be an untrusted one.
    const cwd = (trusted && folders[0]) || this.context.extensionPath;
    const client = new LanguageClient(
      SECTION,
      NAME,
      { command: located.program, args: ["serve"], options: { cwd } },
      {
        documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "dafny" })),
        initializationOptions: serverSettings,
        outputChannel: this.log,
      },
    );
    client.registerFeature(STATUS_FEATURE);
    client.onNotification("dafnyBinding/status", (status: FileStatus) => this.status.update(status));
    client.onDidChangeState(({ newState }) => {
      if (client === this.client) {
        this.status.reset(newState === State.Stopped ? "The server has stopped." : undefined);
      }
    });
    this.client = client;
    try {
      await client.start();
    } catch {
      void this.complain(`${located.program} did not start. Run "dafny-binding doctor" in a terminal to see why.`);
    }
  }

  private async stopClient(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // It refuses if the server never started, and kills one that does not answer.
    await client?.dispose().catch((error: unknown) => this.log.warn(String(error)));
  }

  private async complain(problem: string): Promise<void> {
    this.log.error(problem);
    this.status.reset(problem);
    const choice = await vscode.window.showErrorMessage(problem, "Try Again", "Open Settings");
    if (choice === "Try Again") {
      await this.restart();
    } else if (choice === "Open Settings") {
      await vscode.commands.executeCommand("workbench.action.openSettings", `${SECTION}.serverPath`);
    }
  }
}

let connection: Connection | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel(NAME, { log: true });
  const status = new StatusBar();
  const server = (connection = new Connection(context, log, status));
  context.subscriptions.push(
    log,
    status,
    vscode.commands.registerCommand("dafnyBinding.verify", () => server.verify(vscode.window.activeTextEditor?.document)),
    vscode.commands.registerCommand("dafnyBinding.restart", () => server.restart()),
    vscode.commands.registerCommand("dafnyBinding.showLog", () => log.show()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.extensions.onDidChange(() => server.sendSettings()),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration(`${SECTION}.serverPath`)) {
        await server.restart();
      } else if (change.affectsConfiguration(SECTION) || change.affectsConfiguration(OFFICIAL_SECTION)) {
        await server.sendSettings();
      }
    }),
  );
  void server.restart();
}

export function deactivate(): Promise<void> | undefined {
  return connection?.stop();
}
