// The server's read-only views, as a file system: VS Code restores only such tabs after a reload.

import {
  Disposable,
  EventEmitter,
  type FileChangeEvent,
  FileSystemError,
  FileType,
  type Uri,
  workspace,
} from "vscode";
import { TextDocumentContentRequest } from "vscode-languageclient/node";

import { VIEW_SCHEME } from "./protocol";
import type { Server } from "./server";

function refuse(uri: Uri): never {
  throw FileSystemError.NoPermissions(uri);
}

/** Only a byte order mark keeps VS Code from reading UTF-8 as the user's other encoding. */
function encoded(text: string): Uint8Array {
  const files = workspace.getConfiguration("files");
  const isUtf8 = files.get("encoding") === "utf8" && !files.get("autoGuessEncoding");
  return Buffer.from(isUtf8 ? text : `\uFEFF${text}`);
}

export function provideViews(server: Server): Disposable {
  return workspace.registerFileSystemProvider(
    VIEW_SCHEME,
    {
      onDidChangeFile: new EventEmitter<FileChangeEvent[]>().event,
      watch: () => Disposable.from(),
      // Always new, since a rebuilt wheel gives the same view another text.
      stat: () => ({ type: FileType.File, ctime: 0, mtime: Date.now(), size: 0 }),
      readDirectory: () => [],
      readFile: async (uri) => {
        const client = await server.running();
        const params = { uri: uri.toString() };
        return encoded((await client.sendRequest(TextDocumentContentRequest.type, params)).text);
      },
      createDirectory: refuse,
      writeFile: refuse,
      delete: refuse,
      rename: refuse,
    },
    { isCaseSensitive: true, isReadonly: true },
  );
}
