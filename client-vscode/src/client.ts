// The language client: its options, and our extensions to the protocol.

import { type LogOutputChannel, Uri, workspace } from "vscode";
import {
  DidChangeConfigurationNotification,
  type Executable,
  type InitializeParams,
  LanguageClient,
  RevealOutputChannelOn,
} from "vscode-languageclient/node";

import { SELECTOR } from "./documents";
import { inOneStep } from "./editor/actions";
import { definitionsInSource } from "./editor/forwarding";
import { EXTENSIONS, reviewChanged, showDiff, unsavedText } from "./protocol";
import type { Showing } from "./showing";
import { showError } from "./text";

export interface Hooks {
  /** The server has a document anew, or something about it has changed besides its text. */
  changed(uri: string): void;
  /** Runs the command of a code lens or code action. */
  execute(command: string, fields: unknown): Promise<unknown>;
  showing: Showing;
}

function settings(): object {
  return { hunkwise: workspace.getConfiguration().get("hunkwise") };
}

export class Client extends LanguageClient {
  constructor(executable: Executable, log: LogOutputChannel, hooks: Hooks) {
    super("hunkwise", "Hunkwise", executable, {
      documentSelector: SELECTOR,
      outputChannel: log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      markdown: { isTrusted: false, supportHtml: false, supportThemeIcons: false },
      initializationOptions: () => ({ ...settings(), trusted: workspace.isTrusted }),
      middleware: {
        didOpen: async (document, next) => {
          await next(document);
          hooks.changed(document.uri.toString());
        },
        executeCommand: (command, args) => hooks.execute(command, args[0]),
        provideCodeActions: async (document, range, context, token, next) =>
          (await next(document, range, context, token))?.map(inOneStep),
        // Ours gives way, since VS Code would make the user choose between two.
        provideDefinition: async (document, position, token, next) => {
          const found = await definitionsInSource(this, document, position, token);
          return found.length ? found : next(document, position, token);
        },
        window: {
          showDocument: async (params, token, next) => {
            if (params.external) {
              return next(params, token);
            }
            await hooks.showing.place(params.uri, params.selection?.start);
            return { success: true };
          },
        },
      },
    });

    this.onNotification(reviewChanged, ({ uri }) => {
      hooks.changed(uri);
    });
    this.onNotification(showDiff, (sides) => hooks.showing.sides(sides).catch(showError));
    this.onRequest(unsavedText, ({ uri }) => {
      const wanted = Uri.parse(uri).toString();
      const document = workspace.textDocuments.find((open) => open.uri.toString() === wanted);
      return document?.isDirty ? document.getText() : null;
    });
  }

  async sendSettings(): Promise<void> {
    await this.sendNotification(DidChangeConfigurationNotification.type, { settings: settings() });
  }

  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { hunkwise: EXTENSIONS };
  }
}
