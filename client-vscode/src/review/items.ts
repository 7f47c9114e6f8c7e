// The items of the Changed files tree: the state, contradicted files, signals, notes, then every file.

import {
  type Command,
  ThemeIcon,
  TreeItem,
  TreeItemCheckboxState,
  TreeItemCollapsibleState,
} from "vscode";

import type { ChangedFile, Commit, Note, Package, Place, Signal } from "../protocol";
import {
  commitsOf,
  factsOf,
  filesIn,
  groupsOf,
  iconOf,
  isContradicted,
  joined,
  notShown,
  SIGNAL_ICON,
  VERDICT_ICONS,
} from "./labels";
import { atLine, type Overview, placeOf, placeOfSignal } from "./review";

/** A label's folder and its name, which may be a move such as `{a.py → b.py}`. */
const FOLDER_AND_NAME = /^((?:[^{}→]|\{[^{}]*\})*)\/((?:[^/{}→]|\{[^{}]*\})+)$/;
/** The characters that fit in a file's row, in a side bar of the default width. */
const ROW_LENGTH = 25;
const SHORTEST_NAME = 12;
const BYTES_AFTER_LINES = /, [+−±][\d.,]+ [kMG]?B\b/;

export class Item extends TreeItem {
  children: Item[] = [];
  place?: Place;
  noteId?: string;
  /** For a group of files, what names it to the server. */
  group?: { uri: string; heading?: string } & Within;
}

interface Within {
  commitLine?: number;
  packageLine?: number;
}

function item(label: string, fields: Partial<Item>): Item {
  return Object.assign(new Item(label), fields);
}

function goTo(place: Place): Command {
  return { title: "Go to", command: "hunkwise.go.place", arguments: [place] };
}

function checkbox(viewed: boolean): TreeItem["checkboxState"] {
  const { Checked, Unchecked } = TreeItemCheckboxState;
  return { state: viewed ? Checked : Unchecked, tooltip: viewed ? "Viewed" : "Not viewed" };
}

function signalItem(uri: string, signal: Signal): Item {
  return item(signal.message, { iconPath: SIGNAL_ICON, command: goTo(placeOfSignal(uri, signal)) });
}

/** Leaves out the middle, since names mostly differ at their ends. An ellipsis is two wide. */
function shortened(name: string, length: number): string {
  const letters = Array.from(name);
  const head = Math.ceil((length - 2) / 2);
  const ends = [letters.slice(0, head), letters.slice(head + 2 - length)];
  return letters.length > length ? ends.map((end) => end.join("")).join("…") : name;
}

/** A move that is too long for a row goes by its new name. */
function nameAndFolder({ label, path }: ChangedFile): [string, string | undefined] {
  const [, folder, name = label] = FOLDER_AND_NAME.exec(label) ?? [];
  const isLongMove = name.includes("→") && name.length > ROW_LENGTH;
  return isLongMove && path ? [path.slice(path.lastIndexOf("/") + 1), label] : [name, folder];
}

/**
 * VS Code cuts a row at its end, so the folder goes last, and a long name makes room. In a group,
 * the icon and the heading say "not shown", since a row has no room for that and a size.
 */
function fileItem(uri: string, file: ChangedFile, saysNotShown: boolean): Item {
  const [name, folder] = nameAndFolder(file);
  const place = placeOf(uri, file);
  const all = isContradicted(file) ? file.verdict : saysNotShown ? factsOf(file) : file.detail;
  const facts = name.length + all.length > ROW_LENGTH ? all.replace(BYTES_AFTER_LINES, "") : all;
  const about = joined(file.status, !isContradicted(file) && file.verdict, factsOf(file));
  return item(shortened(name, Math.max(SHORTEST_NAME, ROW_LENGTH - facts.length)), {
    description: joined(facts, folder),
    tooltip: `${file.label}\n${about}`,
    accessibilityInformation: { label: `${file.label}, ${about}` },
    iconPath: iconOf(file),
    checkboxState: checkbox(file.viewed),
    contextValue: "file",
    command: goTo(place),
    place,
  });
}

function noteItem({ uri, files }: Overview, note: Note): Item {
  const name = note.path?.split("/").at(-1);
  const file = files.find(({ path, line }) => path === note.path && line === note.homeLine);
  const isElsewhere = !file?.shown || typeof file.packageLine === "number";
  const isInOwnDiff = note.line === null && file?.readable && isElsewhere;
  const where = joined(name, !isInOwnDiff && note.absence);
  return item(note.text.replace(/\s+/g, " "), {
    description: where,
    tooltip: [note.text, note.lineText, where].join("\n").trim(),
    iconPath: new ThemeIcon(note.absence && !isInOwnDiff ? "comment-unresolved" : "comment"),
    contextValue: "note",
    command: goTo(isInOwnDiff ? placeOf(uri, file) : atLine(uri, note.homeLine)),
    place: { uri },
    noteId: note.id,
  });
}

function folder(id: string, label: string, children: Item[], fields: Partial<Item> = {}): Item {
  const collapsibleState = TreeItemCollapsibleState.Expanded;
  return item(label, { id, children, collapsibleState, ...fields });
}

function progressOf(files: ChangedFile[]): Pick<Item, "checkboxState"> & { description: string } {
  const viewed = files.filter((file) => file.viewed).length;
  return {
    description: `${viewed}/${files.length}`,
    checkboxState: checkbox(viewed === files.length),
  };
}

