// Which documents are ours.

import { languages, type TextDocument, Uri, window } from "vscode";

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

export function tabUris(): Uri[] {
  const inputs = window.tabGroups.all.flatMap(({ tabs }) => tabs.map(({ input }) => input ?? {}));
  return inputs.flatMap((input) => Object.values(input).filter((value) => value instanceof Uri));
}

/** A document can stay open for minutes after its last tab is closed. */
export function hasTab(uri: Uri | string): boolean {
  return tabUris().some((shown) => shown.toString() === uri.toString());
}
