// The server's life: it starts when first needed, and again when what should run has changed.

import { commands, type Disposable, EventEmitter, type Uri, window, workspace } from "vscode";
import { ExecuteCommandRequest } from "vscode-languageclient/node";

import { Client } from "./client";
import { findExecutable } from "./launch/executable";
import { LaunchError } from "./launch/programs";
import { PythonExtension } from "./launch/pythonExtension";
import { type Commands, type Pane, VIEW_SCHEME } from "./protocol";
import { Showing } from "./showing";
import { asNotice, showError } from "./text";

export class Server {
  readonly log = window.createOutputChannel("Hunkwise", { log: true });

  private readonly changed = new EventEmitter<string>();
  /** With the URI of a document about which the server may now say something else. */
  readonly onDidChange = this.changed.event;
  readonly showing = new Showing((uri) => this.paneOf(uri));

  private readonly python = new PythonExtension(() => {
    this.reconsider();
  });
  private readonly listeners: Disposable[];
  /** Each start waits for the one before. It gives no client if it failed. */
  private latest?: Promise<Client | undefined>;
  private launched = "";
  private readonly panes = new Map<string, Pane | null>();

  constructor(private readonly home: string) {
    this.listeners = [
      workspace.onDidGrantWorkspaceTrust(() => {
        this.reconsider();
      }),
      workspace.onDidChangeConfiguration(async (event) => {
        if (["python", "command"].some((name) => event.affectsConfiguration(`hunkwise.${name}`))) {
          this.reconsider();
        }
        if (this.latest && event.affectsConfiguration("hunkwise")) {
          await (await this.client())?.sendSettings();
        }
      }),
    ];
  }

  /** Starts the server on the first call. Never rejects, since the user has been told. */
  async client(): Promise<Client | undefined> {
    const client = await (this.latest ??= this.launch(undefined));
    return client?.isRunning() ? client : undefined;
  }

  async running(): Promise<Client> {
    const client = await this.client();
    if (!client) {
      throw new Error('The server is not running. "Hunkwise: Show Log" says why.');
    }
    return client;
  }

  /** What a view is in a review, which never changes. Null too while the server cannot tell. */
  async paneOf(view: Uri): Promise<Pane | null> {
    const uri = view.toString();
    if (view.scheme === VIEW_SCHEME && !this.panes.has(uri)) {
      await this.execute("aboutView", { uri }).then(
        (pane) => this.panes.set(uri, pane),
        (error: unknown) => {
          this.log.debug(`Nothing is known of ${uri}: ${String(error)}`);
        },
      );
    }
    return this.panes.get(uri) ?? null;
  }

  async restart(): Promise<void> {
    this.launched = "";
    this.relaunch();
    await this.latest;
  }

  async execute<Name extends keyof Commands>(
    name: Name,
    fields: Commands[Name][0] & { show?: boolean },
  ): Promise<Commands[Name][1]> {
    return (await this.send(`hunkwise.${name}`, fields)) as Commands[Name][1];
  }

  async stop(): Promise<void> {
    for (const listener of this.listeners) {
      listener.dispose();
    }
    this.python.dispose();
    await this.retire(await this.latest);
    this.log.dispose();
  }

  private async send(command: string, fields: unknown): Promise<unknown> {
    const client = await this.running();
    const params = { command, arguments: [fields] };
    return client.sendRequest(ExecuteCommandRequest.type, params);
  }

  private reconsider(): void {
    if (this.latest) {
      this.relaunch();
    }
  }

  private relaunch(): void {
    this.latest = Promise.resolve(this.latest).then((previous) => this.launch(previous));
  }

  private async launch(previous: Client | undefined): Promise<Client | undefined> {
    try {
      const executable = await findExecutable(this.home, this.python, this.log);
      const line = [executable.command, ...(executable.args ?? [])].join(" ");
      const launched = `${line} (${workspace.isTrusted ? "trusted" : "untrusted"} workspace)`;
      if (previous?.isRunning() && launched === this.launched) {
        return previous;
      }
      await this.retire(previous);
      this.launched = launched;
      this.log.info(`Starting ${launched}`);
      const client = new Client(executable, this.log, {
        changed: (uri) => {
          this.changed.fire(uri);
        },
        execute: (command, fields) => this.send(command, fields).catch(showError),
        showing: this.showing,
      });
      await client.start();
      this.log.info("Server started");
      return client;
    } catch (error) {
      await this.retire(previous);
      void this.explain(error);
      return undefined;
    }
  }

  private async retire(client: Client | undefined): Promise<void> {
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(String(error));
    });
  }

  private async explain(error: unknown): Promise<void> {
    this.log.error(String(error));
    const setting = error instanceof LaunchError ? error.setting : "hunkwise.command";
    const actions = {
      "Open Setting": () => commands.executeCommand("workbench.action.openSettings", setting),
      "Show Log": () => commands.executeCommand("hunkwise.server.showLog"),
      "Try Again": () => this.restart(),
    };
    const titles = Object.keys(actions) as (keyof typeof actions)[];
    const choice = await window.showErrorMessage(asNotice(error), ...titles);
    if (choice) {
      await actions[choice]();
    }
  }
}
