// Keeps a comment thread for each note, in every diff and side that has a tab.

import {
  type Comment,
  type CommentController,
  CommentMode,
  type CommentThread,
  CommentThreadCollapsibleState,
  Disposable,
  Range,
  type TextDocument,
  type Uri,
  window,
  workspace,
} from "vscode";

import { hasTab } from "../documents";
import type { Note } from "../protocol";
import type { Server } from "../server";
import { Timer } from "../timer";
import type { Review } from "./review";

/** The one comment of a thread. Its body is a string, which VS Code does not read as Markdown. */
export class NoteComment implements Comment {
  readonly author = { name: "You" };
  readonly contextValue = "hunkwise.note";
  readonly label?: string;

  constructor(
    readonly thread: CommentThread,
    /** Absent while a new note could not be saved. */
    public note: Note | undefined,
    public body: string,
    readonly mode: CommentMode,
  ) {
    this.label = note?.absence && note.lineText.trim() ? `on: ${note.lineText}` : undefined;
  }
}

export function commentOf(thread: CommentThread): NoteComment | undefined {
  return thread.comments[0] as NoteComment | undefined;
}

function showNote(thread: CommentThread, note: Note): void {
  thread.comments = [new NoteComment(thread, note, note.text, CommentMode.Preview)];
}

export function editNote(thread: CommentThread, note: Note | undefined, text: string): void {
  thread.canReply = false;
  thread.collapsibleState = CommentThreadCollapsibleState.Expanded;
  thread.comments = [new NoteComment(thread, note, text, CommentMode.Editing)];
}

function labelOf({ line, endLine, absence }: Note): string {
  if (line === null) {
    return `Note: ${absence ?? ""}`;
  }
  return endLine && endLine > line ? `Note on lines ${line + 1}–${endLine + 1}` : "Note";
}

function rangeOf(document: TextDocument, { line, endLine, homeLine }: Note): Range {
  const last = endLine ?? homeLine;
  return document.validateRange(new Range(line ?? homeLine, 0, last, Number.MAX_SAFE_INTEGER));
}

export class Threads implements Disposable {
  /** By the document's URI, then by the note's id. */
  private readonly drawn = new Map<string, Map<string, CommentThread>>();
  private readonly timer = new Timer(150, () => this.refresh());
  private waiting?: Promise<void>;
  private running: Promise<void> = Promise.resolve();
  private readonly listeners: Disposable;

  constructor(
    private readonly controller: CommentController,
    private readonly server: Server,
    private readonly review: Review,
    /** Has VS Code ask for all threads again. */
    private readonly redraw: () => void,
  ) {
    this.listeners = Disposable.from(
      this.timer,
      server.onDidChange(this.timer.request),
      // After a reload, a diff may get its language, and reach the server, later than its tab.
      review.onDidChange(this.timer.request),
      window.onDidChangeVisibleTextEditors(this.timer.request),
      window.tabGroups.onDidChangeTabs(this.timer.request),
      workspace.onDidChangeTextDocument(({ document }) => {
        if (this.drawn.has(document.uri.toString())) {
          this.timer.request();
        }
      }),
    );
    this.timer.request();
  }

  in(uri: Uri): CommentThread[] {
    return [...(this.drawn.get(uri.toString())?.values() ?? [])];
  }

  /** The next refresh draws its note anew. A thread once edited takes the focus at each change. */
  discard(thread: CommentThread): void {
    const threads = this.drawn.get(thread.uri.toString());
    for (const [id, drawn] of threads ?? []) {
      if (drawn === thread) {
        threads?.delete(id);
      }
    }
    thread.dispose();
  }

  /** One at a time, and requests that come meanwhile share the next. */
  refresh(): Promise<void> {
    return (this.waiting ??= this.running = this.running.then(async () => {
      this.waiting = undefined;
      this.dropClosed();
      for (const document of new Set(window.visibleTextEditors.map((editor) => editor.document))) {
        await this.load(document).catch((error: unknown) => {
          this.server.log.debug(`No notes: ${String(error)}`);
        });
      }
    }));
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private dropClosed(): void {
    for (const [uri, threads] of this.drawn) {
      if (!hasTab(uri)) {
        Disposable.from(...threads.values()).dispose();
        this.drawn.delete(uri);
      }
    }
  }

  private async load(document: TextDocument): Promise<void> {
    const [uri, version] = [document.uri.toString(), document.version];
    if (await this.review.diffOf(document)) {
      const notes = await this.server.execute("notes", { uri });
      if (version === document.version) {
        this.draw(document, notes);
      } else {
        this.timer.request();
      }
    } else if (this.drawn.has(uri)) {
      this.draw(document, []);
    }
  }

  private draw(document: TextDocument, notes: Note[]): void {
    const before = this.drawn.get(document.uri.toString()) ?? new Map<string, CommentThread>();
    const after = new Map<string, CommentThread>();
    const isFirst = !this.drawn.has(document.uri.toString());
    for (const note of notes) {
      const range = rangeOf(document, note);
      const thread = before.get(note.id) ?? this.create(document.uri, range);
      const comment = commentOf(thread);
      if (!thread.range.isEqual(range)) {
        thread.range = range;
      }
      if (thread.label !== labelOf(note)) {
        thread.label = labelOf(note);
      }
      const isSame = comment?.note?.text === note.text && comment.note.absence === note.absence;
      if (comment && (isSame || comment.mode === CommentMode.Editing)) {
        comment.note = note;
      } else {
        showNote(thread, note);
      }
      before.delete(note.id);
      after.set(note.id, thread);
    }
    Disposable.from(...before.values()).dispose();
    this.drawn.set(document.uri.toString(), after);
    // While an editor opens, VS Code may replace new threads with a list that it made before them.
    if (isFirst && after.size) {
      this.redraw();
    }
  }

  private create(uri: Uri, range: Range): CommentThread {
    const thread = this.controller.createCommentThread(uri, range, []);
    thread.canReply = false;
    thread.collapsibleState = CommentThreadCollapsibleState.Expanded;
    return thread;
  }
}
