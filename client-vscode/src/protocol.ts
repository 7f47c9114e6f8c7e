// The server's commands and extensions, as docs/protocol.md describes them.

import {
  type Location,
  NotificationType,
  type Position,
  RequestType,
} from "vscode-languageclient/node";

export interface Place {
  uri: string;
  position?: Position;
  path?: string;
}

export interface Signal {
  message: string;
  line: number;
}

export interface Commit {
  line: number;
  id: string;
  subject: string;
  label: string;
  detail: string;
}

export interface ChangedFile {
  commitLine: number | null;
  path: string | null;
  label: string;
  detail: string;
  status: "added" | "removed" | "modified" | "renamed" | "copied";
  group: string;
  collapsed: boolean;
  shown: boolean;
  viewed: boolean;
  line: number;
}

export interface ChangedFiles {
  title: string;
  total: number;
  viewed: number;
  signals: Signal[];
  commits?: Commit[];
  files: ChangedFile[];
}

export interface Note {
  id: string;
  text: string;
  path: string | null;
  lineText: string;
  line: number | null;
  absence: string | null;
}

export interface Sides {
  old: string;
  new: string;
  title: string;
}

/** Each command's fields, then its result. */
export interface Commands {
  nextHunk: [Place, Location | null];
  previousHunk: [Place, Location | null];
  nextFile: [Place, Location | null];
  previousFile: [Place, Location | null];
  nextUnviewed: [Place, Location | null];
  changedFiles: [Place, ChangedFiles];
  sideBySide: [Place, Sides];
  markViewed: [Place & { viewed?: boolean }, { viewed: boolean }];
  setNote: [Place & ({ text: string } | { id: string }), null];
  notes: [Place, Note[]];
  exportReview: [Place, { markdown: string }];
  fetchWheels: [Place, { wheels: string[] }];
  completeDiff: [Place, Location];
  compareWheels: [{ old: string; new: string }, Location];
  openRecord: [{ wheel: string }, Location];
  sourcePosition: [Place, { uri: string; position: Position } | null];
}

export const VIEW_SCHEME = "hunkwise";
export const EXTENSIONS = { reviewChanged: true, showDiff: true, unsavedText: true };

export const reviewChanged = new NotificationType<{ uri: string }>("hunkwise/reviewChanged");
export const showDiff = new NotificationType<Sides>("hunkwise/showDiff");
export const unsavedText = new RequestType<{ uri: string }, string | null, void>(
  "hunkwise/unsavedText",
);
