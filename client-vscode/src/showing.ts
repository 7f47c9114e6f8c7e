// Opens a place, or the two sides of a file. Each ends once the cursor is there.

import { setTimeout as sleep } from "node:timers/promises";

import { commands, Range, Selection, TabInputTextDiff, Uri, window } from "vscode";
import type { Position } from "vscode-languageclient/node";

import { isServed } from "./documents";
import type { Pane, Sides } from "./protocol";

const FOCUS_PATIENCE_MS = 1000;

function at(position: Position | undefined): Range | undefined {
  return position && new Range(position.line, position.character, position.line, position.character);
}

function isActive(uri: Uri): boolean {
  return window.activeTextEditor?.document.uri.toString() === uri.toString();
}

export class Showing {
  /** The server does not wait for a side-by-side view to open, so a next step waits for this. */
  settled: Promise<unknown> = Promise.resolve();

  constructor(private readonly paneOf: (uri: Uri) => Promise<Pane | null>) {}

  /** A file's own diff opens as a preview, so that a long review leaves no row of tabs. */
  async place(target: string, position?: Position): Promise<void> {
    const [uri, selection] = [Uri.parse(target), at(position)];
    const editor = window.activeTextEditor;
    const isSideBySide = window.tabGroups.activeTabGroup.activeTab?.input instanceof TabInputTextDiff;
    if (editor && selection && isSideBySide && isActive(uri)) {
      editor.selection = new Selection(selection.start, selection.end);
      await commands.executeCommand("revealLine", { lineNumber: selection.start.line, at: "center" });
      return;
    }
    if (!isActive(uri)) {
      await this.keepActiveDiff();
    }
    const shown = window.visibleTextEditors.find((e) => e.document.uri.toString() === uri.toString());
    const preview = Boolean(await this.paneOf(uri));
    await window.showTextDocument(uri, { preview, viewColumn: shown?.viewColumn, selection });
  }

  sides(sides: Sides): Promise<void> {
    const opened = this.openSides(sides);
    this.settled = opened.catch(() => undefined);
    return opened;
  }

  private async openSides(sides: Sides): Promise<void> {
    const [before, after] = [Uri.parse(sides.old), Uri.parse(sides.new)];
    const selection = at({ line: sides.line, character: 0 });
    await this.keepActiveDiff();
    await commands.executeCommand("vscode.diff", before, after, sides.title, { selection });
    const deadline = Date.now() + FOCUS_PATIENCE_MS;
    while (!isActive(after) && !isActive(before) && Date.now() < deadline) {
      await sleep(10);
    }
  }

  /** What opens next would otherwise take the place of a diff that is only a preview. */
  private async keepActiveDiff(): Promise<void> {
    const document = window.activeTextEditor?.document;
    if (document && isServed(document) && !(await this.paneOf(document.uri))) {
      await commands.executeCommand("workbench.action.keepEditor");
    }
  }
}
