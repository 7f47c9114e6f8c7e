// The diff under review, and what the server says of it. It is the last one that had the focus,
// itself or through a view of one of its files.

import { setTimeout as sleep } from "node:timers/promises";

import {
  commands,
  Disposable,
  EventEmitter,
  type TextDocument,
  Uri,
  window,
  workspace,
} from "vscode";

import { hasTab, isDiff, tabUris } from "../documents";
import type { ChangedFile, ChangedFiles, Note, Place, Signal } from "../protocol";
import type { Server } from "../server";
import { Timer } from "../timer";

const DETECTION_PATIENCE_MS = 1000;

export interface Overview extends ChangedFiles {
  notes: Note[];
}

export function atLine(uri: string, line: number): Place {
  return { uri, position: { line, character: 0 } };
}

export function placeOfSignal(uri: string, { line, index }: Signal): Place {
  return { ...atLine(uri, line), index };
}

export function placeOf(uri: string, file: ChangedFile): Place {
  return { ...atLine(uri, file.line), path: file.path ?? undefined };
}

/** Opens a diff with the server, though not in a tab. After a reload, hidden tabs are not open. */
async function openQuietly(uri: Uri): Promise<TextDocument | undefined> {
  if (uri.scheme === "untitled" && !hasTab(uri)) {
    return undefined;
  }
  const document = await workspace.openTextDocument(uri).then(undefined, () => undefined);
  const deadline = Date.now() + DETECTION_PATIENCE_MS;
  while (document && !isDiff(document) && Date.now() < deadline) {
    await sleep(20); // A `.txt` file gets its language a moment later.
  }
  return document && isDiff(document) ? document : undefined;
}

export class Review implements Disposable {
  overview?: Overview;

  private readonly changed = new EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  private document?: TextDocument;
  private following: Promise<void> = Promise.resolve();
  private readonly timer = new Timer(150, () => this.refresh());
  private loading = false;
  private outdated = false;
  private readonly listeners: Disposable;

  constructor(private readonly server: Server) {
    const follow = () => void this.follow();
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
    );
    follow();
  }

  /** The diff whose review a document is part of: itself, or the one that it shows a file of. */
  async diffOf(document: TextDocument): Promise<TextDocument | undefined> {
    const pane = await this.server.paneOf(document.uri);
    const whole = pane ? await openQuietly(Uri.parse(pane.diff)) : undefined;
    return whole ?? (!document.isClosed && isDiff(document) ? document : undefined);
  }

  /** The cursor in the diff, in a one-file diff or on a side. Elsewhere, the diff alone. */
  async here(): Promise<Place> {
    const editor = window.activeTextEditor;
    const cursor = editor && atLine(editor.document.uri.toString(), editor.selection.active.line);
    await this.follow();
    if (cursor && (isDiff(editor.document) || (await this.server.paneOf(editor.document.uri)))) {
      return cursor;
    }
    return this.whole();
  }

  /** The whole diff, with the cursor if that is in it. */
  async whole(): Promise<Place> {
    await this.follow();
    if (!this.document) {
      throw new Error("Open a diff first.");
    }
    const [uri, editor] = [this.document.uri.toString(), window.activeTextEditor];
    return editor?.document === this.document ? atLine(uri, editor.selection.active.line) : { uri };
  }

  async load(uri: string): Promise<Overview> {
    const [files, notes] = await Promise.all([
      this.server.execute("changedFiles", { uri }),
      this.server.execute("notes", { uri }),
    ]);
    return { ...files, notes };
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

  private follow(): Promise<void> {
    return (this.following = this.following.then(async () => {
      const document = await this.find();
      if (document !== this.document) {
        this.document = document;
        void commands.executeCommand("setContext", "hunkwise.reviewing", Boolean(document));
        void commands.executeCommand("setContext", "hunkwise.used", true);
        this.timer.request();
      }
    }));
  }

  private async find(): Promise<TextDocument | undefined> {
    const [active, last] = [window.activeTextEditor?.document, this.document];
    const found = active && (await this.diffOf(active));
    if (found || !last || last.isClosed || !isDiff(last)) {
      return found;
    }
    const panes = await Promise.all(tabUris().map((uri) => this.server.paneOf(uri)));
    const isInUse = hasTab(last.uri) || panes.some((pane) => pane?.diff === last.uri.toString());
    return isInUse ? last : undefined;
  }
}