/** A file with a signal is under another heading than its group, and is read first. */
function canWait(file: ChangedFile): boolean {
  return file.collapsed && file.heading === file.group;
}

function groupItems(uri: string, files: ChangedFile[], within: Within = {}): Item[] {
  const { Collapsed, Expanded } = TreeItemCollapsibleState;
  return groupsOf(files).map(([group, members]) => {
    const children = members.map((file) => fileItem(uri, file, false));
    const { description, checkboxState } = progressOf(members);
    return folder(`${uri} ${within.commitLine ?? within.packageLine ?? ""} ${group}`, group, children, {
      description: joined(description, notShown(members)),
      checkboxState,
      group: { uri, heading: group, ...within },
      collapsibleState: members.every(canWait) ? Collapsed : Expanded,
    });
  });
}

/** A row of its own, since a subject leaves no room beside it. */
function verdictItem(uri: string, commit: Commit): Item {
  const { detail, verdict, line } = commit;
  return item(isContradicted(commit) ? verdict : detail, {
    description: isContradicted(commit) && detail,
    tooltip: detail,
    iconPath: VERDICT_ICONS[verdict],
    command: goTo(atLine(uri, line)),
  });
}

/** Most commits are small, so only the groups that can wait get a level of their own. */
function commitItem(uri: string, commit: Commit, files: ChangedFile[]): Item {
  const collapsed = files.filter(canWait);
  const children = [
    ...(commit.detail ? [verdictItem(uri, commit)] : []),
    ...files.filter((file) => !canWait(file)).map((file) => fileItem(uri, file, true)),
    ...groupItems(uri, collapsed, { commitLine: commit.line }),
  ];
  const { description, checkboxState } = progressOf(files);
  return folder(`${uri} ${commit.line}`, commit.label, children, {
    description,
    tooltip: `${commit.label}\n${commit.detail}`.trim(),
    iconPath: isContradicted(commit) ? VERDICT_ICONS.contradicted : new ThemeIcon("git-commit"),
    checkboxState,
    group: { uri, commitLine: commit.line },
  });
}

/** Only a package with signals starts out open, so that a bump of thirty fits the view. */
function packageItem({ uri, ...overview }: Overview, inside: Package): Item {
  const { line, label, detail, approved } = inside;
  const files = filesIn(overview.files, inside);
  const signals = overview.signals.filter(({ packageLine }) => packageLine === line);
  const children = [
    ...(detail ? [item(detail, { iconPath: VERDICT_ICONS[inside.verdict] })] : []),
    ...signals.map((signal) => signalItem(uri, signal)),
    ...files.filter((file) => !canWait(file)).map((file) => fileItem(uri, file, true)),
    ...groupItems(uri, files.filter(canWait), { packageLine: line }),
  ];
  const { Collapsed, Expanded, None } = TreeItemCollapsibleState;
  const icon = new ThemeIcon(approved ? "verified-filled" : "package");
  return folder(`${uri} package ${line} ${files.length}`, label, children, {
    ...(files.length ? { ...progressOf(files), group: { uri, packageLine: line } } : {}),
    tooltip: `${label}\n${detail}`.trim(),
    iconPath: isContradicted(inside) ? VERDICT_ICONS.contradicted : icon,
    collapsibleState: signals.length ? Expanded : children.length ? Collapsed : None,
    contextValue: joined("package", files.length > 0 && "read", inside.approvable && "approvable"),
    command: goTo(atLine(uri, line)),
    place: atLine(uri, line),
  });
}

/** How much is verified, and what is left. */
function stateItems({ uri, total, viewed, verdicts, files }: Overview): Item[] {
  const verified = files.filter((file) => file.verdict === "verified").length;
  const verdict = verified === total ? "verified" : "not checked";
  return [
    item(`${verified} of ${total} verified`, {
      description: notShown(files),
      tooltip: verdicts,
      iconPath: VERDICT_ICONS[files.some(isContradicted) ? "contradicted" : verdict],
      command: goTo(atLine(uri, 0)),
    }),
    item(viewed === total ? "All viewed" : `${total - viewed} left to view`, {
      iconPath: new ThemeIcon("checklist"),
      command: { title: "Go to Next Unviewed File", command: "hunkwise.go.nextUnviewed" },
    }),
  ];
}

export function itemsOf(overview: Overview): Item[] {
  const { uri } = overview;
  const signals = overview.signals
    .filter(({ packageLine }) => packageLine === undefined)
    .map((signal) => signalItem(uri, signal));
  const notes = overview.notes.map((note) => noteItem(overview, note));
  const contradicted = overview.files.filter(isContradicted).map((file) => fileItem(uri, file, true));
  const folders = [
    folder(`${uri} Contradicted`, "Contradicted", contradicted),
    folder(`${uri} Signals`, "Signals", signals),
    folder(`${uri} Notes`, "Notes", notes),
    ...commitsOf(overview).flatMap(([commit, files]) =>
      commit ? [commitItem(uri, commit, files)] : groupItems(uri, files),
    ),
  ].filter(({ children }) => children.length);
  const packages = (overview.packages ?? []).map((inside) => packageItem(overview, inside));
  return overview.total ? [...stateItems(overview), ...folders, ...packages] : folders;
}
