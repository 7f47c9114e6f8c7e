// Which lines in a part of a diff are added, removed or open a hunk. For tinting only.

import type { TextDocument } from "vscode";

export type Change = "added" | "removed";
export type Role = Change | "header";

type Marks = Record<Change, RegExp>;

const UNIFIED: Marks = { added: /^\+/, removed: /^-/ };
const HUNK_HEADERS: [RegExp, Marks][] = [
  [/^@@ /, UNIFIED],
  [/^@@@ /, { added: /^(\+| \+)/, removed: /^(-| -)/ }],
  [/^\*{15}/, { added: /^\+ /, removed: /^- / }],
  [/^\d+(,\d+)?[acd]\d+(,\d+)?$/, { added: /^>/, removed: /^</ }],
];
const AFTER_HUNKS =
  /^(diff |Index: |=== |commit [0-9a-f]{7}|From [0-9a-f]{40}|# HG |changeset: |Property changes )/;
const LONGEST_LOOK_BACK = 5000;

/** The marks of the hunk that a line opens, null if it ends one, and undefined if neither. */
function boundary(document: TextDocument, line: number): Marks | null | undefined {
  const at = (offset: number) =>
    line + offset < document.lineCount ? document.lineAt(line + offset).text : "";
  const text = at(0);
  const isFileHeader =
    text.startsWith("--- ") && at(1).startsWith("+++ ") && at(2).startsWith("@@");
  const isSignature = text === "-- " && /^[^-+ @\\]/.test(at(1)) && !AFTER_HUNKS.test(at(1));
  if (isFileHeader || isSignature || AFTER_HUNKS.test(text)) {
    return null;
  }
  return HUNK_HEADERS.find(([header]) => header.test(text))?.[1];
}

function marksBefore(document: TextDocument, first: number): Marks | null {
  for (let line = first - 1; line >= 0; line--) {
    const marks = first - line > LONGEST_LOOK_BACK ? UNIFIED : boundary(document, line);
    if (marks !== undefined) {
      return marks;
    }
  }
  return null;
}

export function lineRoles(document: TextDocument, first: number, last: number): Map<number, Role> {
  const roles = new Map<number, Role>();
  let marks = marksBefore(document, first);
  for (let line = first; line <= last; line++) {
    const next = boundary(document, line);
    const text = document.lineAt(line).text;
    if (next !== undefined) {
      marks = next;
      if (marks) {
        roles.set(line, "header");
      }
    } else if (marks?.added.test(text)) {
      roles.set(line, "added");
    } else if (marks?.removed.test(text)) {
      roles.set(line, "removed");
    }
  }
  return roles;
}
