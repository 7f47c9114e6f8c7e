// The items of the Changed files tree: signals, the files by commit and group, then notes.

import {
  type Command,
  ThemeIcon,
  TreeItem,
  TreeItemCheckboxState,
  TreeItemCollapsibleState,
} from "vscode";

import type { ChangedFile, Commit, Note, Place, Signal } from "../protocol";
import { commitsOf, factsOf, groupsOf, iconOf, joined, SIGNAL_ICON } from "./labels";
import { atLine, type Overview, placeOf } from "./review";

/** A label's folder and its name, which may be a move such as `{a.py → b.py}`. */
const FOLDER_AND_NAME = /^((?:[^{}→]|\{[^{}]*\})*)\/((?:[^/{}→]|\{[^{}]*\})+)$/;

export class Item extends TreeItem {
  children: Item[] = [];
  place?: Place;
  noteId?: string;
  /** For a group of files, what names it to the server. */
  group?: { uri: string; group?: string; commitLine?: number };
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

function signalItem(uri: string, { message, line }: Signal): Item {
  return item(message, { iconPath: SIGNAL_ICON, command: goTo(atLine(uri, line)) });
}

function fileItem(uri: string, file: ChangedFile): Item {
  const [, folder, name = file.label] = FOLDER_AND_NAME.exec(file.label) ?? [];
  const place = placeOf(uri, file);
  return item(name, {
    description: joined(folder, factsOf(file)),
    tooltip: `${file.label}\n${joined(file.status, factsOf(file))}`,
    iconPath: iconOf(file),
    checkboxState: checkbox(file.viewed),
    contextValue: "file",
    command: goTo(place),
    place,
  });
}

function noteItem(uri: string, note: Note): Item {
  return item(note.text, {
    description: note.line === null ? (note.absence ?? "") : `line ${note.line + 1}`,
    tooltip: `${note.text}\n${note.lineText}`,
    iconPath: new ThemeIcon("note"),
    contextValue: "note",
    command: note.line === null ? undefined : goTo(atLine(uri, note.line)),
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

function groupItems(uri: string, files: ChangedFile[], commitLine?: number): Item[] {
  const { Collapsed, Expanded } = TreeItemCollapsibleState;
  return groupsOf(files).map(([group, members]) => {
    const children = members.map((file) => fileItem(uri, file));
    return folder(`${uri} ${commitLine ?? ""} ${group}`, group, children, {
      ...progressOf(members),
      group: { uri, group, commitLine },
      collapsibleState: members[0]?.collapsed ? Collapsed : Expanded,
    });
  });
}

/** Most commits are small, so only the groups that can wait get a level of their own. */
function commitItem(uri: string, commit: Commit, files: ChangedFile[]): Item {
  const collapsed = files.filter((file) => file.collapsed);
  const children = [
    ...files.filter((file) => !file.collapsed).map((file) => fileItem(uri, file)),
    ...groupItems(uri, collapsed, commit.line),
  ];
  const { description, checkboxState } = progressOf(files);
  return folder(`${uri} ${commit.line}`, commit.label, children, {
    description: joined(description, commit.detail),
    tooltip: `${commit.label}\n${commit.detail}`.trim(),
    iconPath: new ThemeIcon("git-commit"),
    checkboxState,
    group: { uri, commitLine: commit.line },
  });
}

export function itemsOf(overview: Overview): Item[] {
  const { uri } = overview;
  const signals = overview.signals.map((signal) => signalItem(uri, signal));
  const notes = overview.notes.map((note) => noteItem(uri, note));
  return [
    folder(`${uri} Signals`, "Signals", signals),
    ...commitsOf(overview).flatMap(([commit, files]) =>
      commit ? [commitItem(uri, commit, files)] : groupItems(uri, files),
    ),
    folder(`${uri} Notes`, "Notes", notes),
  ].filter(({ children }) => children.length);
}
