// Writing, editing and deleting notes, in VS Code's comment threads.

import {
  commands,
  CommentMode,
  type CommentReply,
  comments,
  type CommentThread,
  type Disposable,
  Range,
  Selection,
  type Uri,
  window,
  workspace,
} from "vscode";

import { isDiff } from "../documents";
import type { Note } from "../protocol";
import type { Server } from "../server";
import { atLine, type Review } from "./review";
import { commentOf, editNote, type NoteComment, Threads } from "./threads";

/** A selection of whole lines ends at the start of the next, which is no part of it. */
function lastLine(uri: Uri, { start, end }: Range): number {
  const document = workspace.textDocuments.find((open) => open.uri.toString() === uri.toString());
  const isPast = end.line > start.line && !end.character && document?.lineAt(end.line).text;
  return isPast ? end.line - 1 : end.line;
}

export class Notes implements Disposable {
  private readonly controller = comments.createCommentController("hunkwise", "Hunkwise notes");
  private readonly threads: Threads;
  private readonly unsaved = new Set<CommentThread>();
  private readonly listener: Disposable;

  constructor(
    private readonly server: Server,
    review: Review,
  ) {
    this.threads = new Threads(this.controller, server, review, () => {
      this.offerLines();
    });
    this.controller.options = { prompt: "Add a note", placeHolder: "A note for your review" };
    this.offerLines();
    // A pasted diff gets its language late, and VS Code asks again only for a new provider.
    this.listener = workspace.onDidOpenTextDocument((document) => {
      if (isDiff(document)) {
        this.offerLines();
      }
    });
  }

  /** Edits the note at the cursor, or else starts one on the selected lines. */
  async start(): Promise<void> {
    const editor = window.activeTextEditor;
    if (!editor) {
      throw new Error("Put the cursor on a line of a diff first.");
    }
    const { uri } = editor.document;
    const { start, end, isEmpty } = editor.selection;
    const last = end.line > start.line && !end.character ? end.line - 1 : end.line;
    await this.threads.refresh();
    const threads = this.threads.in(uri);
    // VS Code starts no second thread below a line that has one.
    const thread =
      threads.find(({ range }) => range.end.line === last) ??
      threads.find(({ range }) => isEmpty && range.start.line === last);
    const note = thread && commentOf(thread)?.note;
    if (thread && note) {
      editNote(thread, note, commentOf(thread)?.body ?? note.text);
      return;
    }
    if (last !== end.line) {
      editor.selection = new Selection(start, editor.document.lineAt(last).range.end);
    }
    await commands.executeCommand("workbench.action.addComment");
  }

  add({ thread, text }: CommentReply): Promise<void> {
    return this.store(thread, undefined, text);
  }

  edit({ thread, note, body }: NoteComment): void {
    editNote(thread, note, body);
  }

  save({ thread, note, body }: NoteComment): Promise<void> {
    return this.store(thread, note, body);
  }

  remove({ thread, note }: NoteComment): Promise<void> {
    return this.store(thread, note, "");
  }

  /** A key gives no comment, so it ends the edits that are in view. */
  async cancel(target?: { thread: CommentThread }): Promise<void> {
    const isEdited = (thread: CommentThread) => commentOf(thread)?.mode === CommentMode.Editing;
    const edited = window.visibleTextEditors.flatMap(({ document }) =>
      [...this.threads.in(document.uri), ...this.unsaved].filter(isEdited),
    );
    for (const thread of new Set(target ? [target.thread] : edited)) {
      await this.close(thread);
    }
  }

  dispose(): void {
    this.listener.dispose();
    this.threads.dispose();
    this.controller.dispose();
  }

  private offerLines(): void {
    this.controller.commentingRangeProvider = {
      provideCommentingRanges: async (document) =>
        isDiff(document) || (await this.server.paneOf(document.uri))
          ? [new Range(0, 0, document.lineCount - 1, 0)]
          : [],
    };
  }

  /** If the server refuses, the text stays in the thread to be saved again. */
  private async store(thread: CommentThread, note: Note | undefined, text: string): Promise<void> {
    try {
      if (note) {
        await this.server.execute("setNote", { uri: thread.uri.toString(), id: note.id, text });
      } else {
        await this.create(thread, text);
      }
    } catch (error) {
      if (text) {
        editNote(thread, note, text);
        this.unsaved.add(thread);
      }
      throw error;
    }
    await this.close(thread);
  }

  /** The server keeps one note for each first line, so a second is added to that one's text. */
  private async create({ uri, range }: CommentThread, text: string): Promise<void> {
    if (!text.trim()) {
      return;
    }
    const place = atLine(uri.toString(), range.start.line);
    const notes = await this.server.execute("notes", place);
    const there = notes.filter(({ line }) => line === range.start.line);
    const line = Math.max(lastLine(uri, range), ...there.map(({ endLine }) => endLine ?? 0));
    await this.server.execute("setNote", {
      ...place,
      end: { line, character: 0 },
      text: [...there.map((note) => note.text), text].join("\n\n"),
    });
  }

  /** Gives the keys back to the side that the thread is on. */
  private async close(thread: CommentThread): Promise<void> {
    const isOld = (await this.server.paneOf(thread.uri))?.side === "old";
    this.unsaved.delete(thread);
    this.threads.discard(thread);
    await commands.executeCommand(
      `workbench.action.${isOld ? "compareEditor.focusSecondarySide" : "focusActiveEditorGroup"}`,
    );
    await this.threads.refresh();
  }
}
