// How a changed file is worded, in the tree and in the picker alike.

import { ThemeColor, ThemeIcon } from "vscode";

import type { ChangedFile, ChangedFiles, Commit, Package, Verdict } from "../protocol";

const ICONS: Record<ChangedFile["status"], [icon: string, colour: string]> = {
  added: ["diff-added", "charts.green"],
  removed: ["diff-removed", "charts.red"],
  modified: ["edit", "charts.blue"],
  renamed: ["diff-renamed", "descriptionForeground"],
  copied: ["copy", "descriptionForeground"],
};

export const SIGNAL_ICON = new ThemeIcon("info", new ThemeColor("editorInfo.foreground"));

export const VERDICT_ICONS: Record<Verdict, ThemeIcon> = {
  verified: new ThemeIcon("pass", new ThemeColor("charts.green")),
  contradicted: new ThemeIcon("error", new ThemeColor("list.errorForeground")),
  "not checked": new ThemeIcon("question"),
};

export function isContradicted({ verdict }: { verdict: Verdict }): boolean {
  return verdict === "contradicted";
}

export function iconOf(file: ChangedFile): ThemeIcon {
  if (isContradicted(file)) {
    return VERDICT_ICONS.contradicted;
  }
  const [icon, colour] = ICONS[file.status];
  return new ThemeIcon(file.shown ? icon : "eye-closed", new ThemeColor(colour));
}

export function joined(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

export function factsOf(file: ChangedFile): string {
  return joined(isContradicted(file) && file.verdict, file.detail, !file.shown && "not shown");
}

/** The files inside one package of a lock diff, or else those of the diff itself. */
export function filesIn(files: ChangedFile[], inside?: Package): ChangedFile[] {
  return files.filter(({ packageLine }) => (packageLine ?? undefined) === inside?.line);
}

/** Each commit with its files, in the document's order. Some files may be of no commit. */
export function commitsOf({ commits, files }: ChangedFiles): [Commit | undefined, ChangedFile[]][] {
  const byLine = new Map<number | null, Commit>(commits?.map((commit) => [commit.line, commit]));
  const parts = new Map<Commit | undefined, ChangedFile[]>();
  for (const file of filesIn(files)) {
    const commit = byLine.get(file.commitLine);
    const members = parts.get(commit) ?? [];
    members.push(file);
    parts.set(commit, members);
  }
  return [...parts];
}

/** The groups in reading order. */
export function groupsOf(files: ChangedFile[]): [name: string, files: ChangedFile[]][] {
  const names = new Set(files.map((file) => file.heading));
  return [...names].map((name) => [name, files.filter((file) => file.heading === name)]);
}

export function leftOut({ total, files }: ChangedFiles): string | undefined {
  return total > files.length ? `${total - files.length} more files are not listed` : undefined;
}

export function notShown(files: ChangedFile[]): string | undefined {
  const count = files.filter((file) => !file.shown).length;
  return count ? `${count} not shown` : undefined;
}
