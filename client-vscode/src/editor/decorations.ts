// In and near the lines in view: tints changed lines and words, shortens digests.

import {
  type DecorationRenderOptions,
  Disposable,
  Range,
  type TextEditor,
  ThemeColor,
  window,
  workspace,
} from "vscode";

import { isDiff, isServed } from "../documents";
import type { Server } from "../server";
import { Timer } from "../timer";
import { Digests, style } from "./digests";
import { type Change, lineRoles, type Role } from "./lineRoles";
import { tokensIn } from "./tokens";

const MARGIN_LINES = 60;
const CHANGES: Change[] = ["added", "removed"];
const ROLES: Role[] = [...CHANGES, "header"];

function tint(name: string, options?: DecorationRenderOptions) {
  return style({ backgroundColor: new ThemeColor(`hunkwise.${name}Background`), ...options });
}

/** The visible ranges with a margin, joined where they touch. Folds set them apart. */
function nearView(editor: TextEditor): Range[] {
  const ranges: Range[] = [];
  for (const { start, end } of editor.visibleRanges) {
    const first = Math.max(0, start.line - MARGIN_LINES);
    const range = editor.document.validateRange(new Range(first, 0, end.line + MARGIN_LINES, 0));
    const touching = ranges.at(-1)?.intersection(range) && ranges.pop();
    ranges.push(touching ? touching.union(range) : range);
  }
  return ranges;
}

export function decorate(server: Server): Disposable {
  const lines = {
    added: tint("addedLine", { isWholeLine: true }),
    removed: tint("removedLine", { isWholeLine: true }),
    header: tint("hunkHeader", { isWholeLine: true, opacity: "0.7" }),
  };
  const words = { added: tint("addedWord"), removed: tint("removedWord") };
  const digests = new Digests();
  const styles = [...Object.values(lines), ...Object.values(words)];
  /** For each decorated editor, its newest painting. An older one gives way. */
  const paintings = new WeakMap<TextEditor, symbol>();

  async function paint(editor: TextEditor): Promise<void> {
    const { document } = editor;
    const [painting, version, ranges] = [Symbol(), document.version, nearView(editor)];
    paintings.set(editor, painting);

    const roles = new Map(
      (isDiff(document) ? ranges : []).flatMap(({ start, end }) => [
        ...lineRoles(document, start.line, end.line),
      ]),
    );
    for (const role of ROLES) {
      const own = [...roles.keys()].filter((line) => roles.get(line) === role);
      editor.setDecorations(
        lines[role],
        own.map((line) => document.lineAt(line).range),
      );
    }

    const client = await server.client();
    const answers = client ? ranges.map((range) => tokensIn(client, document, range)) : [];
    const tokens = (await Promise.all(answers)).flat();
    if (paintings.get(editor) !== painting || document.version !== version) {
      return;
    }
    for (const change of CHANGES) {
      const own = tokens.filter((t) => t.changed && roles.get(t.range.start.line) === change);
      editor.setDecorations(words[change], own);
    }
    digests.show(editor, tokens);
  }

  const timer = new Timer(40, () => {
    for (const editor of window.visibleTextEditors) {
      if (isServed(editor.document)) {
        paint(editor).catch((error: unknown) => {
          server.log.debug(`No decorations: ${String(error)}`);
        });
      } else if (paintings.delete(editor)) {
        digests.show(editor, []);
        for (const unwanted of styles) {
          editor.setDecorations(unwanted, []);
        }
      }
    }
  });

  function touched(document: TextEditor["document"]): void {
    if (window.visibleTextEditors.some((e) => e.document === document && paintings.has(e))) {
      timer.request();
    }
  }

  timer.request();
  return Disposable.from(
    timer,
    digests,
    ...styles,
    server.onDidChange(timer.request),
    window.onDidChangeVisibleTextEditors(timer.request),
    workspace.onDidOpenTextDocument(timer.request),
    window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => {
      touched(textEditor.document);
    }),
    workspace.onDidChangeTextDocument(({ document }) => {
      touched(document);
    }),
  );
}
