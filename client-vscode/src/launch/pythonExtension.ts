// The interpreter that the user chose in the Python extension.

import { setTimeout } from "node:timers/promises";
import { type Disposable, type Event, extensions, type Uri, workspace } from "vscode";

const PATIENCE_MS = 10_000;

interface Environments {
  getActiveEnvironmentPath(resource?: Uri): { path: string };
  resolveEnvironment(found: { path: string }): Promise<{ executable: { uri?: Uri } } | undefined>;
  onDidChangeActiveEnvironmentPath: Event<unknown>;
}

export class PythonExtension implements Disposable {
  private listener?: Disposable;

  constructor(private readonly onChange: () => void) {}

  /** None in an untrusted workspace, whose settings could have made the choice. */
  async choice(): Promise<string | undefined> {
    if (!workspace.isTrusted) {
      return undefined;
    }
    return Promise.race([this.ask().catch(() => undefined), setTimeout(PATIENCE_MS, undefined)]);
  }

  private async ask(): Promise<string | undefined> {
    const extension = extensions.getExtension<{ environments: Environments }>("ms-python.python");
    if (!extension) {
      return undefined;
    }
    const { environments } = await extension.activate();
    this.listener ??= environments.onDidChangeActiveEnvironmentPath(this.onChange);
    const active = environments.getActiveEnvironmentPath(workspace.workspaceFolders?.[0]?.uri);
    return (await environments.resolveEnvironment(active))?.executable.uri?.fsPath;
  }

  dispose(): void {
    this.listener?.dispose();
  }
}
