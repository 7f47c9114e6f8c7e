// The diff under review, which is the last one that had the focus, and what the server says of it.

import {
  commands,
  Disposable,
  EventEmitter,
  Range,
  type TextDocument,
  Uri,
  window,
  workspace,
} from "vscode";

import { isDiff } from "../documents";
import type { ChangedFile, ChangedFiles, Note, Place, Sides } from "../protocol";
import type { Server } from "../server";
import { Timer } from "../timer";

export interface Overview extends ChangedFiles {
  uri: string;
  notes: Note[];
}

export function atLine(uri: string, line: number): Place {
  return { uri, position: { line, character: 0 } };
}

export function placeOf(uri: string, file: ChangedFile): Place {
  return { ...atLine(uri, file.line), path: file.path ?? undefined };
}

/** Opens a diff at a place, in the column where it already is. */
export async function reveal({ uri, position }: Place): Promise<void> {
  const shown = window.visibleTextEditors.find(({ document }) => document.uri.toString() === uri);
  await window.showTextDocument(Uri.parse(uri), {
    preview: false,
    viewColumn: shown?.viewColumn,
    selection: position && new Range(position.line, 0, position.line, 0),
  });
}

export class Review implements Disposable {
  overview?: Overview;

  private readonly changed = new EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  private document?: TextDocument;
  /** For each side of a side-by-side view, the place in the diff that it was opened from. */
  private readonly origins = new Map<string, Place>();
  private readonly timer = new Timer(150, () => this.refresh());
  private loading = false;
  private outdated = false;
  private readonly listeners: Disposable;

  constructor(private readonly server: Server) {
    const follow = () => {
      this.follow();
    };
    const touched = (uri: string) => {
      if (uri === this.document?.uri.toString()) {
        this.timer.request();
      }
    };
    this.listeners = Disposable.from(
      this.timer,
      window.onDidChangeActiveTextEditor(follow),
      window.tabGroups.onDidChangeTabs(follow),
      workspace.onDidOpenTextDocument(follow),
      workspace.onDidCloseTextDocument(follow),
      workspace.onDidChangeTextDocument(({ document }) => {
        touched(document.uri.toString());
      }),
      server.onDidChange(touched),
      server.onDidExecute(({ command, fields, result }) => {
        if (command === "hunkwise.sideBySide") {
          for (const side of [(result as Sides).old, (result as Sides).new]) {
            this.origins.set(Uri.parse(side).toString(), fields as Place);
          }
        }
      }),
    );
    this.follow();
  }

  /** The cursor in the diff, or the file that is open side by side. */
  here(): Place {
    const editor = window.activeTextEditor;
    if (editor && editor.document === this.document) {
      return atLine(editor.document.uri.toString(), editor.selection.active.line);
    }
    const origin = editor && this.origins.get(editor.document.uri.toString());
    if (origin) {
      return { uri: origin.uri, position: origin.position, path: origin.path };
    }
    if (!this.document) {
      throw new Error("Open a diff first.");
    }
    return { uri: this.document.uri.toString() };
  }

  async load(uri: string): Promise<Overview> {
    const [files, notes] = await Promise.all([
      this.server.execute("changedFiles", { uri }),
      this.server.execute("notes", { uri }),
    ]);
    return { ...files, uri, notes };
  }

  /** One request at a time, so that typing in a huge diff does not pile them up. */
  async refresh(): Promise<void> {
    this.outdated = true;
    if (this.loading) {
      return;
    }
    this.loading = true;
    while (this.outdated) {
      this.outdated = false;
      const uri = this.document?.uri.toString();
      try {
        this.overview = uri ? await this.load(uri) : undefined;
      } catch (error) {
        this.server.log.debug(`No list of changed files: ${String(error)}`);
        this.overview = undefined;
      }
      this.changed.fire();
    }
    this.loading = false;
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private follow(): void {
    const active = window.activeTextEditor?.document;
    const candidates = [
      active && !this.origins.has(active.uri.toString()) ? active : undefined,
      this.document && hasTab(this.document) ? this.document : undefined,
    ];
    const document = candidates.find((found) => found && !found.isClosed && isDiff(found));
    if (document !== this.document) {
      this.document = document;
      void commands.executeCommand("setContext", "hunkwise.reviewing", Boolean(document));
      void commands.executeCommand("setContext", "hunkwise.used", true);
      this.timer.request();
    }
  }
}

/** A document can stay open for minutes after its last tab is closed. */
function hasTab(document: TextDocument): boolean {
  return window.tabGroups.all.some(({ tabs }) =>
    tabs.some(({ input }) =>
      Object.values(input ?? {}).some((uri) => String(uri) === document.uri.toString()),
    ),
  );
}
