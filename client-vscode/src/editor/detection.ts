// Gives a language by the first line where VS Code goes by the name: .txt, .diff and untitled text.

import { Disposable, languages, Range, type TextDocument, workspace } from "vscode";

import { contributes } from "../../package.json";
import { SCHEMES } from "../documents";

const FIRST_LINES = contributes.languages.flatMap(({ id, firstLine }) =>
  firstLine ? [{ id, pattern: new RegExp(firstLine) }] : [],
);
/** A title without archive names could be any prose, so it needs a path and a hunk after it. */
const BARE_TITLE = /^[A-Za-z0-9][\w.-]* v?\d\S* (→|->) v?\d\S*\s*\n\r?\n.+\r?\n\r?\n@@ -\d/;
/** A saved mail may be encoded, and then only its subject shows that it holds a patch. */
const MAIL_NAME = /\.(eml|mbox|mbx)$/;
const PATCH_IN_MAIL = /^(Subject: \[.*PATCH|diff --git )/m;
/** Outside `patches`, a file named `series` is quilt's only if it lists a patch. */
const LISTED_PATCH = /^[ \t]*[^\s#]+\.(patch|diff)(\s|$)/m;
/** How git starts a log or a diffstat, also with colours or a graph. Either may have no diff. */
const GIT_OUTPUT = /^[*| ]*(commit [0-9a-f]{7,}|[0-9a-f]{7,64} |diff --git )|^ \S.* \| +(\d|Bin)/;
const DIFF_IN_OUTPUT = /^[|/\\ ]*diff --(git|cc) /m;
// eslint-disable-next-line no-control-regex
const COLOUR = /\x1b\[[0-9;]*m/g;
const SEARCHED_LINES = 2000;
const LONGEST_LINE = 1000;
const MOST_BLANK_LINES = 20;

function languageOf(document: TextDocument): string | undefined {
  const length = Math.min(MOST_BLANK_LINES + 5, document.lineCount);
  const top = Array.from({ length }, (_, line) =>
    document.getText(new Range(line, 0, line, LONGEST_LINE)),
  );
  const lines = top.slice(top.findIndex((line) => line.trim()));
  if (BARE_TITLE.test(lines.join("\n"))) {
    return "package-diff";
  }
  const start = () => document.getText(new Range(0, 0, SEARCHED_LINES, 0)).replace(COLOUR, "");
  if (
    (MAIL_NAME.test(document.uri.path) && PATCH_IN_MAIL.test(start())) ||
    (GIT_OUTPUT.test(lines[0]?.replace(COLOUR, "") ?? "") && DIFF_IN_OUTPUT.test(start()))
  ) {
    return "diff";
  }
  if (
    document.uri.path.endsWith("/series") &&
    LISTED_PATCH.test(start()) &&
    !PATCH_IN_MAIL.test(start())
  ) {
    return "quilt-series";
  }
  return FIRST_LINES.find(({ pattern }) => pattern.test(lines[0] ?? ""))?.id;
}

export function detectLanguages(): Disposable {
  /** Once for each document, so that the user can choose otherwise. */
  const settled = new WeakSet<TextDocument>();

  function detect(document: TextDocument): void {
    if (settled.has(document) || !SCHEMES.includes(document.uri.scheme)) {
      return;
    }
    const language = languageOf(document);
    if (language) {
      settled.add(document);
      if (language !== document.languageId && ["plaintext", "diff"].includes(document.languageId)) {
        void languages.setTextDocumentLanguage(document, language);
      }
    }
  }

  workspace.textDocuments.forEach(detect);
  return Disposable.from(
    workspace.onDidOpenTextDocument(detect),
    workspace.onDidChangeTextDocument(({ document }) => {
      detect(document);
    }),
  );
}
