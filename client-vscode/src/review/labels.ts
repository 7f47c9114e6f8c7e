// How a changed file is worded, in the tree and in the picker alike.

import { ThemeColor, ThemeIcon } from "vscode";

import type { ChangedFile, ChangedFiles } from "../protocol";

const ICONS: Record<ChangedFile["status"], [icon: string, colour: string]> = {
  added: ["diff-added", "charts.green"],
  removed: ["diff-removed", "charts.red"],
  modified: ["diff-modified", "charts.blue"],
  renamed: ["diff-renamed", "descriptionForeground"],
  copied: ["copy", "descriptionForeground"],
};

export const SIGNAL_ICON = new ThemeIcon("info", new ThemeColor("editorInfo.foreground"));

export function iconOf(file: ChangedFile): ThemeIcon {
  const [icon, colour] = ICONS[file.status];
  return new ThemeIcon(icon, new ThemeColor(colour));
}

export function joined(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

export function factsOf(file: ChangedFile): string {
  return joined(file.detail, !file.shown && "not shown");
}

/** The groups in reading order. */
export function groupsOf(files: ChangedFile[]): [name: string, files: ChangedFile[]][] {
  const names = new Set(files.map((file) => file.group));
  return [...names].map((name) => [name, files.filter((file) => file.group === name)]);
}

export function leftOut({ total, files }: ChangedFiles): string | undefined {
  return total > files.length ? `${total - files.length} more files are not listed` : undefined;
}
