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
  /** For a signal of the package at the position, which one. */
  index?: number;
}

export interface Signal {
  message: string;
  line: number;
  packageLine?: number;
  /** Among its package's signals. What is only unknown has none. */
  index?: number;
}

export type Verdict = "verified" | "contradicted" | "not checked";

export interface Commit {
  line: number;
  id: string;
  subject: string;
  label: string;
  detail: string;
  verdict: Verdict;
}

export interface Package {
  name: string | null;
  lock: string;
  new: string[];
  line: number;
  label: string;
  detail: string;
  verdict: Verdict;
  approved: boolean | null;
  approvable: boolean;
}

export interface ChangedFile {
  commitLine: number | null;
  packageLine?: number | null;
  path: string | null;
  label: string;
  detail: string;
  status: "added" | "removed" | "modified" | "renamed" | "copied";
  group: string;
  heading: string;
  collapsed: boolean;
  shown: boolean;
  viewed: boolean;
  verdict: Verdict;
  readable: boolean;
  line: number;
}

export interface ChangedFiles {
  uri: string;
  title: string;
  verdicts: string;
  total: number;
  viewed: number;
  signals: Signal[];
  commits?: Commit[];
  packages?: Package[];
  files: ChangedFile[];
}

export interface Note {
  id: string;
  text: string;
  path: string | null;
  lineText: string;
  line: number | null;
  endLine: number | null;
  homeLine: number;
  absence: string | null;
}

export interface Sides {
  old: string;
  new: string;
  title: string;
  line: number;
}

/** What a view is in a review: the diff of one file, or one side of it. */
export interface Pane {
  diff: string;
  path: string;
  side: "old" | "new" | null;
}

export type Format = "markdown" | "mail" | "github";
export type Decision = "approve" | "request-changes" | "comment";

export interface Export {
  format: Format;
  decision: Decision;
  message?: string;
}

/** Each command's fields, then its result. */
export interface Commands {
  nextHunk: [Place, Location | null];
  previousHunk: [Place, Location | null];
  nextFile: [Place, Location | null];
  previousFile: [Place, Location | null];
  nextUnviewed: [Place, Location | null];
  openFile: [Place, Location | null];
  aboutView: [Place, Pane | null];
  changedFiles: [Place, ChangedFiles];
  sideBySide: [Place, Sides];
  markViewed: [Place & { viewed?: boolean }, { path: string | null; viewed: boolean }];
  setNote: [Place & { text?: string; id?: string; end?: Position }, null];
  notes: [Place, Note[]];
  exportReview: [Place & Export, { uri: string | null }];
  fetchWheels: [Place & { all?: boolean }, { wheels: string[] }];
  packages: [
    Place,
    { uri: string; current: string | null; currentLine: number | null; packages: Package[] },
  ];
  openSignal: [Place, Location];
  approve: [Place & { packages: Package[]; note: string }, { approved: string[] }];
  completeDiff: [Place, Location];
  compareWheels: [{ old: string; new: string; ordered?: boolean }, Location];
  openRecord: [{ wheel: string }, Location];
  sourcePosition: [Place, { uri: string; position: Position } | null];
}

export const VIEW_SCHEME = "hunkwise";
export const EXTENSIONS = {
  reviewChanged: true,
  showDiff: true,
  showsNotes: true,
  unsavedText: true,
};

export const reviewChanged = new NotificationType<{ uri: string }>("hunkwise/reviewChanged");
export const showDiff = new NotificationType<Sides>("hunkwise/showDiff");
export const unsavedText = new RequestType<{ uri: string }, string | null, void>(
  "hunkwise/unsavedText",
);
