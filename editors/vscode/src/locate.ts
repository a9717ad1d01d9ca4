/** Finds the `dafny-binding` program. This file knows nothing of VS Code. */

import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";

export interface Search {
  /** The value of `dafnyBinding.serverPath`. */
  setting: string;
  folders: readonly string[];
  /** Whether a program in one of the `folders` may be started. */
  trusted: boolean;
}

export type Located = { program: string } | { problem: string };

const NAME = "dafny-binding";
const WINDOWS = process.platform === "win32";
const HOW_TO_INSTALL =
  'With Python 3.11 or later, run "pipx install ." in a clone of dafny-binding, ' +
  "or set dafnyBinding.serverPath to the program.";

export function locateServer(search: Search): Located {
  if (search.setting) {
    const program = named(search).map(runnable).find(Boolean);
    const problem = `There is no program at "${search.setting}", which dafnyBinding.serverPath names.`;
    return program ? { program } : { problem: `${problem} Correct or clear the setting.` };
  }
  const environments = search.folders.flatMap((folder) =>
    [".venv", "venv"].map((name) => path.join(folder, name, WINDOWS ? "Scripts" : "bin", NAME)),
  );
  // pipx and uv install here, and an editor that was open meanwhile does not have it on its PATH yet.
  const tools = path.join(homedir(), ".local", "bin", NAME);
  const program = [...onPath(NAME), ...(search.trusted ? environments : []), tools].map(runnable).find(Boolean);
  if (program) {
    return { program };
  }
  if (environments.some(runnable)) {
    return { problem: `Trust this workspace to use the ${NAME} in its virtual environment. ${HOW_TO_INSTALL}` };
  }
  return { problem: `The ${NAME} program is not on PATH or in the workspace's virtual environment. ${HOW_TO_INSTALL}` };
}

/** A bare name is a command, as in a shell. A relative path starts at a folder of a trusted workspace. */
function named({ setting, folders, trusted }: Search): string[] {
  const expanded = setting.replace(/^~(?=[\\/])/, () => homedir());
  if (path.isAbsolute(expanded)) {
    return [expanded];
  }
  if (path.basename(expanded) === expanded) {
    return onPath(expanded);
  }
  const relative = expanded.replace(/^\$\{workspaceFolder\}[\\/]/, "");
  return trusted ? folders.map((folder) => path.resolve(folder, relative)) : [];
}

/** A relative entry of PATH would let the working folder choose the program. */
function onPath(name: string): string[] {
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  return folders.map((folder) => path.join(folder, name));
}

function runnable(candidate: string): string | undefined {
  const program = WINDOWS && !/\.exe$/i.test(candidate) ? `${candidate}.exe` : candidate;
  try {
    accessSync(program, constants.X_OK);
    return statSync(program).isFile() ? program : undefined;
  } catch {
    return undefined;
  }
}
