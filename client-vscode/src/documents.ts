// Which documents are ours.

import { languages, type TextDocument } from "vscode";

import { VIEW_SCHEME } from "./protocol";

export const SCHEMES = ["file", "untitled", "git", VIEW_SCHEME];

function selector(...ids: string[]): { scheme: string; language: string }[] {
  return ids.flatMap((language) => SCHEMES.map((scheme) => ({ scheme, language })));
}

const DIFFS = selector("diff", "package-diff");
const RECORDS = selector("wheel-record");
const SERIES = selector("quilt-series");
const COMMIT_MESSAGES = selector("git-commit");

export const SELECTOR = [...DIFFS, ...RECORDS, ...SERIES, ...COMMIT_MESSAGES];

/** A commit message counts when `git commit -v` has put a diff in it. */
export function isDiff(document: TextDocument): boolean {
  return (
    languages.match(DIFFS, document) > 0 ||
    (languages.match(COMMIT_MESSAGES, document) > 0 && document.getText().includes("\ndiff --git "))
  );
}

export function isServed(document: TextDocument): boolean {
  return isDiff(document) || languages.match([...RECORDS, ...SERIES], document) > 0;
}
