// Makes a RECORD's digests and unchanged rows recede. The text itself stays as it is.

import {
  DecorationRangeBehavior,
  type DecorationRenderOptions,
  DiagnosticSeverity,
  Disposable,
  languages,
  type Range,
  type TextEditor,
  ThemeColor,
  window,
} from "vscode";

import { isDiff } from "../documents";
import type { Token } from "./tokens";

const SHOWN_CHARACTERS = 4;

export function style(options: DecorationRenderOptions) {
  const rangeBehavior = DecorationRangeBehavior.ClosedClosed;
  return window.createTextEditorDecorationType({ rangeBehavior, ...options });
}

/** What follows the algorithm and the first few characters. */
function tailOf(editor: TextEditor, digest: Range): Range | undefined {
  const text = editor.document.getText(digest);
  const shown = text.indexOf("=") + 1 + SHOWN_CHARACTERS;
  return shown + 1 < text.length ? digest.with(digest.start.translate(0, shown)) : undefined;
}

export class Digests implements Disposable {
  private readonly dim = style({ opacity: "0.55" });
  private readonly hidden = style({ opacity: "0", letterSpacing: "-1ch" });
  private readonly cut = style({ after: { contentText: "…", color: new ThemeColor("disabledForeground") } });
  private readonly known = new WeakMap<TextEditor, { version: number; digests: Token[] }>();
  private readonly listeners = Disposable.from(
    window.onDidChangeTextEditorSelection(({ textEditor }) => {
      this.draw(textEditor);
    }),
    languages.onDidChangeDiagnostics(() => {
      for (const editor of window.visibleTextEditors) {
        this.draw(editor);
      }
    }),
  );

  show(editor: TextEditor, tokens: Token[]): void {
    const digests = tokens.filter((token) => token.digest);
    this.known.set(editor, { version: editor.document.version, digests });
    this.draw(editor);
  }

  dispose(): void {
    Disposable.from(this.listeners, this.dim, this.hidden, this.cut).dispose();
  }

  private draw(editor: TextEditor): void {
    const { document, selections } = editor;
    const known = this.known.get(editor);
    if (known?.version !== document.version) {
      return;
    }
    const findings = languages.getDiagnostics(document.uri);
    const hasFinding = (digest: Range) =>
      findings.some(({ range, severity }) =>
        severity <= DiagnosticSeverity.Warning
          ? range.start.line <= digest.start.line && digest.start.line <= range.end.line
          : range.intersection(digest),
      );
    const hasCursor = (digest: Range) =>
      selections.some(({ active }) => active.line === digest.start.line);

    const quiet = known.digests.filter(({ range }) => !hasFinding(range));
    const tails = (isDiff(document) ? quiet : []).flatMap(({ range }) =>
      hasCursor(range) ? [] : (tailOf(editor, range) ?? []),
    );
    const dimmed = quiet.flatMap(({ range, unchanged }) => {
      const whole = unchanged ? document.lineAt(range.start.line).range : range;
      const tail = tails.find(({ start }) => start.line === range.start.line);
      return tail ? [whole.with({ end: tail.start }), whole.with({ start: tail.end })] : [whole];
    });
    editor.setDecorations(this.dim, dimmed.filter((range) => !range.isEmpty));
    editor.setDecorations(this.hidden, tails);
    editor.setDecorations(this.cut, tails.map((tail) => tail.with({ end: tail.start })));
  }
}
