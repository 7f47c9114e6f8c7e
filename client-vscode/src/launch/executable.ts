// Decides what to run as the server.

import { execFile } from "node:child_process";
import * as path from "node:path";
import { promisify } from "node:util";
import { type LogOutputChannel, workspace } from "vscode";
import type { Executable } from "vscode-languageclient/node";

import { environment, fromSetting, LaunchError, onPath, WINDOWS } from "./programs";
import type { PythonExtension } from "./pythonExtension";

/** No working folder, PYTHON* variable, site-packages or .pth file has a say in imports. */
const ISOLATED = ["-I", "-S"];
const PROBE = "import sys; print(sys.version_info >= (3, 11))";
const PROBE_TIMEOUT_MS = 20_000;
const NAMES = ["python3", "python", "python3.14", "python3.13", "python3.12", "python3.11"];
const PYTHON = "hunkwise.python";

type Command = [program: string, ...args: string[]];

async function* candidates(extension: PythonExtension): AsyncGenerator<Command> {
  const chosen = await extension.choice();
  if (chosen) {
    yield [chosen];
  }
  for (const launcher of WINDOWS ? onPath("py") : []) {
    yield [launcher, "-3"];
  }
  for (const python of NAMES.flatMap(onPath)) {
    yield [python];
  }
}

/** `home` is the folder of the bundled server, and the working folder of every child. */
export async function findExecutable(
  home: string,
  extension: PythonExtension,
  log: LogOutputChannel,
): Promise<Executable> {
  const options = { cwd: home, env: environment() };
  const settings = workspace.getConfiguration("hunkwise");
  const [server, ...serverArgs] = settings.get<string[] | null>("command") ?? [];
  if (server) {
    return { command: fromSetting("hunkwise.command", server), args: serverArgs, options };
  }

  const configured = settings.get<string | null>("python");
  const pythons: Command[] | AsyncGenerator<Command> = configured
    ? [[fromSetting(PYTHON, configured)]]
    : candidates(extension);
  for await (const [command, ...args] of pythons) {
    const fault = await promisify(execFile)(command, [...args, ...ISOLATED, "-c", PROBE], {
      ...options,
      timeout: PROBE_TIMEOUT_MS,
    }).then(({ stdout }) => (stdout.trim() === "True" ? "" : "not Python 3.11 or later"), String);
    if (!fault) {
      return { command, args: [...args, ...ISOLATED, path.join(home, "serve.py")], options };
    }
    log.info(`Passed over ${command}: ${fault}`);
  }
  const where = workspace.isTrusted ? "" : " outside this untrusted workspace";
  throw new LaunchError(
    configured
      ? `${PYTHON} is "${configured}", which is not Python 3.11 or later.`
      : `Found no Python 3.11 or later${where}. Install one, or put its path in ${PYTHON}.`,
    PYTHON,
  );
}
