// Turns a program's name into an absolute path, and keeps an untrusted workspace out of it.

import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { workspace } from "vscode";

export const WINDOWS = process.platform === "win32";

/** A reason why the server cannot start, worded for the user, and the setting that fixes it. */
export class LaunchError extends Error {
  constructor(
    message: string,
    readonly setting: string,
  ) {
    super(message);
  }
}

function workspaceFolders(): string[] {
  return (workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
}

/** As given, and with links followed. */
function spellings(file: string): string[] {
  try {
    return [file, fs.realpathSync.native(file)];
  } catch {
    return [file];
  }
}

function contains(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}

function isAllowed(file: string): boolean {
  const forbidden = workspace.isTrusted ? [] : workspaceFolders().flatMap(spellings);
  return !forbidden.some((folder) => spellings(file).some((name) => contains(folder, name)));
}

function searchPath(): string[] {
  const entries = (process.env.PATH ?? "").split(path.delimiter);
  return entries.filter((entry) => path.isAbsolute(entry) && isAllowed(entry));
}

function exists(file: string): boolean {
  try {
    // Not stat, which fails on the aliases that the Microsoft Store installs.
    fs.accessSync(file, fs.constants.X_OK);
    return !fs.lstatSync(file).isDirectory();
  } catch {
    return false;
  }
}

function runnable(files: string[]): string[] {
  return files
    .map((file) => (WINDOWS && !/\.exe$/i.test(file) ? `${file}.exe` : file))
    .filter((file) => exists(file) && isAllowed(file));
}

/** Every program of this name on PATH, in order. */
export function onPath(name: string): string[] {
  return runnable(searchPath().map((folder) => path.join(folder, name)));
}

/** The program that a setting names: by a bare name, or a path from `~` or the workspace. */
export function fromSetting(setting: string, value: string): string {
  const named = value
    .replace(/^~(?=[/\\])/, () => os.homedir())
    .replace(/^\$\{workspaceFolder\}/, ".");
  const bases = path.isAbsolute(named) ? [""] : workspaceFolders();
  const [found] = /[/\\]/.test(named)
    ? runnable(bases.map((base) => path.resolve(base, named)))
    : onPath(named);
  if (!found) {
    const where = workspace.isTrusted ? "" : " outside this untrusted workspace";
    throw new LaunchError(`${setting} is "${value}", which is not a program${where}.`, setting);
  }
  return found;
}

/** For every child, since a shim such as pyenv's looks up further programs on PATH. */
export function environment(): NodeJS.ProcessEnv {
  const others = Object.entries(process.env).filter(([name]) => name.toUpperCase() !== "PATH");
  return { ...Object.fromEntries(others), PATH: searchPath().join(path.delimiter) };
}
